// Gestures on the graph, and the small form that opens on a state, an action or an outcome.

import { buttonOf, make, makeSvg } from "../lib/dom.js";
import { numberIn, readable } from "../lib/numbers.js";
import { Diagram } from "../mdp_view/diagram.js";
import { apart, RADIUS, toPlace, WIDTH } from "../mdp_view/diagram_routes.js";
import {
  outcomeKey,
  refusedName,
  stateNames,
  tidied,
  withAction,
  withActionName,
  withChance,
  withOutcome,
  withoutRows,
  withoutState,
  withPlace,
  withRowCell,
  withStart,
  withState,
  withStateName,
  withTerminal,
} from "./draft_edits.js";

const CLICK = 6; // a pointer that moves less has not dragged

/**
 * @typedef {import("../mdp_view/diagram.js").Part} Part
 * @typedef {{part?: Part, at: Point, wasOpen: boolean, moved?: boolean, band?: SVGElement}} Gesture
 * @typedef {{label: string, value: Cell, width?: string, set: (draft: Draft, value: never) => Draft | string}} Field
 */

export class GraphEditor {
  /** @type {Gesture | undefined} */ gesture;
  /** @type {string[]} */ typed = []; // outcomes whose chance was typed, the latest last
  /** @type {(() => void)[]} */ commits = []; // of the open form's fields

  /** @param {import("./mdp_editor.js").default} editor @param {SVGSVGElement} svg @param {HTMLElement} form */
  constructor(editor, svg, form) {
    this.editor = editor;
    this.svg = svg;
    this.form = form;
    this.diagram = new Diagram(svg);
    svg.onpointerdown = (event) => this.press(event);
    svg.onpointermove = (event) => this.drag(event);
    svg.onpointerup = (event) => this.release(event);
    svg.onpointercancel = () => {
      this.gesture = undefined;
      this.draw();
    };
    // A finger on a part drags it, and anywhere else scrolls the page.
    svg.addEventListener("touchstart", (event) => this.gesture?.part && event.preventDefault(), { passive: false });
    svg.onmousedown = (event) => event.preventDefault();
    form.onkeydown = (event) => {
      if (event.key === "Escape") form.replaceChildren();
      if (event.key === "Enter" && !buttonOf(event)) this.close();
    };
  }

