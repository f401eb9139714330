// The one renderer of an MDP's picture: its states and pairs in colours, with arrows, names and marks.
import { css, inkOn } from "../lib/colour.js";

const SIDES = [0, 1, 0, -1].map((x, i) => [x, [-1, 0, 1, 0][i]]); // up, right, down, left
const DISC = 0.62; // the radius of a state in a graph, in cells
const LEAST_FOR_PAIRS = 13; // pixels of a cell that can show each of its actions
const LEAST_FOR_ARROWS = 9;
export const LEAST_FOR_ACTIONS = 27; // to be named in the states of a graph
export const WALL = "#686E79";

export class MdpCanvas {
  /** @param {MdpLayout} mdp @param {CanvasRenderingContext2D} pen @param {Frame} frame @param {Theme} theme */
  constructor(mdp, pen, frame, theme) {
    this.mdp = mdp;
    this.pen = pen;
    this.theme = theme;
    this.left = frame.left;
    this.top = frame.top;
    this.scale = frame.scale;
    this.width = frame.width;
    this.height = frame.height;
    this.rowHeight = mdp.kind === "matrix" ? (mdp.size[1] / mdp.S) * this.scale : this.scale;
    this.showsPairs = mdp.kind === "matrix" || this.scale >= (mdp.kind === "tiles" ? 4 * mdp.A : LEAST_FOR_PAIRS);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineCap: "round" });
    if (mdp.kind === "graph") this.links();
    if (this.left) this.axes();
    pen.fillStyle = WALL;
    for (let i = 0; i < mdp.walls.length; i += 3) {
      const [x, y, length] = [0, 1, 2].map((part) => mdp.walls[i + part] * this.scale);
      pen.fillRect(x, y, length + 0.3, this.scale + 0.3);
    }
  }

  /** @param {number} state @returns {Place} */
  stateCentre(state) {
    return [this.left + this.scale * this.mdp.at[2 * state], this.top + this.scale * this.mdp.at[2 * state + 1]];
  }

  /** @param {number} pair @returns {Place} */
  pairCentre(pair) {
    const { kind, A, sides } = this.mdp;
    const [[x, y], action] = [this.stateCentre(Math.floor(pair / A)), pair % A];
    if (!this.showsPairs) return [x, y];
    if (kind === "grid")
      return [x + 0.32 * this.scale * SIDES[sides[action]][0], y + 0.32 * this.scale * SIDES[sides[action]][1]];
    if (kind !== "graph") return [x + (action + 0.5 - A / 2) * (kind === "matrix" ? this.scale : this.scale / A), y];
    return this.inWedge(pair, 0.5, 0.68);
  }

  /**
   * A point of a graph's pair: `through` its wedge, and `out` towards the rim.
   * @param {number} pair @param {number} through @param {number} out @returns {Place}
   */
  inWedge(pair, through, out) {
    const [[x, y], turn] = [this.stateCentre(Math.floor(pair / this.mdp.A)), this.wedge(pair, through)];
    return [x + out * DISC * this.scale * Math.cos(turn), y + out * DISC * this.scale * Math.sin(turn)];
  }

  /**
   * Where a sign on a pair covers no state's name. A badge and a mark take different places.
   * @param {number} pair @param {boolean} isBadge
   */
  beside(pair, isBadge) {
    if (this.mdp.kind !== "graph") return this.pairCentre(pair);
    return isBadge ? this.inWedge(pair, 0.78, 1.08) : this.inWedge(pair, 0.4, 1.1);
  }

  /**
   * The angle that is `through` a pair's wedge. The first of two is on the left.
   * @param {number} pair @param {number} through
   */
  wedge(pair, through) {
    const pairs = this.mdp.pairsOf(Math.floor(pair / this.mdp.A));
    return Math.PI / 2 + (2 * Math.PI * (pairs.indexOf(pair) + through)) / pairs.length;
  }

  /** The live pair nearest to a pointer, within the state under it. @param {Pointer} event */
  pairAt(event) {
    const box = this.pen.canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    const { kind } = this.mdp;
    const reach = kind === "matrix" ? Infinity : (kind === "graph" ? DISC : 0.5) * this.scale;
    for (let state = 0; state < this.mdp.S; state++) {
      const [cx, cy] = this.stateCentre(state);
      if (Math.abs(cx - x) > reach || Math.abs(cy - y) > (kind === "graph" ? reach : this.rowHeight / 2)) continue;
      /** @param {number} pair */
      const distance = (pair) => Math.hypot(this.pairCentre(pair)[0] - x, this.pairCentre(pair)[1] - y);
      return this.mdp.pairsOf(state).sort((a, b) => distance(a) - distance(b))[0];
    }
  }

  /** @param {number} state @param {Colour} colour */
  fillState(state, colour) {
    const [{ pen, scale }, [x, y]] = [this, this.stateCentre(state)];
    pen.fillStyle = css(colour);
    if (this.mdp.kind === "graph") this.disc(x, y, DISC * scale, css(colour));
    else this.box(x, y, this.mdp.kind === "matrix" ? scale * this.mdp.A : scale);
  }

  /** @param {number} pair @param {Colour} colour */
  fillPair(pair, colour) {
    const { pen, scale, mdp } = this;
    const [[x, y], action] = [this.stateCentre(Math.floor(pair / mdp.A)), pair % mdp.A];
    pen.fillStyle = css(colour);
    if (mdp.labelled) return this.box(...this.pairCentre(pair), mdp.kind === "matrix" ? scale : scale / mdp.A);
    pen.beginPath();
    if (mdp.pairsOf(Math.floor(pair / mdp.A)).length > 1) pen.moveTo(x, y);
    if (mdp.kind === "graph") pen.arc(x, y, DISC * scale, this.wedge(pair, 0), this.wedge(pair, 1));
    else {
      const [[dx, dy], half] = [SIDES[mdp.sides[action]], scale / 2 - 0.5];
      for (const turn of [-1, 1]) pen.lineTo(x + half * (dx + turn * dy), y + half * (dy + turn * dx));
    }
    pen.closePath();
    pen.fill();
    Object.assign(pen, { strokeStyle: this.theme.paper, lineWidth: mdp.kind === "graph" ? 1 : 0.5 });
    pen.stroke();
  }

  /**
   * Colours every live pair, or `byState` and where they are too small to see, each state by its `leading` pair.
   * @param {(pair: number) => Colour} colourOf @param {(pair: number) => number} leading
   */
  fillPairs(colourOf, leading, byState = false) {
    for (let state = 0; state < this.mdp.S; state++) {
      const pairs = this.mdp.pairsOf(state);
      if (this.showsPairs && !byState) for (const pair of pairs) this.fillPair(pair, colourOf(pair));
      else if (pairs.length) this.fillState(state, colourOf(pairs.reduce((a, b) => (leading(b) > leading(a) ? b : a))));
    }
  }

  /** @param {number} x @param {number} y @param {number} width */
  box(x, y, width) {
    /** @param {number} length */
    const gap = (length) => (length >= 7 ? 1 : -0.4);
    const [across, down] = [width - gap(width), this.rowHeight - gap(this.rowHeight)];
    this.pen.fillRect(x - across / 2, y - down / 2, across, down);
  }

  /**
   * Shows that a pair is its state's greedy choice, or one of those that are `tied`.
   * @param {number} pair @param {Colour} under @param {string | undefined} colour
   */
  choice(pair, under, colour = undefined, tied = [pair]) {
    const { mdp, scale } = this;
    const state = Math.floor(pair / mdp.A);
    const [[x, y], ink] = [this.stateCentre(state), colour ?? inkOn(under)];
    if (mdp.kind === "graph") {
      // An arrow to where the action most probably leads, other than back to itself if it can leave.
      const chances = [...mdp.chances.subarray(pair * mdp.S, (pair + 1) * mdp.S)];
      const elsewhere = chances.map((chance, to) => (to === state ? 1e-9 : chance));
      this.link(state, elsewhere.indexOf(Math.max(...elsewhere)), colour ?? this.theme.ink, 2);
      const names = tied.map((each) => mdp.actions[each % mdp.A].replace(/^\d+$/, "▸$&")).join("/");
      if (scale >= LEAST_FOR_ACTIONS && pair === tied[0]) this.text(names, x, y + 0.22 * scale, 11, ink, 1.1 * scale);
    } else if (mdp.kind === "grid" && scale >= LEAST_FOR_ARROWS) {
      const [dx, dy] = SIDES[mdp.sides[pair % mdp.A]].map((side) => side * scale);
      const isMarked = mdp.letters.some(([cx, cy]) => cx === mdp.at[2 * state] && cy === mdp.at[2 * state + 1]);
      const [from, to] = isMarked ? [0.36, 0.46] : tied.length > 1 ? [0, 0.36] : [-0.22, 0.25];
      if (colour)
        this.disc(x + ((from + to) / 2) * dx, y + ((from + to) / 2) * dy, (isMarked ? 0.15 : 0.34) * scale, "white");
      this.arrow(x + from * dx, y + from * dy, x + to * dx, y + to * dy, ink, Math.max(1, scale / 20));
    } else if (mdp.kind === "matrix") {
      const radius = Math.max(1.5, Math.min(scale, this.rowHeight, 24) / 6);
      if (colour) this.disc(...this.pairCentre(pair), radius + 2, "white");
      this.disc(...this.pairCentre(pair), radius, ink);
    }
  }

  /**
   * How likely a policy is to take a pair: an arrow as long on a grid, and elsewhere a bar as tall.
   * @param {number} pair @param {number} share @param {string} colour
   */
  chance(pair, share, colour) {
    const { mdp, scale, pen } = this;
    const [x, y] = this.stateCentre(Math.floor(pair / mdp.A));
    if (mdp.kind === "grid") {
      const [dx, dy] = SIDES[mdp.sides[pair % mdp.A]].map((side) => side * scale * 0.45 * Math.sqrt(share));
      const back = share === 1 ? 0.5 : 0;
      const width = (0.3 + share) * Math.min(2, scale / 22);
      if (scale >= LEAST_FOR_ARROWS)
        this.arrow(x - back * dx, y - back * dy, x + 0.8 * dx, y + 0.8 * dy, colour, width);
      return;
    }
    const [across, down] =
      mdp.kind === "graph"
        ? [scale / 5, scale / 2]
        : [mdp.kind === "matrix" ? 0.6 * scale : (0.8 * scale) / mdp.A, 0.85 * this.rowHeight];
    const [left, middle] =
      mdp.kind === "tiles" ? [x + ((pair % mdp.A) / mdp.A - 0.4) * 0.9 * scale, y] : this.pairCentre(pair);
    pen.fillStyle = colour;
    pen.fillRect(left - across / 2, middle + down / 2 - share * down, across, share * down);
  }

  /** Any cell of a grid, a wall's too. @param {number} row @param {number} column @param {string} colour */
  fillCell(row, column, colour, text = "", ink = "white") {
    const { pen, scale, theme } = this;
    const [x, y] = [(column + 0.5) * scale, (row + 0.5) * scale];
    pen.fillStyle = theme.paper;
    pen.fillRect(column * scale, row * scale, scale, scale);
    pen.fillStyle = colour;
    this.box(x, y, scale);
    if (scale >= 12) this.text(text, x, y + 1, Math.min(scale / (text.length > 1 ? 3.2 : 2), 18), ink, scale, 700);
  }

  /** A second colour in a cell of a grid. @param {number} state @param {Colour} colour */
  corner(state, colour) {
    const [{ pen }, [x, y], half] = [this, this.stateCentre(state), this.scale / 2 - 0.5];
    pen.fillStyle = css(colour);
    pen.beginPath();
    for (const [dx, dy] of [-1, 1, 1].map((dx, i) => [dx, i < 2 ? 1 : -1])) pen.lineTo(x + half * dx, y + half * dy);
    pen.fill();
  }

  /** @param {number} state @param {string} strokeStyle @param {number} lineWidth */
  outline(state, strokeStyle, lineWidth) {
    const [{ pen, mdp, scale }, [x, y]] = [this, this.stateCentre(state)];
    const [across, down] = [(mdp.kind === "matrix" ? scale * mdp.A : scale) - lineWidth, this.rowHeight - lineWidth];
    Object.assign(pen, { strokeStyle, lineWidth }).beginPath();
    if (mdp.kind === "graph") pen.arc(x, y, DISC * scale, 0, 7);
    else pen.rect(x - across / 2, y - down / 2, across, down);
    pen.stroke();
  }

  /** @param {number} x @param {number} y @param {number} radius @param {string} colour */
  disc(x, y, radius, colour) {
    this.pen.fillStyle = colour;
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 7);
    this.pen.fill();
  }

  /**
   * @param {number} x @param {number} y @param {number} toX @param {number} toY @param {string} colour
   * @param {number} width
   */
  arrow(x, y, toX, toY, colour, width) {
    const { pen } = this;
    const [turn, head] = [Math.atan2(toY - y, toX - x), 2 + 2.6 * width];
    /** @param {number} angle @param {number} length @returns {Place} */
    const back = (angle, length) => [toX - length * Math.cos(turn + angle), toY - length * Math.sin(turn + angle)];
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: width });
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(...back(0, head / 2));
    pen.stroke();
    pen.beginPath();
    for (const [cornerX, cornerY] of [[toX, toY], back(0.5, head), back(-0.5, head)]) pen.lineTo(cornerX, cornerY);
    pen.fill();
  }

  /** @param {number} from @param {number} to @param {string} colour @param {number} width */
  link(from, to, colour, width) {
    const [[x, y], [toX, toY], rim] = [this.stateCentre(from), this.stateCentre(to), DISC * this.scale];
    if (from === to) {
      Object.assign(this.pen, { strokeStyle: colour, lineWidth: width });
      this.pen.beginPath();
      this.pen.arc(x, y, rim + width, 0, 7);
      return this.pen.stroke();
    }
    const length = Math.hypot(toX - x, toY - y);
    const [dx, dy] = [(toX - x) / length, (toY - y) / length];
    const aside = width > 1 ? 3 : 0; // so that two opposite arrows can both be seen
    /** @param {number} along @returns {Place} */
    const point = (along) => [x + along * dx + aside * dy, y + along * dy - aside * dx];
    if (width > 1) return this.arrow(...point(rim), ...point(length - rim), colour, width);
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width });
    this.pen.beginPath();
    this.pen.moveTo(...point(rim));
    this.pen.lineTo(...point(length - rim));
    this.pen.stroke();
  }

  links() {
    const { S, A, chances } = this.mdp;
    const linked = new Set();
    chances.forEach((chance, i) => {
      const ends = [Math.floor(i / S / A), i % S].sort((a, b) => a - b);
      if (chance > 0 && ends[0] < ends[1]) linked.add(ends[0] * S + ends[1]);
    });
    for (const both of linked) this.link(Math.floor(both / S), both % S, "rgba(133,139,150,0.5)", 1);
  }

  /** The labels of as many rows and columns as fit. */
  axes() {
    const { mdp, pen, theme, scale, left, top } = this;
    /** @param {Tick[]} ticks @param {number} least */
    const spaced = (ticks, least) => {
      const apart = ticks.length > 1 ? (ticks[1][0] - ticks[0][0]) * scale : this.width;
      const stride = [1, 2, 5, 10, 20, 50, 100, 1000].find((n) => n * apart >= least) ?? 1e9;
      return { shown: ticks.filter((_, i) => i % stride === 0), room: stride * apart };
    };
    pen.globalAlpha = 0.85;
    pen.textAlign = "right";
    for (const [y, label] of spaced(mdp.side, 11).shown)
      this.text(label, left - 3, top + y * scale, 10.5, theme.ink, left - 1);
    if (5 * mdp.corner.length <= left) this.text(mdp.corner, left - 3, 6, 10.5, theme.ink);
    pen.textAlign = "center";
    const longest = Math.max(...mdp.top.map(([, label]) => label.length));
    const { shown, room } = spaced(mdp.top, Math.min(24, 6 * longest + 3));
    for (const [x, label] of shown) this.text(label, left + x * scale, 6, 10.5, theme.ink, room + 1);
    pen.globalAlpha = 1;
  }

  /**
   * The letters of a grid, or the names of a graph's states. `under` gives a state's colour, if one.
   * @param {(state: number) => Colour | undefined} under
   */
  names(under = () => undefined, raised = false) {
    const { mdp, scale, theme } = this;
    /** @type {(text: string, x: number, y: number, size: number, ground?: Colour) => void} */
    const write = (text, x, y, size, ground) =>
      this.text(
        text,
        x,
        y,
        size,
        ground ? inkOn(ground) : theme.ink,
        1.2 * scale,
        700,
        ground ? undefined : theme.paper,
      );
    for (const [x, y, letter] of mdp.kind === "grid" && scale >= 8 ? mdp.letters : []) {
      let state = mdp.S - 1;
      while (state >= 0 && (mdp.at[2 * state] !== x || mdp.at[2 * state + 1] !== y)) state--;
      write(letter, x * scale, y * scale + 1, Math.min(0.5 * scale + 2, 18), under(state));
    }
    for (let state = 0; mdp.kind === "graph" && state < mdp.S; state++) {
      const [x, y] = this.stateCentre(state);
      const name = mdp.states[state].replace(/^\d+$/, "s$&");
      write(name, x, y - (raised ? 0.2 * scale : 0), Math.min(0.5 * scale + 2, 13), under(state));
    }
  }

  /**
   * @param {string} text @param {number} x @param {number} y @param {number} size @param {string} colour
   * @param {string | undefined} halo
   */
  text(text, x, y, size, colour, room = Infinity, weight = 400, halo = undefined) {
    const { pen } = this;
    pen.font = `${weight} ${size}px ${this.theme.family}`;
    while (text.length > 2 && pen.measureText(text).width > room) text = `${text.slice(0, -2)}…`;
    if (halo) {
      Object.assign(pen, { strokeStyle: halo, lineWidth: 3 });
      pen.strokeText(text, x, y);
    }
    pen.fillStyle = colour;
    pen.fillText(text, x, y);
  }

  /** A ring, or with four `corners` a diamond, that shows on any colour. @param {number} pair */
  mark(pair, corners = 24, radius = 4.5) {
    const { pen } = this;
    const [x, y] = this.beside(pair, false);
    pen.beginPath();
    for (let i = 0; i < corners; i++) {
      const turn = (2 * Math.PI * i) / corners;
      pen.lineTo(x + radius * Math.cos(turn), y + radius * Math.sin(turn));
    }
    pen.closePath();
    Object.assign(pen, { strokeStyle: this.theme.paper, lineWidth: 4 }).stroke();
    Object.assign(pen, { strokeStyle: this.theme.ink, lineWidth: 1.6 }).stroke();
  }
}
