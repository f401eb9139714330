// Plays rounds that Python has computed. In a round of n steps, moment t ≤ n is after t steps, and
// moment n + 1 is after the merge.

import { colourBar, legible, ramp } from "../lib/colour.js";
import { fill, finder, make, makeSvg, themeOf, watch } from "../lib/dom.js";
import { readable } from "../lib/numbers.js";
import { MdpLayout } from "../mdp_view/mdp_layout.js";
import { drawBalance, spansOf } from "./merge_balance.js";
import { drawWalkers } from "./walkers.js";

const SECONDS = { walk: 5, merge: 0.8, rest: 2 }; // of a round, at most
const STEPS_A_SECOND = 6; // at least
const TABLE_SIDE = 92;

const HTML = `
<div class="transport">
  <button class="play" aria-label="Play"></button>
  <button class="back" aria-label="One step back">‹</button>
  <button class="step" aria-label="One step on">›</button>
  <input class="time" type="range" min="0" aria-label="Step within the round">
  <button class="merge">Merge</button>
  <span class="when"><label>Round <input class="round" type="number" min="1"></label><output></output></span>
</div>
<figure class="world">
  <h2></h2>
  <canvas role="img" aria-label="The agents as they walk"></canvas>
  <figcaption></figcaption>
</figure>
<section class="merges">
  <h2><span class="pair"></span><span class="choice">State <select name="state" aria-label="State"></select> action <select name="action" aria-label="Action"></select></span></h2>
  <p class="hint"></p>
  <div class="rows"></div>
  <details><summary>The arithmetic</summary><div class="sums"></div></details>
</section>`;

export default class RoundView {
  told = "";
  data = /** @type {RoundData} */ ({});
  mdp = /** @type {MdpLayout} */ ({});
  /** @type {number | null} */ pair = null;
  number = 0;
  t = 0;
  playing = 0;

  /** Without a `channel` to ask for other rounds, it plays what it has. @param {HTMLElement} root @param {Channel} [channel] */
  constructor(root, channel) {
    const $ = fill(root, "fedq-round", HTML);
    this.root = root;
    this.channel = channel;
    this.$ = $;
    root.classList.toggle("fixed", !channel);
    /** @param {(round: PlayedRound) => void} action */
    const paused = (action) => () => {
      this.pause();
      if (this.round) action(this.round);
      this.tell();
      this.draw();
    };
    const [time, number] = [$(".time", HTMLInputElement), $(".round", HTMLInputElement)];
    const [state, action] = [$("[name=state]", HTMLSelectElement), $("[name=action]", HTMLSelectElement)];
    this.canvas = $(".world canvas", HTMLCanvasElement);
    $(".play").onclick = () => (this.playing ? paused(() => {})() : this.play());
    $(".step").onclick = paused(({ steps }) => this.step(1, steps));
    $(".back").onclick = paused(({ steps }) => this.step(-1, steps));
    $(".merge").onclick = paused(({ steps }) => this.goTo(this.number + Number(this.t > steps), Infinity));
    time.oninput = paused(() => {
      const begun = this.data.rounds.findLast(({ began }) => began <= time.valueAsNumber);
      if (this.data.pair === null && begun) this.number = begun.number;
      this.t = time.valueAsNumber - this.origin;
    });
    number.onchange = paused(() => {
      this.goTo(Math.round(number.valueAsNumber) || 1, Infinity);
      number.valueAsNumber = this.number;
    });
    number.disabled = !channel;
    this.canvas.onclick = (event) => this.choose(this.canvas.picture?.pairAt(event));
    action.onchange = () => this.choose(Number(action.value));
    state.onchange = () => {
      const pairs = this.mdp.pairsOf(Number(state.value));
      this.choose(pairs.find((pair) => (pair - Number(this.pair)) % this.mdp.A === 0) ?? pairs[0]);
    };
    $("details").ontoggle = () => this.draw();
    watch(
      root,
      () => this.draw(),
      () => this.pause(),
    );
  }

  get round() {
    return this.data.rounds?.find(({ number }) => number === this.number);
  }

  get last() {
    return this.data.rounds[this.data.rounds.length - 1];
  }

  /** Where the round begins on the slider, which spans one round, or for a walk alone all of them. */
  get origin() {
    return this.data.pair === null ? (this.round?.began ?? 0) : 0;
  }

