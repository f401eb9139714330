// Each method's table at the playhead: values with greedy moves, or the signed error.

import { blank, colourBar, legible, mixed, ramp, swatch } from "../lib/colour.js";
import { buttonOf, make, press } from "../lib/dom.js";
import { readable } from "../lib/numbers.js";
import { store } from "../lib/store.js";
import { drawValues } from "../mdp_view/values.js";

const NAME_WIDTH = 7.6; // in ems
const WRONG = "#FF2D55";

export class TablesPanel {
  shows = "values"; // or "error"
  figures = "";
  frame = /** @type {Frame} */ ({});
  /** @type {Record<"value" | "error", (value: number) => Colour> | undefined} */ colours;

  /** @param {import("./run_view.js").default} runView */
  constructor(runView) {
    this.runView = runView;
    runView.$(".tables .tabs").onclick = (event) => {
      this.shows = buttonOf(event)?.value ?? this.shows;
      this.arrange();
      runView.remember("tables", this.shows);
    };
    runView.$(".inside").onclick = () => runView.channel?.send({ round: this.timeline.rounds[runView.frame] });
  }

  get timeline() {
    return this.runView.data.timeline;
  }

  /** All the frames, once those of this run have come. @returns {TableHistory | undefined} */
  get history() {
    const history = this.runView.data.history ?? store.history;
    return history?.key === this.timeline.key ? history : undefined;
  }

  /** Each method's table at the playhead. */
  get tables() {
    const { frame, mdp } = this.runView;
    return (this.history?.tables ?? []).map((all) =>
      all.subarray(frame * mdp.live.length, (frame + 1) * mdp.live.length),
    );
  }

  arrange() {
    const { runView, timeline } = this;
    const { mdp, $ } = runView;
    const box = $(".tables .pictures");
    if (!box.clientWidth) return;
    const shown =
      this.shows === "error" ? timeline.methods : [...timeline.methods, { label: timeline.answer, colour: "inherit" }];
    const gap = mdp.kind === "graph" ? 22 : 12;
    const identity = JSON.stringify(shown);
    if (this.figures !== identity) box.replaceChildren(...shown.map((each) => this.figure(each)));
    this.figures = identity;
    this.frame = mdp.arrange(
      shown.length,
      box.clientWidth,
      box.clientHeight,
      gap,
      $(".tables figcaption").offsetHeight,
    );
    // Wide pictures lie one above another, with their names beside them.
    const beside = {
      columns: 1,
      ...mdp.fit(
        box.clientWidth - NAME_WIDTH * parseFloat(getComputedStyle(box).fontSize),
        box.clientHeight / shown.length - 4,
      ),
    };
    if (box.classList.toggle("beside", beside.scale > this.frame.scale)) this.frame = beside;
    Object.assign(box.style, {
      gridTemplateColumns: `repeat(${this.frame.columns}, ${this.frame.width}px)`,
      columnGap: `${gap}px`,
    });
    press($(".tables .tabs"), this.shows);
    box.classList.toggle("waiting", !this.history);
    if (this.history) this.fitScale();
    this.draw(true);
  }

  /** @param {{label: string, colour: string}} method */
  figure({ label, colour }) {
    const canvas = make("canvas", { role: "img", ariaLabel: `The table of ${label}` });
    canvas.onpointermove = (event) =>
      this.runView.point(canvas.picture?.pairAt(event), event, (pair) => this.valuesAt(pair));
    canvas.onpointerleave = () => this.runView.point();
    const caption = make("figcaption", {}, label);
    caption.style.color = colour === "inherit" ? colour : legible(colour);
    return make("figure", {}, canvas, caption);
  }

