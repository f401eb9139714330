// A button that saves a chart as SVG, without drawing it on the page.
import { make } from "../lib/dom.js";
import { saveAsSvg } from "../lib/plot.js";

export default class SaveFigure {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.button = make("button");
    root.className = "fedq-copy";
    root.append(this.button);
  }

  /** @param {{chart: Chart, name: string}} data */
  receive({ chart, name }) {
    this.button.textContent = `${name} as SVG`;
    this.button.onclick = () => saveAsSvg(chart, name);
  }
}
