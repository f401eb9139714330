// Draws a draft in the textbook's way: a disc for a state, a dot for an action, an arrow for an outcome.

import { makeSvg } from "../lib/dom.js";
import { numberIn, readable } from "../lib/numbers.js";
import { actionsOf } from "../mdp_editor/draft_edits.js";
import { HEIGHT, heading, RADIUS, route, stepped, toPixels, WIDTH } from "./diagram_routes.js";

/**
 * @typedef {import("./diagram_routes.js").DrawnState} DrawnState
 * @typedef {import("./diagram_routes.js").DrawnAction} DrawnAction
 * @typedef {{at: Point, state?: DrawnState, handle?: DrawnState, action?: DrawnAction, row?: number}} Part
 * @typedef {object} Look
 * @property {(state: DrawnState) => {fill?: string, note?: string}} state
 * @property {(action: DrawnAction) => {colour?: string, width?: number, note?: string, faint?: boolean}} action
 * @property {(row: number) => boolean} [isFaulty]
 * @property {boolean} [hasHandles]
 */

/** @type {WeakMap<Element, Part>} */
const parts = new WeakMap();

/** @param {SVGElement} element @param {Part} part */
const showing = (element, part) => parts.set(element, part) && element;

/** @param {string} text @param {number} letters */
const cutTo = (text, letters) => (text.length > letters ? `${text.slice(0, letters - 1)}…` : text);
/** @param {Point} centre @param {number} r */
const circle = ([cx, cy], r, attributes = {}) => makeSvg("circle", { cx, cy, r, ...attributes });
/** @param {Point} place @param {string} text */
const written = ([x, y], text, attributes = {}) => makeSvg("text", { x, y, ...attributes }, text);

/** @param {Point} to @param {number} turn */
function head(to, turn, length = 11) {
  return makeSvg("polygon", {
    class: "head",
    points: [to, stepped(to, turn + 0.4, length), stepped(to, turn - 0.4, length)].join(" "),
  });
}

/** @param {DraftRow} row */
function outcomeText([, , , chance, reward, ends]) {
  /** @param {string} text */
  const short = (text) =>
    text.length > 6 && !Number.isNaN(numberIn(text)) ? readable(numberIn(text)) : cutTo(text, 7).replace("-", "−");
  const pay =
    numberIn(reward || "0") === 0 ? "" : `, ${numberIn(reward) > 0 ? "+" : ""}${short(reward.replace("+", ""))}`;
  return `${short(chance) || "?"}${pay}${ends ? " ■" : ""}`;
}

export class Diagram {
  /** @type {DrawnState[]} */ states = [];
  /** @type {DrawnAction[]} */ actions = [];
  identity = "";

  /** With `showsPolicy`, an action's label has its chance, and the arrows have none. @param {SVGSVGElement} svg */
  constructor(svg, showsPolicy = false) {
    this.svg = svg;
    this.showsPolicy = showsPolicy;
    svg.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  }

