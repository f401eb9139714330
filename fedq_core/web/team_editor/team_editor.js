// The Agents page: a card for each agent, and the selected ones' policy with its controls.

import { formulaOf } from "../explore/share_maps.js";
import { agentColour, css } from "../lib/colour.js";
import { buttonOf, fill, make, themeOf, watch } from "../lib/dom.js";
import { MdpLayout } from "../mdp_view/mdp_layout.js";
import { drawCards } from "./cards.js";
import { PolicyControls } from "./policy_controls.js";
import { PolicyPicture } from "./policy_picture.js";

const HTML = `
<header><h2></h2><div class="numbers"></div></header>
<div class="cards" role="group" aria-label="Agents"></div>
<div class="editor">
  <div class="picture">
    <canvas role="img" aria-label="The selected agent's policy, over all agents' territories"></canvas>
    <svg class="diagram" role="group" aria-label="The selected agent's policy"></svg>
  </div>
  <div class="controls">
    <h2></h2>
    <div class="tabs kinds" role="group" aria-label="Policy"></div>
    <div class="settings"></div>
    <div class="brush">
      <div class="tabs tools" role="group" aria-label="What a click on the picture changes">
        <button value="moves">Moves</button><button value="territory">Territories</button><button value="start">Start</button>
      </div>
      <p class="hint"></p>
    </div>
    <div class="detail"></div>
  </div>
</div>`;

export default class TeamEditor {
  data = /** @type {TeamEditorData} */ ({});
  mdp = /** @type {MdpLayout} */ ({});
  lead = /** @type {Card} */ ({}); // of the first selected agent
  /** @type {Card[]} */ cards = [];
  /** @type {number[]} */ selected = [];
  tool = "moves";
  state = 0;
  drawnCards = "";

  /** @param {HTMLElement} root @param {Channel<TeamEdit>} channel */
  constructor(root, channel) {
    this.root = root;
    this.channel = channel;
    this.$ = fill(root, "fedq-team-editor", HTML);
    this.theme = themeOf(root);
    root.classList.add("fedq-editor");
    this.picture = new PolicyPicture(this);
    this.controls = new PolicyControls(this);
    this.$(".tools").onclick = (event) => {
      this.tool = buttonOf(event)?.value ?? this.tool;
      this.draw();
    };
    this.$(".kinds").onclick = (event) => {
      const kind = buttonOf(event)?.value;
      if (!kind) return;
      if (kind === "territory" || this.tool === "territory") this.tool = kind === "territory" ? "territory" : "moves";
      this.send({ agents: this.selected, kind });
    };
    watch(root, () => this.draw());
  }

  /** @param {TeamEditorData} data */
  receive(data) {
    this.data = data;
    this.mdp = new MdpLayout(data.mdp);
    if (!this.channel.pending.length) this.selected = data.selected;
    if (!this.mdp.pairsOf(this.state).length) this.state = Math.floor(this.mdp.live.indexOf(1) / this.mdp.A);
    this.draw();
  }

  /** @param {TeamEdit} edit */
  send(edit) {
    if (edit.agents && Object.keys(edit).length === 1) this.selected = edit.agents;
    this.channel.send(edit);
    this.draw();
  }

  /** @param {Card} card */
  isSelected(card) {
    return card.agents.some((agent) => this.selected.includes(agent));
  }

  /** @param {Card} card @param {boolean} keepOthers */
  select(card, keepOthers) {
    const others = this.selected.filter((agent) => !card.agents.includes(agent));
    const agents = !keepOthers
      ? card.agents
      : this.isSelected(card) && others.length
        ? others
        : [...others, ...card.agents];
    this.send({ agents });
  }

  /** @param {Card} card */
  colourOf({ agents }) {
    return agentColour(this.data.colours, agents[0]);
  }

  /** A card with the strokes that Python has not answered yet. @param {Card} card */
  foreseen(card) {
    const { states, A } = this.mdp;
    const seen = { ...card, policy: card.policy.slice() };
    for (const { agents, moves = [], territory, inside, start } of [...this.channel.pending, this.picture.edit ?? {}]) {
      if (!agents?.includes(card.agents[0])) continue;
      for (const [state, row] of moves)
        seen.policy.set(
          row.map((weight) => weight / row.reduce((a, b) => a + b)),
          state * A,
        );
      const painted = (territory ?? []).map((name) => states.indexOf(name));
      seen.home = [...seen.home.filter((state) => !painted.includes(state)), ...(inside ? painted : [])];
      if (start) Object.assign(seen, { starts: [states.indexOf(start)], ownStart: true });
    }
    return seen;
  }

  draw() {
    const { $, data } = this;
    if (!data.cards || !this.root.clientWidth) return;
    this.theme = themeOf(this.root);
    this.cards = data.cards.map((card) => this.foreseen(card));
    this.lead = this.cards.find((card) => card.agents.includes(this.selected[0])) ?? this.cards[0];
    this.root.style.setProperty("--agent", css(this.colourOf(this.lead)));
    this.root.classList.toggle("wide", Boolean(data.draft) || this.mdp.size[0] > 1.5 * this.mdp.size[1]);
    this.picture.draw();
    if (this.picture.stroke) return;
    $("header h2").textContent = data.headline;
    const numbers = data.numbers.map(({ symbol, value, name, help }) =>
      make("span", { title: help }, formulaOf(symbol, value), make("small", {}, name)),
    );
    $(".numbers").replaceChildren(...numbers);
    // Buttons that are replaced between a press and its release lose the click.
    const cards = JSON.stringify(
      [data.cards, this.selected, this.theme, data.later, this.root.clientWidth],
      (key, value) => (key === "policy" ? undefined : value),
    );
    if (cards !== this.drawnCards) drawCards(this, $(".cards"));
    this.drawnCards = cards;
    this.controls.draw();
  }
}