  /** @param {RoundData} data */
  receive(data) {
    // Python's round wins only when it changed there, not when it echoes the view's own.
    const [first, isOther] = [data.rounds[0].number, data.key !== this.data.key || data.jump !== this.data.jump];
    Object.assign(this, { data, mdp: new MdpLayout(data.mdp), pair: data.pair });
    this.told = `${first} ${data.pair}`;
    if (isOther) [this.number, this.t] = [data.pair === null ? this.last.number : first, Infinity];
    this.arrange();
    this.draw();
  }

  /** @param {number} [pair] */
  choose(pair) {
    if (pair === undefined || !this.channel) return;
    this.pair = pair;
    this.tell();
    this.draw();
  }

  tell() {
    const position = `${this.number} ${this.pair}`;
    if (position !== this.told) this.channel?.send({ round: this.number, pair: this.pair });
    this.told = position;
  }

  /** @param {number} number @param {number} t */
  goTo(number, t) {
    const { rounds, lastRound } = this.data;
    const [first, last] = this.channel ? [1, lastRound] : [rounds[0].number, this.last.number];
    [this.number, this.t] = [Math.min(Math.max(number, first), last), t];
    return this.number === number;
  }

  /** @param {number} by @param {number} steps */
  step(by, steps) {
    const t = Math.min(Math.floor(this.t), steps + 1) + by;
    const hasTurned = t < 0 ? this.goTo(this.number - 1, Infinity) : t > steps + 1 && this.goTo(this.number + 1, 0);
    if (!hasTurned) this.t = Math.min(Math.max(t, 0), steps + 1);
  }

  play() {
    const isOver = !this.channel && this.number === this.last.number;
    if (this.round && this.t > this.round.steps) this.goTo(isOver ? this.data.rounds[0].number : this.number, 0);
    let before = performance.now();
    /** @param {number} now */
    const tick = (now) => {
      this.playing = requestAnimationFrame(tick);
      if (this.round) this.advance(this.round, Math.max(0, Math.min(now - before, 100)) / 1000);
      before = now;
      this.draw();
    };
    cancelAnimationFrame(this.playing);
    this.playing = requestAnimationFrame(tick);
  }

  /** @param {PlayedRound} round @param {number} seconds */
  advance({ steps, began }, seconds) {
    const { pair } = this.data;
    // A lone walker begins slowly enough to be followed, and then speeds up.
    const speed =
      pair === null ? STEPS_A_SECOND + (began + this.t) / 2.5 : Math.max(STEPS_A_SECOND, steps / SECONDS.walk);
    this.t = this.t < steps ? Math.min(this.t + seconds * speed, steps) : this.t + seconds / SECONDS.merge;
    if (this.t < steps + (pair === null ? 0 : 1 + SECONDS.rest / SECONDS.merge)) return;
    if (this.goTo(this.number + 1, 0)) return this.number >= this.last.number ? this.tell() : undefined;
    this.t = steps + 1;
    this.pause();
    this.tell();
  }

  pause() {
    cancelAnimationFrame(this.playing);
    this.playing = 0;
  }

  arrange() {
    const { $, data, mdp, pair } = this;
    const isWide = this.root.classList.toggle("wide", mdp.size[0] > 2 * mdp.size[1]);
    $(".world").hidden = isWide && !this.channel && pair !== null;
    $(".merges").hidden = $(".merge").hidden = $(".when label").hidden = pair === null;
    if (pair === null) return;
    const state = Math.floor(pair / mdp.A);
    const acting = mdp.states.flatMap((name, each) =>
      mdp.pairsOf(each).length ? [new Option(name, String(each), false, each === state)] : [],
    );
    $("[name=state]").replaceChildren(...acting);
    $("[name=action]").replaceChildren(
      ...mdp.pairsOf(state).map((each) => new Option(mdp.actions[each % mdp.A], String(each), false, each === pair)),
    );
    $(".pair").textContent = `${$(".world").hidden ? "" : "◇ "}One guess: ${mdp.pairName(pair)}`;
    $(".hint").textContent =
      `Each disc is an agent's guess, as large as its vote. The right answer is ${readable(data.truth ?? 0, 4)}.`;
    const rows = data.methods.map(({ label, colour }) => {
      const name = Object.assign(make("b", {}, label), { style: `color: ${legible(colour)}` });
      const picture = makeSvg("svg", { role: "img", "aria-label": `The merge of ${label}` });
      const table = make("canvas", {
        role: "img",
        ariaLabel: `The table of ${label}`,
        hidden: !this.channel || isWide,
      });
      return make(
        "div",
        { className: "method" },
        make("div", {}, make("header", {}, name, make("span")), picture),
        table,
      );
    });
    $(".rows").replaceChildren(...rows);
  }

