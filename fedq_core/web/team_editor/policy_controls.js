// The selected agents' policy as boxes and menus: the way by keyboard to all that the picture does.

import { focusByLabel, make, press } from "../lib/dom.js";
import { numberIn, readable } from "../lib/numbers.js";

/** @type {Record<string, string>} */
const HINTS = {
  moves: "Click a move to make it certain, or again to free it.",
  territory: "Paint states into the territory. Begin inside it to erase.",
  start: "Click the state in which it starts.",
};

export class PolicyControls {
  typed = { place: "", actions: /** @type {number[]} */ ([]) };
  drawn = "";

  /** @param {import("./team_editor.js").default} editor */
  constructor(editor) {
    this.editor = editor;
  }

  draw() {
    const { $, data, lead, selected } = this.editor;
    const chosen = this.editor.cards.filter((card) => this.editor.isSelected(card));
    $(".controls h2").textContent =
      selected.length > 1 ? `${readable(selected.length, 9)} agents together` : `Agent ${selected[0]}`;
    if (!$(".kinds").children.length)
      $(".kinds").append(...Object.entries(data.kinds).map(([value, text]) => make("button", { value }, text)));
    press($(".kinds"), chosen.every(({ kind }) => kind === lead.kind) ? lead.kind : "");
    press($(".tools"), this.editor.tool);
    $(".controls .hint").textContent = HINTS[this.editor.tool];
    const state = JSON.stringify([
      selected,
      lead.settings,
      lead.action,
      lead.starts,
      lead.ownStart,
      lead.home,
      this.editor.tool,
      this.editor.state,
      this.editor.mdp.states,
      this.editor.mdp.actions,
      this.row(),
    ]);
    if (state === this.drawn) return;
    this.drawn = state;
    const focused = this.editor.root.querySelector(":focus");
    const [label, typing] = [
      focused?.ariaLabel,
      focused instanceof HTMLInputElement && "typed" in focused.dataset && focused.value,
    ];
    $(".settings").replaceChildren(
      ...(lead.action === null ? [] : [this.actionMenu()]),
      ...lead.settings.map((setting) => this.dial(setting)),
    );
    $(".detail").replaceChildren(
      ...(this.editor.tool === "moves"
        ? this.chances()
        : this.editor.tool === "start"
          ? this.startMenu()
          : this.homes()),
    );
    const again = focusByLabel($(".controls"), label);
    if (again instanceof HTMLInputElement && typing) [again.value, again.dataset.typed] = [typing, ""];
  }

  row() {
    return [
      ...this.editor.lead.policy.subarray(
        this.editor.state * this.editor.mdp.A,
        (this.editor.state + 1) * this.editor.mdp.A,
      ),
    ];
  }

  /** @param {string} title @param {...Node} controls */
  field(title, ...controls) {
    return make("div", { className: "field" }, make("span", { title }, title), ...controls);
  }

  /**
   * A box for a number, which is sent when it is left or Enter is pressed.
   * @param {string} ariaLabel @param {number} value @param {(value: number, input: HTMLInputElement) => void} set
   */
  box(ariaLabel, value, set) {
    const input = make("input", {
      ariaLabel,
      value: readable(value, 4).replaceAll(",", ""),
      inputMode: "decimal",
    });
    input.oninput = () => (input.dataset.typed = "");
    const commit = () => {
      if (!("typed" in input.dataset) || !input.isConnected) return;
      delete input.dataset.typed;
      input.setCustomValidity(Number.isFinite(numberIn(input.value)) ? "" : "Type a number, such as 0.25 or 1/4.");
      if (input.reportValidity()) set(numberIn(input.value), input);
    };
    input.addEventListener("blur", () => setTimeout(commit));
    input.addEventListener("keydown", ({ key }) => key === "Enter" && commit());
    return input;
  }

  /**
   * @param {string} ariaLabel @param {string[][]} options @param {string | number} value
   * @param {(value: string) => void} choose
   */
  menu(ariaLabel, options, value, choose) {
    /** @type {HTMLSelectElement} */
    const menu = make(
      "select",
      { ariaLabel, onchange: () => choose(menu.value) },
      ...options.map(([value, text]) => new Option(text, String(value))),
    );
    return Object.assign(menu, { value });
  }

