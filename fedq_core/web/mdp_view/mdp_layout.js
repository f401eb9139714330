// An MDP laid out for a canvas: a grid as a grid, a small one as a graph, the rest as a matrix or tiles.
import { MdpCanvas } from "./mdp_canvas.js";

const NONE = new Float32Array();

export class MdpLayout {
  /** @param {LayoutData} data */
  constructor(data) {
    this.kind = data.kind;
    this.states = data.states;
    this.actions = data.actions;
    this.S = data.states.length;
    this.A = data.actions.length;
    this.size = data.size;
    this.at = data.at;
    this.live = data.live;
    this.walls = data.walls ?? NONE;
    this.chances = data.chances ?? NONE;
    this.sides = data.sides ?? [];
    this.letters = data.letters ?? [];
    this.corner = data.corner ?? "";
    this.caption = data.caption;
    this.top = data.top ?? [];
    this.side = data.side ?? [];
    this.labelled = data.kind === "matrix" || data.kind === "tiles";
  }

  /** The pixels that it takes in a box of this size. @param {number} width @param {number} height @returns {Frame} */
  fit(width, height, withLabels = true) {
    const letters = Math.min(7, Math.max(4, ...this.side.map(([, label]) => label.length)));
    const [left, top] = this.labelled && withLabels ? [5.5 * letters + 5, 13] : [0, 0];
    const scale = Math.max(0.1, Math.min((width - left) / this.size[0], (height - top) / this.size[1]));
    return { left, top, scale, width: left + scale * this.size[0], height: top + scale * this.size[1] };
  }

  /**
   * How many columns let `count` pictures be largest, each with `caption` pixels under it.
   * @param {number} count @param {number} width @param {number} height @param {number} gap @param {number} caption
   */
  arrange(count, width, height, gap, caption) {
    const options = Array.from({ length: count }, (_, i) => {
      const [columns, rows] = [i + 1, Math.ceil(count / (i + 1))];
      return { columns, ...this.fit((width - gap * i) / columns, height / rows - caption) };
    });
    return options.reduce((best, each) => (each.scale > best.scale ? each : best));
  }

  /** @param {number} pair */
  pairName(pair) {
    return `state ${this.states[Math.floor(pair / this.A)]}, action ${this.actions[pair % this.A]}`;
  }

  /** The live pairs of a state. @param {number} state */
  pairsOf(state) {
    const pairs = [];
    for (let pair = state * this.A; pair < (state + 1) * this.A; pair++) if (this.live[pair]) pairs.push(pair);
    return pairs;
  }

  /** Clears a canvas for a new picture. @param {HTMLCanvasElement} canvas @param {Frame} frame @param {Theme} theme */
  on(canvas, frame, theme) {
    const ratio = devicePixelRatio;
    const [width, height] = [Math.ceil(frame.width * ratio), Math.ceil(frame.height * ratio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${width / ratio}px`, height: `${height / ratio}px` });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, width, height);
    canvas.picture = new MdpCanvas(this, pen, frame, theme);
    return canvas.picture;
  }
}
