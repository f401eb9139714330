// A Plotly chart.
import { watch } from "../lib/dom.js";
import { Plot } from "../lib/plot.js";

export default class ChartView {
  /** @type {Chart | undefined} */ chart;

  /** @param {HTMLElement} root */
  constructor(root) {
    Object.assign(root, { className: "fedq-chart", role: "figure" });
    this.plot = new Plot(root);
    watch(
      root,
      () => this.draw(),
      () => this.plot.remove(),
    );
  }

  /** @param {{chart: Chart, alt: string}} data */
  receive({ chart, alt }) {
    this.chart = chart;
    this.plot.box.ariaLabel = alt;
    this.plot.box.style.height = `${chart.layout.height}px`;
    this.draw();
  }

  draw() {
    if (this.chart) this.plot.draw(this.chart);
  }
}
