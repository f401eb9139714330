// An MDP with V* as colour, and its best actions.

import { colourBar, ramp } from "../lib/colour.js";
import { fill, themeOf, watch } from "../lib/dom.js";
import { readable } from "../lib/numbers.js";
import { MdpLayout } from "./mdp_layout.js";
import { drawValues } from "./values.js";

const HTML = `
<div><canvas role="img" aria-label="The environment, with its optimal values and actions"></canvas></div>
<figcaption></figcaption>`;

export class OptimumView {
  /** @type {OptimumData | undefined} */ data;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.$ = fill(root, "fedq-optimum", HTML);
    watch(root, () => this.receive(this.data));
  }

  /** @param {OptimumView["data"]} data */
  receive(data) {
    this.data = data;
    if (!data || !this.root.clientWidth) return;
    const [{ q, optimal }, mdp, theme] = [data, new MdpLayout(data.mdp), themeOf(this.root)];
    const canvas = this.$("canvas", HTMLCanvasElement);
    const picture = mdp.on(canvas, mdp.fit(this.root.clientWidth, this.$("div").clientHeight), theme);
    const values = mdp.states.map((_, state) => Math.max(...mdp.pairsOf(state).map((pair) => q[pair])));
    const shown = mdp.kind === "matrix" ? [...q].filter((_, pair) => mdp.live[pair]) : values.filter(Number.isFinite);
    const [low, high] = [Math.min, Math.max].map((pick) => shown.reduce((a, b) => pick(a, b)));
    const colours = ramp(data.ramp, theme);
    drawValues(
      picture,
      q,
      (value) => colours((value - low) / (high - low || 1)),
      (pairs) => pairs.filter((pair) => optimal[pair]),
    );
    const title = mdp.kind === "matrix" ? "Q*" : "V*";
    this.$("figcaption").replaceChildren(title, colourBar(colours, readable(low), readable(high)));
    canvas.onpointermove = (event) => {
      const pair = picture.pairAt(event);
      canvas.title = pair === undefined ? "" : `${mdp.pairName(pair)}: Q* = ${readable(q[pair], 6)}`;
    };
  }
}