  /** @param {Card["settings"][0]} setting */
  dial({ name, title, help, stops, value }) {
    const agents = this.editor.selected;
    /** @param {number} value */
    const set = (value) => this.editor.send({ agents, setting: name, value });
    const box = this.box(title, value, set);
    const nearest = stops.findLastIndex((stop) => stop <= value);
    const slider = make("input", {
      type: "range",
      ariaLabel: `${title}, as a slider`,
      title: help,
      min: 0,
      max: stops.length - 1,
    });
    Object.assign(slider, {
      value: nearest,
      oninput: () => (box.value = String(stops[slider.valueAsNumber])),
      onchange: () => set(stops[slider.valueAsNumber]),
    });
    return this.field(title, ...(stops.length ? [slider] : []), box);
  }

  actionMenu() {
    /** @param {string} value */
    const choose = (value) => this.editor.send({ agents: this.editor.selected, setting: "action", value });
    return this.field(
      "Action",
      this.menu(
        "Action",
        this.editor.mdp.actions.map((name) => [name, name]),
        this.editor.lead.action ?? "",
        choose,
      ),
    );
  }

  acting() {
    return this.editor.mdp.states.flatMap((name, state) =>
      this.editor.mdp.pairsOf(state).length ? [[String(state), name]] : [],
    );
  }

  stateMenu() {
    return this.field(
      "In state",
      this.menu("State", this.acting(), this.editor.state, (value) => {
        this.editor.state = Number(value);
        this.editor.draw();
      }),
    );
  }

  /** A state's chances, to type. The others give way in proportion, those not yet typed first. */
  chances() {
    const { mdp, state, selected: agents } = this.editor;
    const [row, offered] = [
      this.row().map((chance) => Number(chance.toPrecision(6))),
      mdp.pairsOf(state).map((pair) => pair % mdp.A),
    ];
    const place = `${agents} ${state}`;
    if (this.typed.place !== place) this.typed = { place, actions: [] };
    /** @param {number} action @param {number} chance @param {HTMLInputElement} input */
    const set = (action, chance, input) => {
      input.setCustomValidity(chance >= 0 && chance <= 1 ? "" : "A probability must be from 0 to 1.");
      if (!input.reportValidity()) return;
      const now = this.row().map((each) => Number(each.toPrecision(6)));
      /** @param {number[]} actions */
      const sum = (actions) => actions.reduce((total, each) => total + now[each], 0);
      const others = offered.filter((each) => each !== action);
      const typed = this.typed.actions.filter((each) => each !== action);
      let kept = typed.length < others.length ? typed : typed.slice(1);
      if (sum(kept) > 1 - chance + 1e-9) kept = [];
      const giving = others.filter((each) => !kept.includes(each));
      const [left, had] = [Math.max(0, 1 - chance - sum(kept)), sum(giving)];
      for (const each of giving) now[each] = had ? (left * now[each]) / had : left / giving.length;
      now[action] = chance;
      this.typed.actions = [...typed, action];
      this.editor.send({ agents, moves: [[state, now]] });
    };
    const fields = offered.slice(0, 200).map((action) => {
      const bar = make("i", { className: "chance" });
      bar.style.setProperty("--share", String(row[action]));
      return this.field(
        mdp.actions[action],
        bar,
        this.box(`Probability of ${mdp.actions[action]}`, row[action], (chance, input) => set(action, chance, input)),
      );
    });
    return [this.stateMenu(), make("div", { className: "chances" }, ...fields)];
  }

  homes() {
    const inside = this.editor.lead.home.includes(this.editor.state);
    const flip = () =>
      this.editor.send({
        agents: this.editor.selected,
        territory: [this.editor.mdp.states[this.editor.state]],
        inside: !inside,
      });
    const menu = this.stateMenu();
    menu.append(
      make(
        "label",
        {},
        make("input", { type: "checkbox", ariaLabel: "Inside the territory", checked: inside, onchange: flip }),
        " inside",
      ),
    );
    return [menu];
  }

  startMenu() {
    const { lead, mdp } = this.editor;
    const usual = lead.home.length ? "its territory" : "the MDP's start";
    const several = lead.ownStart && lead.starts.length > 1 ? [["several", `${lead.starts.length} states`]] : [];
    const value = !lead.ownStart ? "" : several.length ? "several" : lead.starts[0];
    /** @param {string} value */
    const choose = (value) =>
      value !== "several" &&
      this.editor.send({ agents: this.editor.selected, start: value === "" ? null : mdp.states[Number(value)] });
    return [
      this.field("Starts in", this.menu("Starts in", [["", usual], ...several, ...this.acting()], value, choose)),
    ];
  }
}
