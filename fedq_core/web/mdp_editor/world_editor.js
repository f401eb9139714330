// The workbench's World mode: a grid to paint, a graph to draw on or a table, beside the world's settings.
import { Controls } from "../lib/controls.js";
import { branch, fill } from "../lib/dom.js";
import { OptimumView } from "../mdp_view/optimum_view.js";
import { ModeParts } from "../workbench/mode_parts.js";
import { GridPainter } from "./grid_painter.js";
import MdpEditor from "./mdp_editor.js";

const HTML = `
<div class="extras"></div>
<div class="tools"></div>
<div class="drawing">
  <div class="picture painted"></div>
  <div class="picture drafted"></div>
  <div class="picture solved"></div>
  <div class="remarks"></div>
</div>
<div class="inspector">
  <h2></h2>
  <div class="beside"><div class="answer"></div><div class="settings inline"></div></div>
</div>`;

export class WorldEditor {
  /** @param {HTMLElement} root @param {Channel} channel */
  constructor(root, channel) {
    const $ = fill(root, "fedq-editor", HTML);
    this.$ = $;
    this.parts = new ModeParts($, $(".remarks"), channel, [
      ["table", "Table"],
      ["file", "File"],
    ]);
    this.painter = new GridPainter($(".painted"), $(".tools"), branch(channel, "stroke"));
    this.drafted = new MdpEditor($(".drafted"), branch(channel, "draft"));
    this.solved = new OptimumView($(".solved"));
    this.answer = new OptimumView($(".answer"));
    this.settings = new Controls($(".settings"), (change) => channel.send(change));
  }

  /** @param {WorldData} data @param {TeamData} [team] */
  receive(data, team) {
    const { $ } = this;
    const { grid, draft, optimum, editor } = data;
    $(".painted").hidden = $(".tools").hidden = !grid;
    $(".drafted").hidden = !draft;
    $(".solved").hidden = Boolean(grid || draft);
    $(".answer").hidden = !grid && editor !== "file";
    $("h2").textContent = data.headline;
    this.parts.receive(data);
    this.settings.show(data.settings);
    if (grid) this.painter.receive(grid, optimum.mdp, team);
    if (draft) this.drafted.receive(draft);
    for (const view of [this.solved, this.answer]) view.receive(optimum);
  }
}