  draw() {
    const { $, data, round, mdp, root } = this;
    $(".play").ariaLabel = this.playing ? "Pause" : "Play";
    if (!round || !root.clientWidth) return;
    const theme = themeOf(root);
    const [t, merging] = [Math.min(this.t, round.steps), Math.min(Math.max(this.t - round.steps, 0), 1)];
    const colours = ramp(data.ramp, theme);
    /** @param {number} value */
    const valueColour = (value) => colours((value - data.range[0]) / (data.range[1] - data.range[0] || 1));
    const max = data.pair === null ? this.last.began + this.last.steps : round.steps + 1;
    Object.assign($(".time"), { max, value: Math.min(this.origin + Math.floor(t + merging), max) });
    if (document.activeElement !== $(".round")) Object.assign($(".round"), { value: this.number, max: data.lastRound });
    const moment = merging === 1 ? "merged" : `step ${readable(Math.floor(t), 9)} of ${readable(round.steps, 9)}`;
    $("output").textContent =
      data.pair === null
        ? `Step ${readable(round.began + Math.floor(t), 9)}`
        : ` of ${readable(data.lastRound, 9)}, ${moment}`;

    const isAlone = Boolean(round.written);
    $(".world h2").textContent = !round.pairs
      ? "No agent walks"
      : isAlone
        ? "The agent and its table"
        : "Where they have been in this round";
    const few =
      data.agents.length < data.everyone
        ? ` ${data.agents.length} of ${readable(data.everyone, 9)} agents are drawn.`
        : "";
    const key = isAlone
      ? ["Its guess for each move: ", colourBar(colours, readable(data.range[0], 2), readable(data.range[1], 2))]
      : [`${this.channel ? "The first of the runs on Explore." : ""}${few}`];
    $(".world figcaption").replaceChildren(...key);
    const frame = mdp.fit(
      $(".world").clientWidth,
      root.classList.contains("wide") ? 120 : root.closest(".fedq-lesson") ? 280 : 440,
    );
    const walk = { data, round, t, valueColour, pair: this.pair, merging };
    if (!$(".world").hidden) drawWalkers(mdp.on(this.canvas, frame, theme), walk);
    if (data.pair !== null) this.drawMerges(round, data.pair, { t, merging, steps: round.steps }, theme, valueColour);
  }

  /**
   * @param {PlayedRound} round @param {number} pair @param {Moment} moment @param {Theme} theme
   * @param {(value: number) => Colour} valueColour
   */
  drawMerges(round, pair, moment, theme, valueColour) {
    const { $, data, mdp } = this;
    /** @type {HTMLElement[]} */
    const sums = [];
    const spans = spansOf(round.methods.flatMap(({ balance }) => balance ?? []));
    [...$(".rows").children].forEach((row, i) => {
      const [{ balance, before, merged, error }, { label, colour }] = [round.methods[i], data.methods[i]];
      if (!balance || !merged) return;
      const $row = finder(row);
      const isDone = moment.merging === 1;
      if (this.channel) {
        const [table, picture] = [
          isDone ? merged : before,
          mdp.on($row("canvas", HTMLCanvasElement), mdp.fit(TABLE_SIDE, TABLE_SIDE, false), theme),
        ];
        picture.fillPairs(
          (pair) => valueColour(table[pair]),
          (pair) => table[pair],
        );
        picture.mark(pair, 4, 4);
      }
      const notes = [
        balance.absent && `${readable(balance.absent, 9)} absent`,
        this.channel && `largest error now ${readable(error, 4)}`,
      ];
      $row("header span").textContent = isDone ? notes.filter(Boolean).join(" · ") : "";
      drawBalance($row("svg", SVGSVGElement), balance, moment, { colour, data, theme, span: spans[i] });
      const latest = balance.updates.findLast(([step]) => step <= moment.t)?.[1];
      const lines = [
        ...(latest ? [latest] : []),
        ...(isDone ? [`Merge: ${balance.sum}`] : []),
        ...(isDone && balance.step !== null ? [`Effective step: ${readable(balance.step)}`] : []),
      ];
      sums.push(
        make(
          "p",
          {},
          make("b", {}, label),
          ...(lines.length ? lines : ["No update yet."]).flatMap((line) => [make("br"), line]),
        ),
      );
    });
    const rules =
      "An update is (1 − η) × old guess + η × (reward + γ × best guess ahead). A merge adds up weight × guess.";
    if ($("details", HTMLDetailsElement).open) $(".sums").replaceChildren(make("p", {}, rules), ...sums);
  }
}