  /** @param {Pointer} pointer */
  pointOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM()?.inverse());
    return [x, y];
  }

  /** With `steady`, the dots keep their places around their states. @param {Draft} draft */
  arrange(draft, steady = false) {
    const identity = JSON.stringify([draft.states, draft.rows, steady]);
    if (identity === this.identity) return;
    this.identity = identity;
    this.states = draft.states.map(([name, x, y, start]) => ({
      name,
      start,
      centre: toPixels(x, y),
      acts: draft.rows.some((row) => row[0] === name),
    }));
    const centres = new Map(this.states.map(({ name, centre }) => [name, centre]));
    const actions = actionsOf(draft)
      .map(({ state, name, rows }) => ({
        state,
        name,
        longest: cutTo(name, 14) + (this.showsPolicy ? " 100%" : ""),
        centre: centres.get(state) ?? [],
        outcomes: rows
          .map((row) => ({
            row,
            next: draft.rows[row][2],
            centre: centres.get(draft.rows[row][2]) ?? [],
            text: this.showsPolicy ? "" : outcomeText(draft.rows[row]),
          }))
          .filter(({ centre }) => centre.length),
      }))
      .filter(({ centre, name }) => centre.length && name);
    this.actions = route(this.states, actions, steady ? this.actions.map(({ spot }) => spot) : undefined);
  }

  /** Crops the picture to what is drawn. */
  crop() {
    const { x, y, width, height } = this.svg.getBBox();
    if (width) this.svg.setAttribute("viewBox", [x - 8, y - 8, width + 16, height + 16].join(" "));
  }

  /** @param {Look} look */
  draw(look) {
    const [lines, labels] = /** @type {SVGElement[][]} */ ([[], []]);
    for (const action of this.actions) {
      const { colour = "", width = 1.5, note = "", faint = false } = look.action(action);
      const style = `${colour ? `color:${colour};` : ""}stroke-width:${width};opacity:${faint ? 0.4 : 1}`;
      const { dot, stem } = action;
      lines.push(makeSvg("path", { class: "line", style, d: `M${stem.to}L${dot}` }));
      for (const { row, next, text, from, control, to, label } of action.arrows) {
        const [back, length] = [heading(to, control), 9 + 1.6 * width];
        const d = `M${from}Q${control} ${stepped(to, back, 0.8 * length)}`;
        const arrow = makeSvg(
          "g",
          { class: "outcome", style },
          makeSvg("path", { class: "reach", d }),
          makeSvg("path", { class: "line", d }),
          head(to, back, length),
        );
        lines.push(showing(arrow, { row, at: label }));
        if (!text) continue;
        const across = 7.6 * text.length + 8;
        const pill = makeSvg("rect", { x: label[0] - across / 2, y: label[1] - 10, width: across, height: 20, rx: 10 });
        const name = `${action.state}, ${action.name}, to ${next}: ${text}`;
        const tag = makeSvg(
          "g",
          { class: `tag${look.isFaulty?.(row) ? " faulty" : ""}`, "aria-label": name, role: "img" },
          pill,
          written(label, text),
        );
        labels.push(showing(tag, { row, at: label }));
      }
      const marks = [
        circle(dot, 17, { class: "reach" }),
        circle(dot, 7.5, { class: "dot" }),
        written(action.label, cutTo(action.name, 14) + note),
      ];
      const group = makeSvg(
        "g",
        {
          class: "action",
          style: colour ? `color:${colour}` : "",
          "aria-label": `${action.state}, ${action.name}`,
          role: "img",
        },
        ...marks,
      );
      labels.push(showing(group, { action, at: dot }));
    }
    this.svg.replaceChildren(...lines, ...labels, ...this.states.flatMap((state) => this.drawState(state, look)));
  }

  /** @param {DrawnState} state @param {Look} look */
  drawState(state, look) {
    const { name, centre, acts, entry, handle = 0 } = state;
    const { fill = "", note = "" } = look.state(state);
    const shown = cutTo(name, 12);
    const marks = [
      makeSvg("title", {}, name),
      circle(centre, RADIUS, { class: "disc", style: fill ? `fill:${fill}` : "" }),
      ...(acts ? [] : [circle(centre, RADIUS - 4, { class: "ring" })]),
      written([centre[0], centre[1] - (note ? 8 : 0)], shown, {
        class: "name",
        style: `font-size:${Math.min(17, 118 / shown.length)}px`,
      }),
      written([centre[0], centre[1] + 11], note, { class: "note" }),
    ];
    if (entry !== undefined) {
      const [tip, tail] = [RADIUS + 1, RADIUS + 30].map((distance) => stepped(centre, entry, distance));
      marks.push(
        makeSvg(
          "g",
          { class: "entry" },
          makeSvg("path", { class: "line", d: `M${tail}L${stepped(tip, entry, 8)}` }),
          head(tip, entry, 15),
        ),
      );
    }
    const disc = makeSvg("g", { class: "state", "aria-label": `State ${name}`, role: "img" }, ...marks);
    showing(disc, { state, at: centre });
    if (!look.hasHandles) return [disc];
    const at = stepped(centre, handle, RADIUS + 2);
    const plus = makeSvg(
      "g",
      { class: "handle", "aria-label": `New action of ${name}`, role: "img" },
      circle(at, 16, { class: "reach" }),
      circle(at, 10),
      written(at, "+"),
    );
    return [disc, showing(plus, { handle: state, at })];
  }

  /** What of the graph an element belongs to. @param {EventTarget | null} target @returns {Part | undefined} */
  partOf(target) {
    return target instanceof SVGElement ? (parts.get(target) ?? this.partOf(target.parentElement)) : undefined;
  }
}
