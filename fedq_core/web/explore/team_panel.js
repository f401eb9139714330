// Who goes where: one large map of the team, beside a heatmap of each agent.

import { agentColour, blank, colourBar, css, grey, inkOn, ramp, swatch } from "../lib/colour.js";
import { buttonOf, make, press } from "../lib/dom.js";
import { readable } from "../lib/numbers.js";
import { store } from "../lib/store.js";
import { drawOwners } from "./owners.js";
import { drawShares, formulaOf, shareScale, tint } from "./share_maps.js";

const ABOVE_AND_BELOW = 145; // pixels of headings, caption and verdict around the large map

export class TeamPanel {
  /** @type {string | number} */
  shows = "who"; // or "mean", "imbalance", or an agent's number
  /** @type {Frame | undefined} */ frame;
  drawn = "";
  captioned = "";
  numbered = "";

  /** @param {import("./run_view.js").default} runView Holds the data, and passes on what is pointed at. */
  constructor(runView) {
    this.runView = runView;
    this.canvas = runView.$(".large canvas", HTMLCanvasElement);
    this.canvas.onpointermove = (event) =>
      runView.point(this.canvas.picture?.pairAt(event), event, (pair) => this.sharesAt(pair));
    this.canvas.onpointerleave = () => runView.point();
    this.canvas.onclick = (event) => {
      const [pair, { mean, drawn, owner }] = [this.canvas.picture?.pairAt(event) ?? -1, this.team];
      if (this.shows === "who" && mean[pair] > 0 && drawn.includes(owner[pair])) this.choose(owner[pair], event);
    };
    runView.$(".large .tabs").onclick = (event) => {
      const map = buttonOf(event)?.value;
      if (!map) return;
      this.show(map);
      runView.remember("team_map", map);
    };
    const agents = runView.$(".agents");
    /** @param {Event} event */
    const agentOf = (event) => (buttonOf(event) ? Number(buttonOf(event)?.value) : undefined);
    agents.onpointerover = (event) => runView.light(agentOf(event));
    agents.addEventListener(
      "focusin",
      (event) => buttonOf(event)?.matches(":focus-visible") && runView.light(agentOf(event)),
    );
    agents.onpointerleave = () => runView.light();
    agents.addEventListener("focusout", () => runView.light());
    agents.onclick = (event) => this.choose(agentOf(event), event);
  }

  /** The team of the whole run; or under greed, that of the playhead's period, unless it is at the end. */
  get team() {
    const { data, frame, lastFrame, tables } = this.runView;
    const step = data.timeline.steps[frame];
    const periods = frame < lastFrame && !data.team.first ? tables.history?.periods : undefined;
    return periods?.find(({ until }) => step <= until) ?? data.team;
  }

  /** Redraws if the playhead has come to another period. */
  followPlayhead() {
    if (this.drawn.startsWith(`${this.team.key},`)) return;
    this.receive();
    if (this.runView.$(".small").clientWidth) this.draw();
  }

  receive() {
    const { team } = this;
    if (typeof this.shows === "number" && !team.drawn.includes(this.shows)) this.shows = "who";
    this.runView.$(".team h2").textContent = team.headline;
    const state = JSON.stringify([team.numbers, team.mostUneven, team.rarest, store.ceiling]);
    if (state === this.numbered) return;
    this.numbered = state;
    const numbers = team.numbers.map(({ symbol, value, was, name, scale, key, help }) => {
      const mark = { "C het": team.mostUneven !== null && "◇ ", "μ avg": team.rarest !== null && "○ " }[symbol] || "";
      const lines = [was ? make("em", {}, `${mark}was ${was}`) : make("span", {}, mark + name)];
      const late = key && store.ceiling?.key === key ? store.ceiling.scale : "";
      if (scale || key) lines.push(make("span", { className: "scale" }, scale || late || "\xa0"));
      return make("div", { title: help }, formulaOf(symbol, value), ...lines);
    });
    this.runView.$(".numbers").replaceChildren(...numbers);
  }

  /** @param {number | undefined} agent @param {MouseEvent} event */
  choose(agent, { shiftKey, ctrlKey, metaKey }) {
    if (agent === undefined) return;
    if (this.runView.select) this.runView.select(agent, shiftKey || ctrlKey || metaKey);
    else this.show(agent === this.shows ? "who" : agent);
  }

