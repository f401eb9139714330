// One draft of an MDP in two views: a graph to draw on, and tables to type in.

import { fill } from "../lib/dom.js";
import { numberIn, readable } from "../lib/numbers.js";
import {
  actionsOf,
  freePlace,
  refusedName,
  stateNames,
  tidied,
  withoutState,
  withRows,
  withStart,
  withState,
  withStateName,
} from "./draft_edits.js";
import { GraphEditor } from "./graph_editor.js";
import { Sheet } from "./sheet.js";

/** @type {DraftRow} */
const BLANK = ["", "", "", "", "", false];
const LONGEST_PASTE = 4_000_000; // characters: far below what would close the socket
const OUTCOME_COLUMNS = [
  { title: "State" },
  { title: "Action" },
  { title: "Next state", width: "6em" },
  { title: "Probability", width: "5.8em" },
  { title: "Reward", width: "4.8em" },
  { title: "Ends", flag: true, width: "2.8em" },
  { title: "Problem", shown: "fault", width: "5.5em" },
];
const STATE_COLUMNS = [
  { title: "Name" },
  { title: "Start", width: "4.5em" },
  { title: "V*", shown: "value", width: "5.8em" },
  { title: "Best", shown: "value" },
];

const HTML = `
<div class="graph">
  <div class="paper">
    <svg class="diagram" role="group" aria-label="The MDP as a graph. The table holds the same."></svg>
    <div class="form" role="group" aria-label="The chosen part"></div>
  </div>
</div>
<div class="under">
  <p class="hint"></p>
  <p class="legend">probability, reward · <b>V* and the best actions</b></p>
</div>
<p class="refusal" role="alert"></p>
<div class="sheets">
  <div class="outcomes"></div>
  <div class="states"></div>
</div>`;

export default class MdpEditor {
  /** @type {Draft} */ draft = { states: [], actions: [], rows: [] };
  /** @type {Record<number, string>} */ faults = {};
  /** @type {Map<string, [number, string[]]>} */ values = new Map();
  /** @type {Promise<unknown> | null} */ pasting = null;
  most = { states: 0, actions: 0, outcomes: 0, rows: 0 };

  /** @param {HTMLElement} root @param {Channel} channel */
  constructor(root, channel) {
    this.$ = fill(root, "fedq-mdp-editor", HTML);
    root.classList.add("fedq-editor");
    this.channel = channel;
    this.graph = new GraphEditor(this, this.$("svg", SVGSVGElement), this.$(".form"));
    this.outcomes = new Sheet(this.$(".outcomes"), "Outcomes", OUTCOME_COLUMNS, {
      write: (...cell) => this.afterPaste(() => this.writeOutcome(...cell)),
      paste: (event) => this.paste(event),
      remove: (row) => this.change(withRows(this.draft, this.draft.rows.toSpliced(row, 1))),
    });
    this.states = new Sheet(this.$(".states"), "States", STATE_COLUMNS, {
      write: (...cell) => this.afterPaste(() => this.writeState(...cell)),
      paste: (event) => this.paste(event),
      remove: (row) => this.change(withoutState(this.draft, this.draft.states[row][0])),
    });
  }

  /** What Python sends is behind while edits are on their way to it. @param {MdpEditorData} data */
  receive({ draft, faults, values, most }) {
    this.most = most;
    this.limits = `A graph holds ${most.states} states, ${most.actions} actions in each, and ${most.outcomes} outcomes.`;
    if (this.channel.pending.length) return;
    /** @param {Draft} draft */
    const outline = ({ states, rows }) =>
      JSON.stringify([states.map(([name]) => name), rows.map((row) => row.slice(0, 3))]);
    if (outline(draft) !== outline(this.draft)) this.$(".form").replaceChildren();
    Object.assign(this, { draft, faults, values: new Map(values) });
    this.draw();
  }

  /** @param {Draft} changed */
  change({ renamed = [], ...draft }) {
    if (draft.rows.length > this.most.rows)
      return this.say(
        `A table holds ${readable(this.most.rows, 9)} rows, but this would have ${readable(draft.rows.length, 9)}. Open it as a file.`,
      );
    /** @param {Draft} draft */
    const numbers = ({ rows }) => JSON.stringify(rows);
    if (numbers(draft) !== numbers(this.draft)) Object.assign(this, { faults: {}, values: new Map() });
    this.draft = draft;
    this.channel.send({ ...draft, renamed });
    this.say("");
    this.draw();
  }

  /** @param {string} refusal */
  say(refusal) {
    this.$(".refusal").textContent = refusal;
  }

  /** @param {Draft} draft */
  fitsGraph(draft) {
    const { most } = this;
    if (draft.states.length > most.states || draft.rows.length > most.outcomes) return false;
    const actions = actionsOf(draft);
    return draft.states.every(([name]) => actions.filter(({ state }) => state === name).length <= most.actions);
  }

  draw() {
    const { draft, values, faults, $ } = this;
    const fits = this.fitsGraph(draft);
    $(".graph").hidden = !fits;
    $(".hint").textContent = draft.states.length
      ? "Click to add or change. Drag from + or a dot."
      : "Click anywhere to add a state.";
    $(".legend").hidden = !fits || !draft.rows.length;
    if (fits) this.graph.draw();
    this.outcomes.show(draft.rows.map((row, i) => [...row, faults[i] ?? ""]));
    this.states.show(
      draft.states.map(([name, , , start]) => {
        const [value = 0, best] = values.get(name) ?? [];
        return [
          name,
          start ? readable(start, 6).replaceAll(",", "") : "",
          best ? readable(value, 7) : "",
          best ? best.join(", ") || "terminal" : "",
        ];
      }),
    );
  }

  /** Python reads it, and sends back the draft. @param {{paste: string}} event */
  paste(event) {
    if (event.paste.length > LONGEST_PASTE) return this.say("This is too long to paste. Open it as a file.");
    this.say("");
    this.pasting = this.channel.send(event).then(() => (this.pasting = null));
  }

  /** An edit to the draft as it was before a paste would undo that. @param {() => void} edit */
  afterPaste(edit) {
    if (this.pasting) this.pasting.then(edit);
    else edit();
  }

  /** @param {number} row @param {number} column @param {Cell} cell */
  writeOutcome(row, column, cell) {
    const rows = [...this.draft.rows];
    rows[row] = /** @type {DraftRow} */ (
      (rows[row] ?? BLANK).with(column, typeof cell === "string" ? tidied(cell) : cell)
    );
    this.change(withRows(this.draft, rows));
  }

  /** @param {number} row @param {number} column @param {Cell} cell */
  writeState(row, column, cell) {
    const { draft } = this;
    const [old, name] = [draft.states[row]?.[0], tidied(String(cell))];
    if (column === 1 && old) {
      const weight = numberIn(name || "0");
      if (weight >= 0 && weight <= 1) return this.change(withStart(draft, old, weight));
      this.draw();
      return this.say(`A start must be a weight from 0 to 1, but this is “${name}”.`);
    }
    if (column > 0 || name === (old ?? "")) return;
    const refusal = refusedName(name, stateNames(draft));
    if (!refusal)
      return this.change(old ? withStateName(draft, old, name) : withState(draft, freePlace(draft.states), name));
    this.draw();
    this.say(refusal);
  }
}
