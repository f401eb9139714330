// A run on show: the team, the tables and the curves. Python sends the run, and all that
// changes with time or the pointer happens here.

import { fill, make, nextPaint, themeOf, watch } from "../lib/dom.js";
import { Plot } from "../lib/plot.js";
import { store, subscribe, update, whileDrawing } from "../lib/store.js";
import { MdpLayout } from "../mdp_view/mdp_layout.js";
import { Chips } from "./chips.js";
import { takeEndLabels } from "./end_labels.js";
import { Playhead } from "./playhead.js";
import { TablesPanel } from "./tables_panel.js";
import { TeamPanel } from "./team_panel.js";

const ENLARGED = 1.2; // type, for a room

const HTML = `
<section class="team">
  <h2></h2>
  <figure class="large">
    <div class="frame"><canvas role="img"></canvas></div>
    <figcaption>
      <span class="says"></span>
      <span class="tabs" role="group" aria-label="Map of the team">
        <button value="who">Who</button><button value="mean">Mean μ</button><button value="imbalance" aria-label="C_het">C<sub>het</sub></button>
      </span>
    </figcaption>
  </figure>
  <figure class="small">
    <div class="frame"><div class="heat" aria-hidden="true"></div><div class="agents" role="group" aria-label="Agents"></div></div>
    <figcaption><span class="says"></span><span class="key"></span></figcaption>
  </figure>
</section>
<section class="tables">
  <header><h2></h2><span class="run"></span></header>
  <div class="pictures"></div>
  <footer>
    <span class="tabs" role="group" aria-label="What the tables show">
      <button value="values">Values</button><button value="error">Error</button>
    </span>
    <span class="key"></span>
  </footer>
</section>
<div class="numbers"></div>
<section class="race">
  <header>
    <select name="measure" aria-label="Measure"></select>
    <label><input type="checkbox" name="log_y" aria-label="Logarithmic error"> log</label>
    <span class="pins"></span>
  </header>
  <div class="area">
    <div class="curves" role="figure"></div>
    <div class="ends"></div>
    <div class="marks"></div>
    <div class="knob" role="slider" tabindex="0" aria-label="Playhead" aria-valuemin="0"></div>
  </div>
  <footer>
    <button class="play" aria-label="Play"></button>
    <button class="link inside"></button>
    <span class="aside"></span>
    <select name="axis" aria-label="Against"></select>
    <label><input type="checkbox" name="log_x" aria-label="Logarithmic cost"> log</label>
  </footer>
</section>
<div class="tip" hidden></div>`;

export default class RunView {
  data = /** @type {RunData} */ ({});
  mdp = /** @type {MdpLayout} */ ({});
  /** @type {number | undefined} */ lit;
  /** @type {number | undefined} */ pointed;
  /** @type {number[]} */ selected = [];
  frame = 0;
  awaitsMaps = false;

  /**
   * Without a `channel`, the controls that need Python are hidden.
   * @param {HTMLElement} root @param {Channel} [channel]
   * @param {(agent: number, keepOthers: boolean) => void} [select] Takes a click on an agent, which else enlarges it.
   */
  constructor(root, channel, select) {
    this.select = select;
    this.root = root;
    this.channel = channel;
    this.$ = fill(root, "fedq-run", HTML);
    this.theme = themeOf(root);
    root.classList.toggle("fixed", !channel);
    this.curves = new Plot(this.$(".curves"), root);
    this.team = new TeamPanel(this);
    this.tables = new TablesPanel(this);
    this.playhead = new Playhead(this);
    this.chips = new Chips(this.$(".pins"), channel);
    for (const menu of root.querySelectorAll("select"))
      menu.onchange = () => channel?.send({ view: menu.name, value: menu.value });
    for (const box of root.querySelectorAll("input"))
      box.onchange = () => channel?.send({ view: box.name, value: box.checked ? "on" : "off" });
    subscribe("ceiling", root, () => this.data.team && this.team.receive());
    subscribe("history", root, () => {
      if (!this.data.team) return;
      this.tables.arrange();
      if (this.tables.history?.periods.length) this.team.followPlayhead();
    });
    watch(
      root,
      () => this.draw(),
      () => [".curves", ".heat"].map((chart) => Plotly.purge(this.$(chart))),
    );
  }

  get lastFrame() {
    return this.data.timeline.steps.length - 1;
  }