  /** @param {string | number} map */
  show(map) {
    this.shows = map;
    this.drawLarge();
  }

  /**
   * An agent's share of each pair, if it is among those that were sent.
   * @param {number} [agent] @returns {Values | undefined}
   */
  sharesOf(agent) {
    const [index, pairs] = [this.team.drawn.indexOf(agent ?? -1), this.runView.mdp.live.length];
    return index < 0 ? undefined : this.team.shares.subarray(index * pairs, (index + 1) * pairs);
  }

  /** The height that a wide MDP leaves over goes to the agents' maps. */
  shareOutHeight() {
    const { mdp, root, $ } = this.runView;
    const grid = /** @type {HTMLElement} */ (root.closest(".bench") ?? root);
    const [width, aspect] = [$(".small").clientWidth, mdp.size[0] / mdp.size[1]];
    const taken = mdp.fit(width, Infinity).height + ABOVE_AND_BELOW;
    const spare = Math.min(Math.max(1 - taken / grid.clientHeight, 0.235), 0.55);
    grid.style.cssText = `--spare-strip: ${(100 * spare).toFixed(1)}%; --aspect: ${aspect}`;
  }

  draw() {
    const { runView, team } = this;
    const { mdp, theme, $ } = runView;
    this.shareOutHeight();
    const [large, small] = [".large", ".small"].map((figure) => ({
      width: $(figure).clientWidth,
      height: $(figure).clientHeight - $(`${figure} figcaption`).offsetHeight,
    }));
    this.frame = large.width ? mdp.fit(large.width, large.height) : undefined;
    $(".large .frame").style.height = `${this.frame?.height}px`;
    const state = [team.key, theme.ink, small.width, small.height].join();
    if (state === this.drawn) return this.drawLarge();
    this.drawn = state;

    const { scale, overlay, height } = drawShares($(".heat"), mdp, team, small.width, small.height - 3, theme);
    $(".small .frame").style.height = `${height + 3}px`;
    const focused = $(".agents").querySelector(":focus")?.getAttribute("value");
    $(".agents").replaceChildren(...overlay);
    overlay.find((each) => focused && each.getAttribute("value") === focused)?.focus();
    $(".small .key").replaceChildren(
      ...this.shareKey(scale, (level) => tint(theme.dark ? [200, 204, 212] : [70, 76, 88], level, theme)),
    );
    this.pager();
    this.drawLarge();
  }

  /** @param {ReturnType<typeof shareScale>} scale @param {(share: number) => Colour} colourAt */
  shareKey({ low, high, clipped }, colourAt) {
    const never = swatch(css(blank(this.runView.theme)), "never");
    return [never, colourBar(colourAt, (clipped ? "≤" : "") + readable(low, 1), readable(high, 1))];
  }

  pager() {
    const { drawn, everyone, kinds, first: from, page } = this.team;
    /** @param {string} text @param {string} label @param {number} first */
    const turn = (text, label, first) =>
      make(
        "button",
        {
          ariaLabel: label,
          disabled: !this.runView.channel || first < 0 || first >= kinds,
          onclick: () => this.runView.channel?.send({ view: "skip", value: first }),
        },
        text,
      );
    const paged = [
      turn("‹", "Earlier agents", from - page),
      `μ of agents ${drawn[0]}–${drawn.at(-1)} of ${readable(everyone, 9)}`,
      turn("›", "Later agents", from + page),
    ];
    const whole =
      kinds < everyone
        ? `μ: ${readable(everyone, 9)} agents, of ${kinds} kind${kinds > 1 ? "s" : ""}`
        : `${everyone > 1 ? "Each agent's" : "Its"} share of steps, μ`;
    this.runView.$(".small .says").replaceChildren(...(drawn.length < kinds ? paged : [whole]));
  }