  draw(draft = this.editor.draft, steady = false) {
    if (this.gesture?.moved && !steady) return;
    const { values, faults } = this.editor;
    this.diagram.arrange(draft, steady);
    this.diagram.draw({
      hasHandles: true,
      isFaulty: (row) => row in faults,
      state: ({ name }) => ({ note: values.has(name) ? readable(values.get(name)?.[0] ?? 0, 4) : "" }),
      action: ({ state, name }) =>
        values.get(state)?.[1].includes(name) ? { colour: "var(--st-primary-color)", width: 2.5 } : {},
    });
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button) return;
    const [wasOpen, part] = [this.form.hasChildNodes(), this.diagram.partOf(event.target)];
    const at = this.diagram.pointOf(event);
    const draft = this.editor.draft;
    this.close();
    // Closing may have renamed the very part that was pressed.
    const again = part && draft !== this.editor.draft ? this.partNear(part) : part;
    this.gesture = { part: again, at, wasOpen };
    this.svg.setPointerCapture(event.pointerId);
  }

  /** @param {Part} part @returns {Part} */
  partNear({ state, handle, action, row, at }) {
    /** @type {<Each>(parts: Each[], centreOf: (part: Each) => Point) => Each} */
    const nearest = (parts, centreOf) =>
      parts.reduce((a, b) => (apart(centreOf(b), at) < apart(centreOf(a), at) ? b : a));
    if (action) return { action: nearest(this.diagram.actions, ({ dot }) => dot), at };
    if (row !== undefined) return { row, at };
    return { [handle && !state ? "handle" : "state"]: nearest(this.diagram.states, ({ centre }) => centre), at };
  }

  /** @param {Pointer} event */
  drag(event) {
    const { gesture } = this;
    const to = this.diagram.pointOf(event);
    if (!gesture || (!gesture.moved && apart(gesture.at, to) < CLICK)) return;
    gesture.moved = true;
    const { state, handle, action, at } = gesture.part ?? {};
    if (state) this.draw(this.moved(state, gesture.at, to), true);
    if (!handle && !action) return;
    gesture.band ??= this.svg.appendChild(makeSvg("path", { class: "band" }));
    gesture.band.setAttribute("d", `M${at}L${to}`);
    for (const disc of this.svg.querySelectorAll(".state"))
      disc.classList.toggle("aimed", this.diagram.partOf(disc)?.state === this.stateAt(to));
  }

  /** @param {{name: string, centre: Point}} state @param {Point} from @param {Point} to */
  moved({ name, centre }, from, to) {
    return withPlace(this.editor.draft, name, toPlace([0, 1].map((i) => centre[i] + to[i] - from[i])));
  }

  /** @param {Point} point */
  stateAt(point) {
    return this.diagram.states.findLast(({ centre }) => apart(centre, point) < RADIUS + 14);
  }

  /** @param {Pointer} event */
  release(event) {
    const { gesture, editor } = this;
    if (!gesture) return;
    this.gesture = undefined;
    const to = this.diagram.pointOf(event);
    const { state, handle, action, row } = gesture.part ?? {};
    if (handle) this.connect(handle.name, undefined, gesture.moved ? to : handle.centre);
    else if (gesture.moved && action) this.connect(action.state, action.name, to);
    else if (gesture.moved && state) editor.change(this.moved(state, gesture.at, to));
    else if (state) this.editState(editor.draft.states.findIndex(([name]) => name === state.name));
    else if (action) this.editAction(action.outcomes[0]?.row);
    else if (row !== undefined && !gesture.moved) this.editOutcome(row);
    else if (!gesture.moved && !gesture.wasOpen && this.add(withState(editor.draft, toPlace(to))))
      this.editState(editor.draft.states.length - 1);
    this.draw();
  }

  /** Takes a draft that has grown, unless the graph cannot show it. @param {Draft} draft */
  add(draft) {
    const fits = this.editor.fitsGraph(draft);
    if (fits) this.editor.change(draft);
    else this.editor.say(`${this.editor.limits} Add more in the table.`);
    return fits;
  }

  /**
   * An arrow that ends on no state makes one. Without an action it makes that too.
   * @param {string} state @param {string | undefined} action @param {Point} to
   */
  connect(state, action, to) {
    let { draft } = this.editor;
    if (!this.stateAt(to)) draft = withState(draft, toPlace(to));
    const next = this.stateAt(to)?.name ?? draft.states[draft.states.length - 1][0];
    if (action === undefined) return this.add(withAction(draft, state, next)) && this.editAction(draft.rows.length);
    const [grown, row] = withOutcome(draft, state, action, next, this.typed);
    if (this.add(grown)) this.editOutcome(row);
  }

  /**
   * Each field's `set` gives the changed draft, or a sentence that refuses the value.
   * @param {Point} place @param {Field[]} fields @param {(draft: Draft) => Draft} remove
   */
  open([x, y], fields, remove) {
    this.commits = [];
    const controls = fields.map(({ label, value, set, width = "4.5em" }) => {
      const isFlag = typeof value === "boolean";
      const input = make(
        "input",
        isFlag
          ? { type: "checkbox", checked: Boolean(value) }
          : { value: String(value), style: `width:${width}`, autocomplete: "off", spellcheck: false },
      );
      input.onfocus = () => input.select();
      const commit = () => {
        const now = isFlag ? input.checked : tidied(input.value);
        if (now === value || !input.isConnected) return;
        const changed = set(this.editor.draft, /** @type {never} */ (now));
        if (typeof changed === "string") {
          input.value = String(value);
          return this.editor.say(changed);
        }
        value = now;
        this.editor.change(changed);
      };
      input.onchange = commit;
      this.commits.push(commit);
      return make("label", { className: isFlag ? "flag" : "" }, make("span", {}, label), input);
    });
    const bin = make("button", { type: "button", className: "link" }, "Delete");
    bin.onclick = () => {
      this.close();
      this.editor.change(remove(this.editor.draft));
    };
    this.form.replaceChildren(...controls, bin);
    const [scale, { offsetWidth, offsetHeight }] = [this.svg.clientWidth / WIDTH, this.form];
    const below = (y + RADIUS + 10) * scale;
    this.form.style.left = `${Math.max(0, Math.min(x * scale - offsetWidth / 2, this.svg.clientWidth - offsetWidth))}px`;
    this.form.style.top = `${below + offsetHeight < this.svg.clientHeight ? below : (y - RADIUS - 10) * scale - offsetHeight}px`;
    this.form.querySelector("input")?.focus({ preventScroll: true });
  }

  close() {
    for (const commit of this.commits) commit();
    this.form.replaceChildren();
  }

  /** @param {number} index */
  editState(index) {
    /** @param {Draft} draft */
    const nameIn = (draft) => draft.states[index][0];
    const { name, start, acts, centre } = this.diagram.states[index];
    /** @param {Draft} draft @param {string} text */
    const rename = (draft, text) => refusedName(text, stateNames(draft)) ?? withStateName(draft, nameIn(draft), text);
    /** @type {Field[]} */
    const fields = [
      { label: "State", value: name, width: "7em", set: rename },
      { label: "Start", value: start > 0, set: (draft, on) => withStart(draft, nameIn(draft), on) },
      { label: "Terminal", value: !acts, set: (draft, on) => withTerminal(draft, nameIn(draft), on) },
    ];
    this.open(centre, fields, (draft) => withoutState(draft, nameIn(draft)));
  }

  /** An action is known by one of its rows, as its name may change. @param {number} row */
  editAction(row) {
    const action = this.diagram.actions.find(({ outcomes }) => outcomes.some((each) => each.row === row));
    if (!action) return;
    /** @param {Draft} draft @param {string} text */
    const rename = (draft, text) => {
      const [state, old] = draft.rows[row];
      const taken = draft.rows.filter((each) => each[0] === state).map((each) => each[1]);
      return refusedName(text, taken) ?? withActionName(draft, state, old, text);
    };
    const fields = [
      { label: "Action", value: action.name, width: "7em", set: rename },
      ...(action.outcomes.length === 1 ? [this.rewardField(row)] : []),
    ];
    this.open(action.dot, fields, (draft) =>
      withoutRows(draft, (each) => each[0] === draft.rows[row][0] && each[1] === draft.rows[row][1]),
    );
  }

  /** @param {number} row */
  rewardField(row) {
    /** @param {Draft} draft @param {string} text */
    const set = (draft, text) =>
      Number.isFinite(numberIn(text || "0"))
        ? withRowCell(draft, row, 4, text || "0")
        : `A reward must be a number, but is “${text}”.`;
    return { label: "Reward", value: this.editor.draft.rows[row][4], set };
  }

  /** @param {number} row */
  editOutcome(row) {
    const action = this.diagram.actions.find(({ arrows }) => arrows.some((arrow) => arrow.row === row));
    const arrow = action?.arrows.find((arrow) => arrow.row === row);
    if (!action || !arrow) return;
    const [, , , chance, , ends] = this.editor.draft.rows[row];
    /** @param {Draft} draft @param {string} text */
    const setChance = (draft, text) => {
      if (!(numberIn(text) >= 0 && numberIn(text) <= 1)) return `A probability must be from 0 to 1, but is “${text}”.`;
      this.typed.push(outcomeKey(draft.rows[row]));
      return withChance(draft, row, text, this.typed);
    };
    /** @type {Field[]} */
    const fields = [
      { label: "Probability", value: chance, set: setChance },
      this.rewardField(row),
      { label: "Ends", value: ends, set: (draft, on) => withRowCell(draft, row, 5, on) },
    ];
    // The only outcome of an action is certain.
    const isAlone = action.arrows.length === 1 && numberIn(chance) === 1;
    this.open(arrow.label, fields.slice(Number(isAlone)), (draft) => withoutRows(draft, (_, i) => i === row));
  }
}