  /** @param {RunData} data Its `history` may follow later, through the store. */
  receive(data) {
    const before = this.data;
    Object.assign(this, { data, pointed: undefined, lit: undefined });
    if (before.team?.key !== data.team.key) this.mdp = new MdpLayout(data.mdp);
    if (before.view?.team_map !== data.view.team_map) this.team.shows = data.view.team_map;
    if (before.view?.tables !== data.view.tables) this.tables.shows = data.view.tables === "error" ? "error" : "values";
    if (before.view?.step !== data.view.step && !this.channel?.pending.length && !this.playhead.playing)
      update({ playheadStep: data.view.step ?? undefined });
    this.root.classList.toggle("large-type", data.large);
    this.$(".tip").hidden = true;
    // The playhead keeps its step. At the end it stays at the end.
    const away = data.timeline.steps.map((step) => Math.abs(step - (store.playheadStep ?? Number.MAX_SAFE_INTEGER)));
    if (store.playheadStep) away[0] = Infinity; // the empty table of step 0 stands for no later one
    this.frame = away.indexOf(Math.min(...away));
    this.team.receive();
    this.menus();
    this.draw();
  }

  menus() {
    const { data, $ } = this;
    for (const [name, options] of /** @type {const} */ ([
      ["measure", data.measures],
      ["axis", data.axes],
    ])) {
      const menu = $(`select[name=${name}]`, HTMLSelectElement);
      if (!menu.length) menu.append(...Object.entries(options).map(([value, text]) => new Option(text, value)));
      Object.assign(menu, { value: data.view[name], disabled: !this.channel });
    }
    $("[name=log_x]", HTMLInputElement).checked = data.view.log_x;
    Object.assign($("[name=log_y]"), { checked: data.view.log_y, disabled: data.logRefused });
    $("label:has([name=log_y])").title = data.logRefused ? "A curve reaches 0" : "";
    $(".aside").textContent = data.aside;
    this.chips.show(data.pins, data.before);
  }

  /** The curves come first. The maps follow once the browser has shown them. */
  draw() {
    const { data, root } = this;
    if (!data.team || !root.clientWidth) return;
    this.curves.box.ariaLabel = `${data.measures[data.view.measure]} of each method`;
    this.theme = themeOf(root);
    root.classList.add("drawn");
    this.curves.draw(data.curves, (layout) => {
      bare(layout, data.large ? ENLARGED : 1);
      this.$(".ends").replaceChildren(...takeEndLabels(layout));
    });
    this.playhead.measure();
    this.playhead.draw();
    if (!this.awaitsMaps) whileDrawing(nextPaint().then(() => this.drawMaps()));
    this.awaitsMaps = true;
  }

  drawMaps() {
    this.awaitsMaps = false;
    if (!this.root.clientWidth) return;
    if (this.$(".small").clientWidth) this.team.draw();
    this.tables.arrange();
    this.root.dataset.shows = this.data.timeline.key;
  }

  /** @param {number} frame */
  goTo(frame) {
    frame = Math.min(Math.max(frame, 0), this.lastFrame);
    if (frame === this.frame) return;
    this.frame = frame;
    update({ playheadStep: frame === this.lastFrame ? undefined : this.data.timeline.steps[frame] });
    this.playhead.draw();
    this.team.followPlayhead();
    this.tables.draw();
  }

  /** Tells Python of a choice that is already on show, so that the link holds it. @param {string} view @param {string | number} value */
  remember(view, value) {
    this.channel?.send({ view, value });
  }

  /** Lights one agent everywhere, or none. @param {number} [agent] */
  light(agent) {
    if (agent === this.lit) return;
    this.lit = agent;
    this.team.drawLarge();
    this.tables.draw(true);
  }

  /**
   * Marks one pair on every map, or none, and says beside the pointer what `describe` knows of it.
   * @param {number} [pair] @param {Pointer} [event] @param {(pair: number) => Node[]} [describe]
   */
  point(pair, event, describe) {
    const tip = this.$(".tip");
    tip.hidden = pair === undefined;
    if (pair !== undefined && event && describe) {
      tip.replaceChildren(make("strong", {}, this.mdp.pairName(pair)), ...describe(pair));
      const box = this.root.getBoundingClientRect();
      tip.style.left = `${Math.max(0, Math.min(event.clientX - box.left + 16, box.width - tip.offsetWidth))}px`;
      tip.style.top = `${event.clientY - box.top + 18}px`;
    }
    if (pair === this.pointed) return;
    this.pointed = pair;
    this.team.drawLarge();
    this.tables.draw(true);
  }
}

/**
 * The view names the axes itself, with menus, and a drag there moves the playhead.
 * @param {Chart["layout"]} layout @param {number} enlarged
 */
function bare(layout, enlarged) {
  for (const axis of [layout.xaxis, layout.yaxis]) {
    Object.assign(axis, { title: undefined, fixedrange: true, automargin: false, tickfont: { size: 13 * enlarged } });
  }
  for (const note of layout.annotations) note.font.size *= enlarged;
  layout.dragmode = false;
  Object.assign(layout.margin, { l: 52 * enlarged, r: layout.margin.r * enlarged, b: 28 * enlarged });
}
