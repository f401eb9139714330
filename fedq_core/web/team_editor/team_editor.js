// The workbench's Team mode: the selected agents' policy on the picture, beside its controls.

import { agentColour, css } from "../lib/colour.js";
import { Controls } from "../lib/controls.js";
import { branch, buttonOf, fill, make, once, press, themeOf, watch } from "../lib/dom.js";
import { MdpLayout } from "../mdp_view/mdp_layout.js";
import { ModeParts } from "../workbench/mode_parts.js";
import { PolicyControls } from "./policy_controls.js";
import { PolicyPicture } from "./policy_picture.js";

/** @type {Record<string, string>} */
const HINTS = {
  moves: "Click a move to make it certain, or again to free it.",
  territory: "Paint states into the territory. Begin inside it to erase.",
  start: "Click the state in which it starts.",
};

const HTML = `
<div class="extras"></div>
<div class="tools">
  <div class="tabs" role="group" aria-label="What a click on the picture changes">
    <button value="moves">Moves</button><button value="territory">Territories</button><button value="start">Start</button>
  </div>
  <div class="whole-team inline"></div>
</div>
<div class="drawing">
  <div class="picture">
    <canvas role="img" aria-label="The selected agent's policy"></canvas>
    <svg class="diagram" role="group" aria-label="The selected agent's policy"></svg>
  </div>
  <div class="remarks"><p class="hint"></p></div>
</div>
<div class="inspector">
  <header>
    <div class="who"></div>
    <button class="link copy">Copy</button>
    <button class="link remove">Remove</button>
  </header>
  <div class="tabs kinds" role="group" aria-label="Policy"></div>
  <div class="settings inline"></div>
  <div class="detail inline"></div>
  <div class="notes"></div>
</div>`;

export class TeamEditor {
  data = /** @type {TeamEditorData} */ ({});
  mdp = /** @type {MdpLayout} */ ({});
  lead = /** @type {Agent} */ ({}); // the first that is selected
  tool = "moves";
  state = 0;

  /** @param {HTMLElement} root @param {Channel} channel */
  constructor(root, channel) {
    const $ = fill(root, "fedq-editor", HTML);
    this.root = root;
    this.$ = $;
    /** @type {Channel<TeamEdit>} */
    this.channel = branch(channel, "team");
    this.theme = themeOf(root);
    this.parts = new ModeParts($, $(".notes"), channel, [["file", "File"]]);
    this.parts.menu.box.after(
      make(
        "button",
        {
          ariaLabel: "Add an agent",
          title: "Adds the agent that covers best what the team lacks",
          onclick: once(() => this.send({ add: null })),
        },
        "+ Add",
      ),
    );
    this.wholeTeam = new Controls($(".whole-team"), (change) => channel.send(change));
    this.who = new Controls($(".who"), (change) => this.send({ change }));
    this.settings = new Controls($(".settings"), (change) => this.send({ change }), true);
    this.picture = new PolicyPicture(this);
    this.controls = new PolicyControls(this);
    $(".copy").onclick = once(() => this.send({ add: this.lead.number }));
    $(".remove").onclick = once(() => this.send({ remove: true }));
    $(".tools .tabs").onclick = (event) => {
      this.tool = buttonOf(event)?.value ?? this.tool;
      this.draw();
    };
    $(".kinds").onclick = (event) => {
      const kind = buttonOf(event)?.value;
      if (!kind) return;
      if (kind === "territory" || this.tool === "territory") this.tool = kind === "territory" ? "territory" : "moves";
      this.send({ kind });
    };
    watch($(".picture"), () => this.draw());
  }

  /** @param {TeamEditorData} data */
  receive(data) {
    this.data = data;
    this.mdp = new MdpLayout(data.mdp);
    if (!this.mdp.pairsOf(this.state).length) this.state = Math.floor(this.mdp.live.indexOf(1) / this.mdp.A);
    if (!this.$(".kinds").children.length)
      this.$(".kinds").append(...Object.entries(data.kinds).map(([value, text]) => make("button", { value }, text)));
    this.parts.receive(data);
    this.wholeTeam.show(data.wholeTeam);
    this.who.show(data.who);
    this.settings.show(data.settings);
    this.draw();
  }

  /** An edit is of the agents that are selected when Python takes it. @param {TeamEdit} edit */
  send(edit) {
    const answer = this.channel.send(edit);
    this.draw();
    return answer;
  }

  /** @param {number} agent */
  colourOf(agent) {
    return agentColour(this.data.colours, agent);
  }

  /** The first selected agent, with the edits that Python has not answered yet. */
  foreseen() {
    const { states, A } = this.mdp;
    const seen = { ...this.data.lead, policy: this.data.lead.policy.slice() };
    for (const { kind, moves = [], territory, inside, start } of [...this.channel.pending, this.picture.edit ?? {}]) {
      for (const [state, row] of moves)
        seen.policy.set(
          row.map((weight) => weight / row.reduce((a, b) => a + b)),
          state * A,
        );
      const painted = (territory ?? []).map((name) => states.indexOf(name));
      seen.home = [...seen.home.filter((state) => !painted.includes(state)), ...(inside ? painted : [])];
      seen.kind = kind ?? seen.kind;
      if (start) Object.assign(seen, { starts: [states.indexOf(start)], ownStart: true });
    }
    return seen;
  }

  draw() {
    const { $, root } = this;
    if (!this.data.lead || root.hidden) return;
    this.theme = themeOf(root);
    this.lead = this.foreseen();
    root.style.setProperty("--agent", css(this.colourOf(this.lead.number)));
    press($(".kinds"), this.lead.kind);
    press($(".tools .tabs"), this.tool);
    $(".hint").textContent = HINTS[this.tool];
    this.picture.draw();
    this.controls.draw();
  }
}
