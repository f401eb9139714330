// Explore: a run, with the editors of its world and of its team on the same picture.
import RunView from "../explore/run_view.js";
import { branch, buttonOf, fill, press } from "../lib/dom.js";
import { store, subscribe } from "../lib/store.js";
import { WorldEditor } from "../mdp_editor/world_editor.js";
import { TeamEditor } from "../team_editor/team_editor.js";
import { Dock } from "./dock.js";

const HTML = `
<div class="dock fedq-editor"></div>
<div class="bench">
  <div class="modes fedq-editor" role="group" aria-label="Mode">
    <button value="look">Look</button><button value="world">World</button><button value="team">Team</button>
  </div>
  <div class="world-editor" hidden></div>
  <div class="team-editor" hidden></div>
  <div class="run-view"></div>
  <div class="conclusion fedq-editor">
    <div class="fedq-verdict" aria-live="polite"><p></p></div>
    <button class="why">Why?</button>
  </div>
</div>`;

export default class Workbench {
  data = /** @type {WorkbenchData} */ ({});
  /** @type {Results} */ results = this.data;

  /** @param {HTMLElement} root @param {Channel<any>} channel */
  constructor(root, channel) {
    const $ = fill(root, "fedq-workbench", HTML);
    this.root = root;
    this.$ = $;
    this.channel = channel;
    this.runView = new RunView($(".run-view"), channel, (agent, keepOthers) => this.select(agent, keepOthers));
    this.world = new WorldEditor($(".world-editor"), channel);
    this.team = new TeamEditor($(".team-editor"), channel);
    this.dock = new Dock($(".dock"), channel);
    $(".modes").onclick = (event) => {
      const mode = buttonOf(event)?.value;
      if (!mode) return;
      press($(".modes"), mode);
      channel.send({ mode });
    };
    subscribe("preview", root, () => this.showResults(store.preview ?? this.data));
    $(".why").onclick = () => channel.send({ view: "why", value: this.data.why ? "off" : "on" });
  }

  /** @param {number} agent @param {boolean} keepOthers */
  select(agent, keepOthers) {
    branch(this.channel, "team").send({ select: agent, keepOthers: keepOthers && this.data.mode === "team" });
  }

  /** Without a run, Python has said why beside the editor. @param {WorkbenchData} data */
  receive(data) {
    const { root, $, runView } = this;
    const { mode, run, world, team } = data;
    this.data = data;
    Object.assign(root.dataset, { mode, editor: (world ?? team)?.editor ?? "" });
    root.classList.toggle("no-run", !run);
    root.classList.toggle("presenting", data.presenting);
    if (!this.channel.pending.length) press($(".modes"), mode);
    for (const button of $(".modes").querySelectorAll("button")) button.disabled = !data.modes.includes(button.value);
    $(".world-editor").hidden = !world;
    $(".team-editor").hidden = !team;
    $(".why").ariaExpanded = String(data.why);
    this.dock.receive(data.dock);
    runView.selected = team?.selected ?? [];
    this.showResults(data);
    if (world) this.world.receive(world, run?.team);
    if (team) this.team.receive(team);
  }

  /** @param {Results} results */
  showResults(results) {
    if (results === this.results) return;
    this.results = results;
    this.$(".fedq-verdict p").innerHTML = results.verdictHtml;
    if (results.run) this.runView.receive(results.run);
  }
}
