// Explore in one file, with a slider for each setting that was varied.
import RunView from "../explore/run_view.js";
import { followAddress, loadPlotly, offerExperiment, part } from "../hosts/handout.js";
import { finder, make } from "../lib/dom.js";

/**
 * @typedef {{name: string, title: string, values: string[], texts: string[], start: number}} Slider
 * @typedef {{run: Record<string, string>, verdict: string, remarks: string, experiment: string}} Stored
 */

/** @type {[{sliders: Slider[], views: Stored[]}, void]} */
const [index] = await Promise.all([part("index"), loadPlotly()]);
const $ = finder(document);
const view = new RunView($(".fedq-run"));
let latest = index.views[0];

/** @param {Record<string, string>} choices */
async function show(choices) {
  const places = index.sliders.map(({ name, values, start }) =>
    values.includes(choices[name]) ? values.indexOf(choices[name]) : start,
  );
  index.sliders.forEach(({ texts }, i) => {
    Object.assign(sliders[i].input, { value: places[i], ariaValueText: texts[places[i]] });
    sliders[i].value.textContent = texts[places[i]];
  });
  const own = index.views[places.reduce((at, place, i) => at * index.sliders[i].values.length + place, 0)];
  latest = own;
  const fields = await Promise.all(Object.entries(own.run).map(async ([name, held]) => [name, await part(held)]));
  if (own !== latest) return;
  $(".verdict").textContent = own.verdict;
  $(".remarks").textContent = own.remarks;
  view.receive(Object.fromEntries(fields));
}

const choose = followAddress(show);
const sliders = index.sliders.map(({ name, title, values }) => {
  const [input, value] = [
    make("input", { type: "range", min: 0, max: values.length - 1, ariaLabel: title }),
    make("b"),
  ];
  input.oninput = () => choose({ [name]: values[input.valueAsNumber] });
  $(".remarks").before(make("label", {}, title, value, input));
  return { input, value };
});
offerExperiment(() => part(latest.experiment));
