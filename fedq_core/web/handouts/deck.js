// A deck in one file.
import DeckView from "../deck/deck_view.js";
import RunView from "../explore/run_view.js";
import { followAddress, loadPlotly, offerExperiment, part, partsOf } from "../hosts/handout.js";
import { finder } from "../lib/dom.js";
import RoundView from "../round/round_view.js";
import SweepView from "../sweeps/sweep_view.js";
import { Sliders } from "./sliders.js";

/** @typedef {{kind: "run" | "round" | "sweep", data: Record<string, string>, verdict: string, experiment: string}} Stored */

/** @type {[{scenes: {caption: string, sliders: Slider[], views: Stored[]}[]}, void]} */
const [{ scenes }] = await Promise.all([part("index"), loadPlotly()]);
const $ = finder(document);
const captions = scenes.map(({ caption }) => caption);
let latest = scenes[0].views[0];

/** @param {Record<string, string>} choices */
async function show(choices) {
  const current = scenes[Number(choices.scene) - 1] ? Number(choices.scene) - 1 : 0;
  const scene = scenes[current];
  const own = scene.views[sliders.show(scene.sliders, choices)];
  const isChanged = scene.sliders.some(({ name, values, start }) => (choices[name] ?? values[start]) !== values[start]);
  strip.receive({ captions, current, isChanged, presenting: true, dials: [] });
  latest = own;
  const data = await partsOf(own.data);
  if (own !== latest) return;
  views.run.playhead.pause();
  views.round.pause();
  for (const kind in views) $(`main > .${kind}`).hidden = kind !== own.kind;
  $(".verdict").textContent = own.verdict;
  views[own.kind].receive(data);
  $("main").dataset.shows = `${current + 1} ${own.kind}`;
}

const choose = followAddress(show);
const sliders = new Sliders($(".sliders"), choose);
const views = {
  run: new RunView($("main > .run")),
  round: new RoundView($("main > .round")),
  sweep: new SweepView($("main > .sweep"), { send: async () => {}, pending: [] }),
};
const strip = new DeckView($(".strip"), {
  send: async (event) => choose({ scene: String(Number(event.go) + 1) }, { afresh: true }),
  pending: [],
});
offerExperiment(() => part(latest.experiment));
