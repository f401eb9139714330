// The charts of a run or a sweep.
import { loadPlotly, offerExperiment, part } from "../hosts/handout.js";
import { finder, make } from "../lib/dom.js";
import ChartView from "../page/chart_view.js";

/** @type {[{charts: Chart[], experiment: string}, void]} */
const [index] = await Promise.all([part("index"), loadPlotly()]);
for (const chart of index.charts) {
  const box = finder(document)(".charts").appendChild(make("div"));
  new ChartView(box).receive({ chart, alt: chart.layout.yaxis?.title?.text ?? "Coverage" });
}
offerExperiment(() => index.experiment);
