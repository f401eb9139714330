// A sweep's charts. Pointing at a point draws its error curves beside them, and a click opens it.
import { fill, make, watch } from "../lib/dom.js";
import { Plot } from "../lib/plot.js";
import { store, subscribe } from "../lib/store.js";

const HTML = `
<div class="charts"></div>
<figure hidden><figcaption></figcaption><div class="fedq-chart curves" role="figure"></div></figure>`;

/** A point's swept values, which it carries as its `customdata`. @param {PlotlyEvent} event */
const pointOf = ({ points }) => (Array.isArray(points[0].customdata) ? points[0].customdata : undefined);

export default class SweepView {
  /** @type {SweepData | undefined} */ data;
  /** @type {unknown[] | undefined} */ pointed;
  /** @type {Plot[]} */ plots = [];
  byTouch = false;

  /** @param {HTMLElement} root @param {Channel} channel */
  constructor(root, channel) {
    this.channel = channel;
    this.$ = fill(root, "fedq-sweep", HTML);
    this.curves = new Plot(this.$(".curves"));
    root.addEventListener("pointerdown", (event) => (this.byTouch = event.pointerType === "touch"), true);
    // The curves stay while the pointer crosses to them, so that they can be read and saved.
    root.addEventListener("pointerleave", () => this.point(undefined));
    subscribe("sweep", root, () => this.data && this.receive(this.data));
    watch(
      root,
      () => this.draw(),
      () => {
        for (const plot of [this.curves, ...this.plots]) plot.remove();
      },
    );
  }

  /** @param {SweepData} data Points that finish later arrive through the store. */
  receive(data) {
    const later = store.sweep;
    this.data = later?.id === data.id && later.done > data.done ? later : data;
    this.draw();
  }

  draw() {
    if (!this.data) return;
    const { charts, curves } = this.data;
    this.$("figure").hidden = !curves.length && !this.data.selected.length;
    for (const plot of this.plots.splice(charts.length)) {
      plot.remove();
      plot.box.remove();
    }
    while (this.plots.length < charts.length) {
      const box = make("div", { className: "fedq-chart", role: "figure" });
      this.$(".charts").append(box);
      this.plots.push(new Plot(box));
    }
    charts.forEach(({ chart, alt }, i) => {
      const plot = this.plots[i];
      const wasDrawn = plot.drawn;
      plot.box.ariaLabel = alt;
      plot.box.style.height = `${chart.layout.height}px`;
      plot.draw(chart);
      if (plot.drawn && !wasDrawn) this.listen(plot.box);
    });
    this.drawCurves();
  }

  /** @param {PlotlyElement} box */
  listen(box) {
    box.on("plotly_hover", (event) => {
      box.classList.toggle("picking", Boolean(pointOf(event)));
      if (pointOf(event)) this.point(pointOf(event));
    });
    box.on("plotly_unhover", () => box.classList.remove("picking"));
    box.on("plotly_click", (event) => {
      const point = pointOf(event);
      // A finger cannot point, so its first tap selects.
      const selects = this.byTouch && String(point) !== String(this.data?.selected);
      if (point) this.channel.send({ point, opens: !selects });
    });
  }

  /** @param {unknown[] | undefined} point */
  point(point) {
    this.pointed = point;
    this.drawCurves();
  }

  drawCurves() {
    /** @param {unknown[] | undefined} point */
    const at = (point) => this.data?.curves.find((each) => String(each.point) === String(point));
    const shown = at(this.pointed) ?? at(this.data?.selected) ?? this.data?.curves[0];
    this.$("figure").style.visibility = shown ? "" : "hidden";
    if (!shown) return;
    this.$("figcaption").textContent = shown.name;
    this.curves.box.ariaLabel = `Error curves at ${shown.name}`;
    this.curves.box.style.height = `${shown.chart.layout.height}px`;
    this.curves.draw(shown.chart);
  }
}
