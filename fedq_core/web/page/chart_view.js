// A Plotly chart. A point that carries a list as its `customdata` can be clicked.
import { watch } from "../lib/dom.js";
import { Plot } from "../lib/plot.js";

export default class ChartView {
  /** @type {Chart | undefined} */ chart;
  listens = false;

  /** @param {HTMLElement} root @param {Channel} [channel] */
  constructor(root, channel) {
    Object.assign(root, { className: "fedq-chart", role: "figure" });
    this.plot = new Plot(root);
    this.channel = channel;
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
    const { plot, channel } = this;
    if (this.chart) plot.draw(this.chart);
    if (!channel || !plot.drawn || this.listens) return;
    this.listens = true;
    /** @type {(event: PlotlyEvent) => unknown[] | undefined} */
    const valuesOf = ({ points }) => (Array.isArray(points[0].customdata) ? points[0].customdata : undefined);
    plot.box.on("plotly_hover", (event) => plot.box.classList.toggle("picking", Boolean(valuesOf(event))));
    plot.box.on("plotly_unhover", () => plot.box.classList.remove("picking"));
    plot.box.on("plotly_click", (event) => valuesOf(event) && channel.send({ picked: valuesOf(event) }));
  }
}