  drawLarge() {
    this.markAgents();
    if (!this.frame) return;
    const { runView, team, shows: view } = this;
    const { mdp, theme, lit, $ } = runView;
    const picture = mdp.on(this.canvas, this.frame, theme);
    const agent = typeof view === "number" ? view : team.everyone === 1 && view === "who" ? 0 : undefined;
    const noun = picture.showsPairs ? "move" : "state";
    /** @type {(values: Values, colourOf: (pair: number) => Colour) => (pair: number) => Colour} */
    const visited = (values, colourOf) => (pair) => (values[pair] > 0 ? colourOf(pair) : blank(theme));
    const colours = ramp(runView.data.ramps.share, theme);
    let says;
    if (agent !== undefined) {
      const shares = this.sharesOf(agent) ?? team.mean;
      const scale = shareScale(shares);
      /** @param {number} level */
      const colourAt = (level) => tint(agentColour(team.colours, agent), level, theme);
      picture.fillPairs(
        visited(shares, (pair) => colourAt(scale.level(shares[pair]))),
        (pair) => shares[pair],
      );
      says = [team.everyone > 1 ? make("b", {}, `Agent ${agent}`) : `Its visits to each ${noun}`];
    } else if (view === "mean") {
      const scale = shareScale(team.mean);
      picture.fillPairs(
        visited(team.mean, (pair) => colours(scale.level(team.mean[pair]))),
        (pair) => -team.mean[pair],
      );
      says = this.shareKey(scale, colours);
    } else if (view === "imbalance") {
      const most = Math.max(2, team.size);
      picture.fillPairs(
        visited(team.mean, (pair) => colours((team.imbalance[pair] - 1) / (most - 1))),
        (pair) => team.imbalance[pair] || 0,
      );
      says = ["busiest ÷ mean", colourBar(colours, "1", readable(most, 9))];
    } else {
      drawOwners(picture, team, lit, this.sharesOf(lit));
      says =
        team.unevenness < 1.05
          ? [swatch(css(grey(theme)), "All agents visit alike")]
          : [team.byState ? mdp.caption || "Who visits each state most" : `Who visits each ${noun} most`];
    }
    picture.names(undefined, team.byState && view === "who" && team.unevenness >= 1.05);
    const isMarked = agent === undefined && $(".numbers").clientWidth > 0; // they explain the marks
    if (isMarked && team.rarest !== null) picture.mark(team.rarest);
    if (isMarked && team.mostUneven !== null) picture.mark(team.mostUneven, 4, 6);
    if (runView.pointed !== undefined) picture.mark(runView.pointed, 24, 2.5);
    const caption = $(".large .says");
    const state = [team.key, view, theme.ink, noun].join();
    if (this.captioned !== state) caption.replaceChildren(...says);
    this.captioned = state;
    this.canvas.ariaLabel = caption.textContent;
    press($(".large .tabs"), String(view));
  }

  markAgents() {
    const { lit, selected, $ } = this.runView;
    for (const button of $(".agents").querySelectorAll("button")) {
      const agent = Number(button.value);
      button.ariaPressed = String(agent === this.shows || selected.includes(agent));
      button.classList.toggle("dim", lit !== undefined && agent !== lit && !selected.length);
    }
  }

  /** Every agent's share of a pair, the busiest first. @param {number} pair */
  sharesAt(pair) {
    const { team } = this;
    const pairs = this.runView.mdp.live.length;
    const rows = [];
    for (let at = pair; at < team.busiest.length && team.busiestShares[at] > 0; at += pairs) {
      const colour = agentColour(team.colours, team.busiest[at]);
      const [badge, bar] = [make("b", {}, String(team.busiest[at])), make("i")];
      Object.assign(badge.style, { background: css(colour), color: inkOn(colour) });
      Object.assign(bar.style, {
        background: css(colour),
        width: `${(70 * team.busiestShares[at]) / team.busiestShares[pair]}px`,
      });
      rows.push(make("div", { className: "share" }, badge, bar, readable(team.busiestShares[at])));
    }
    const [rarer, never] = [team.visitors[pair] - rows.length, team.size - team.visitors[pair]];
    const rest = [
      rarer && `${readable(rarer, 9)} more, no more often`,
      never && `${never === team.size ? "never visited" : `${readable(never, 9)} never`}`,
    ];
    return [...rows, make("div", {}, rest.filter(Boolean).join("; "))];
  }
}