  /** One scale for all frames, so that a change of colour is a change of value. */
  fitScale() {
    const { timeline, runView } = this;
    const { mdp, theme, data, $ } = runView;
    const pairs = mdp.live.length;
    let [low, high, reach] = [Infinity, -Infinity, 0];
    for (const tables of [timeline.optimum, ...(this.history?.tables ?? [])]) {
      for (let first = 0; first < tables.length; first += mdp.A) {
        let best = -Infinity;
        for (let at = first; at < first + mdp.A; at++) {
          if (!mdp.live[at % pairs]) continue;
          best = Math.max(best, tables[at]);
          reach = Math.max(reach, Math.abs(tables[at] - timeline.optimum[at % pairs]));
          if (mdp.kind === "matrix") low = Math.min(low, tables[at]);
        }
        if (best > -Infinity) [low, high] = [Math.min(low, best), Math.max(high, best)];
      }
    }
    const [values, signed] = [ramp(data.ramps.value, theme), ramp(data.ramps.signed, theme)];
    this.colours = {
      value: (value) => values((value - low) / (high - low || 1)),
      // A cube root, so that a small overshoot shows beside the large errors of the first steps.
      error: (error) => signed(0.5 + Math.cbrt(error / (reach || 1)) / 2),
    };
    this.marksWrong = this.shows === "values" && (data.view.measure === "policy_loss" || data.view.tables === "policy");
    const key =
      this.shows === "error"
        ? [colourBar(signed, `too low ${readable(-reach, 2)}`, `+${readable(reach, 2)} too high`)]
        : [
            colourBar(values, readable(low, 2), readable(high, 2)),
            ...(this.marksWrong ? [swatch(WRONG, "not optimal")] : []),
          ];
    $(".tables .key").replaceChildren(...key);
    $(".tables .key").title = this.shows === "error" ? "The scale is stretched near 0." : "";
  }

  /** With `all`, the answer too, which does not change with the frame. */
  draw(all = false) {
    const { runView, timeline } = this;
    const { $, frame } = runView;
    const step = timeline.steps[frame];
    $(".tables h2").textContent =
      `${timeline.served ? "What the server knows" : "What is known"} after ${readable(step, 15)} step${step === 1 ? "" : "s"}`;
    $(".inside").textContent = `Inside round ${readable(timeline.rounds[frame], 15)} →`;
    $(".tables .run").textContent = timeline.runs > 1 ? `run 1 of ${readable(timeline.runs, 15)}` : "";
    if (!this.history || !$(".tables").clientWidth) return;
    const canvases = $(".tables").querySelectorAll("canvas");
    for (const [i, table] of this.tables.entries()) this.drawTable(canvases[i], table);
    if (all && this.shows !== "error") this.drawTable(canvases[timeline.methods.length], timeline.optimum);
  }

  /** @param {HTMLCanvasElement} canvas @param {Values} q */
  drawTable(canvas, q) {
    const { colours } = this;
    if (!colours || !canvas) return;
    const { mdp, theme, lit, pointed, team } = this.runView;
    const { optimum, optimal } = this.timeline;
    const picture = mdp.on(canvas, this.frame, theme);
    const litShares = team.sharesOf(lit);
    /** @param {Colour} colour @param {number[]} pairs */
    const faded = (colour, pairs) =>
      litShares && !pairs.some((pair) => litShares[pair] > 0) ? mixed(colour, blank(theme), 0.85) : colour;
    if (this.shows === "error") {
      picture.fillPairs(
        (pair) => faded(colours.error(q[pair] - optimum[pair]), [pair]),
        (pair) => Math.abs(q[pair] - optimum[pair]),
      );
      picture.names();
    } else {
      // Where all actions tie, as at the start, nothing has been chosen.
      /** @param {number[]} pairs @param {number} greedy */
      const chosen = (pairs, greedy) => (this.marksWrong || pairs.some((pair) => q[pair] < q[greedy]) ? [greedy] : []);
      /** @param {number} pair */
      const inkOf = (pair) => (this.marksWrong && !optimal[pair] ? WRONG : undefined);
      drawValues(picture, q, (value, pairs) => faded(colours.value(value), pairs), chosen, inkOf);
    }
    if (pointed !== undefined) picture.mark(pointed, 24, 2.5);
  }

  /** @param {number} pair */
  valuesAt(pair) {
    const labels = this.timeline.methods.map(({ label }) => label);
    return [...this.tables, this.timeline.optimum].map((table, i, all) =>
      make(
        "div",
        { className: "value" },
        make("span", {}, i < all.length - 1 ? labels[i] : "Q*"),
        make("span", {}, readable(table[pair], 6)),
      ),
    );
  }
}
