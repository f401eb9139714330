// Explore in one file, with a slider for each setting that was varied.
import RunView from "../explore/run_view.js";
import { followAddress, loadPlotly, offerExperiment, part, partsOf } from "../hosts/handout.js";
import { finder } from "../lib/dom.js";
import { Sliders } from "./sliders.js";

/** @typedef {{run: Record<string, string>, verdict: string, remarks: string, experiment: string}} Stored */

/** @type {[{sliders: Slider[], views: Stored[]}, void]} */
const [index] = await Promise.all([part("index"), loadPlotly()]);
const $ = finder(document);
const view = new RunView($(".fedq-run"));
let latest = index.views[0];

/** @param {Record<string, string>} choices */
async function show(choices) {
  const own = index.views[sliders.show(index.sliders, choices)];
  latest = own;
  const data = await partsOf(own.run);
  if (own !== latest) return;
  $(".verdict").textContent = own.verdict;
  $(".remarks").textContent = own.remarks;
  view.receive(data);
}

const sliders = new Sliders($(".sliders"), followAddress(show));
offerExperiment(() => part(latest.experiment));
