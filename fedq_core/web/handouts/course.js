// The whole course in one file.
import { followAddress, loadPlotly, offerExperiment, part } from "../hosts/handout.js";
import LessonView from "../lessons/lesson_view.js";
import { finder } from "../lib/dom.js";

/** @typedef {[chosen: string[], scene: string, experiment: string]} Stored The last two name parts. */

/** @type {[{course: CourseData, lessons: [string, {outline: Outline, scenes: Stored[]}][]}, void]} */
const [index] = await Promise.all([part("index"), loadPlotly()]);
let latest = index.lessons[0][1].scenes[0];

/** @param {Record<string, string>} choices */
async function show(choices) {
  const [name, { outline, scenes }] = index.lessons.find(([each]) => each === choices.lesson) ?? index.lessons[0];
  const chosen = outline.controls.map(
    ({ options, start }, i) => options.find(([value]) => value === choices[`${name}_${i}`])?.[0] ?? start,
  );
  const own = scenes.find(([options]) => options.every((value, i) => value === chosen[i])) ?? scenes[0];
  latest = own;
  const scene = await part(own[1]);
  if (own !== latest) return;
  view.receive({ course: index.course, name, outline, chosen, scene });
}

const view = new LessonView(finder(document)(".fedq-lesson"), undefined, followAddress(show));
offerExperiment(() => part(latest[2]));
