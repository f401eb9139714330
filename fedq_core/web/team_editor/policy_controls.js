// The way by keyboard to all that a click on the picture does: a state's chances, its territory and its start.

import { Controls } from "../lib/controls.js";
import { numberIn, readable } from "../lib/numbers.js";

const MOST_CHANCES = 200;

export class PolicyControls {
  typed = { place: "", actions: /** @type {number[]} */ ([]) };

  /** @param {import("./team_editor.js").TeamEditor} editor */
  constructor(editor) {
    this.editor = editor;
    this.controls = new Controls(editor.$(".detail"), async (change) => this.take(change));
  }

  /** The chances in the chosen state. */
  get row() {
    const { lead, state, mdp } = this.editor;
    return Array.from(lead.policy.subarray(state * mdp.A, (state + 1) * mdp.A), (x) => Number(x.toPrecision(6)));
  }

  get offered() {
    const { mdp, state } = this.editor;
    return mdp.pairsOf(state).map((pair) => pair % mdp.A);
  }

  draw() {
    const [{ mdp, lead, tool, state }, { row }] = [this.editor, this];
    const options = mdp.states.flatMap((name, state) => (mdp.pairsOf(state).length ? [[String(state), name]] : []));
    /** @type {Control} */
    const stateMenu = { kind: "menu", name: "state", title: "In state", value: String(state), options };
    const several = lead.ownStart && lead.starts.length > 1 ? [["", `${lead.starts.length} states`]] : [];
    /** @type {Record<string, () => Control[]>} */
    const byTool = {
      moves: () => [
        stateMenu,
        ...this.offered.slice(0, MOST_CHANCES).map((action) => ({
          kind: /** @type {const} */ ("dial"),
          name: String(action),
          title: mdp.actions[action],
          label: `Probability of ${mdp.actions[action]}`,
          value: readable(row[action], 4),
        })),
      ],
      territory: () => [
        stateMenu,
        { kind: "switch", name: "inside", title: "Inside the territory", value: lead.home.includes(state) },
      ],
      start: () => [
        {
          kind: "menu",
          name: "start",
          title: "Starts in",
          value: !lead.ownStart ? "usual" : several.length ? "" : String(lead.starts[0]),
          options: [["usual", lead.home.length ? "its territory" : "the MDP's start"], ...several, ...options],
        },
      ],
    };
    this.controls.show(byTool[tool]());
  }

  /** The editor foresees each of these edits, so none waits for its answer. @param {Change} change */
  take({ set, value }) {
    const { editor } = this;
    const { states } = editor.mdp;
    if (set === "state") editor.state = Number(value);
    else if (set === "inside") editor.send({ territory: [states[editor.state]], inside: Boolean(value) });
    else if (set === "start") return editor.send({ start: value === "usual" ? null : states[Number(value)] });
    else this.setChance(Number(set), String(value));
    editor.draw();
  }

  /** The other chances give way in proportion, those not yet typed first. @param {number} action @param {string} text */
  setChance(action, text) {
    const [{ editor, row }, chance] = [this, numberIn(text)];
    if (!(chance >= 0 && chance <= 1)) return editor.send({ refusedChance: text });
    const place = `${editor.data.selected} ${editor.state}`;
    if (this.typed.place !== place) this.typed = { place, actions: [] };
    /** @param {number[]} actions */
    const sum = (actions) => actions.reduce((total, each) => total + row[each], 0);
    const others = this.offered.filter((each) => each !== action);
    const typed = this.typed.actions.filter((each) => each !== action);
    let kept = typed.length < others.length ? typed : typed.slice(1);
    if (sum(kept) > 1 - chance + 1e-9) kept = [];
    const giving = others.filter((each) => !kept.includes(each));
    const [left, had] = [Math.max(0, 1 - chance - sum(kept)), sum(giving)];
    for (const each of giving) row[each] = had ? (left * row[each]) / had : left / giving.length;
    row[action] = others.length ? chance : 1;
    this.typed.actions = [...typed, action];
    editor.send({ moves: [[editor.state, row]] });
  }
}
