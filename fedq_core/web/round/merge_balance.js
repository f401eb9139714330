// A merge as a centre of mass: a disc for each table's value of one pair, as large as its weight.

import { agentColour, css, grey, inkOn } from "../lib/colour.js";
import { makeSvg } from "../lib/dom.js";
import { readable } from "../lib/numbers.js";

const [HEIGHT, AXIS, FULL_RADIUS, LEAST_RADIUS, EDGE] = [96, 46, 27, 3.5, 34];

/**
 * The values that each line runs between. They share one scale, unless that would squash some merge.
 * @param {Balance[]} balances
 */
export function spansOf(balances) {
  /** @param {number[]} values */
  const spanOf = (values) => [Math.min(...values), Math.max(...values)];
  const own = balances.map(({ before, discs }) =>
    spanOf([before, ...discs.flatMap((disc) => [disc.start, disc.end, disc.sent, ...(disc.values ?? [])])]),
  );
  const shared = spanOf(own.flat());
  return own.every(([low, high]) => high - low >= (shared[1] - shared[0]) / 8) ? own.map(() => shared) : own;
}

/**
 * Where a disc is after `t` of the round's steps, and how often its agent has been there.
 * @param {Disc} disc @param {number} t @param {number} steps
 */
function during(disc, t, steps) {
  const visits = disc.steps.findLastIndex((step) => step <= t) + 1;
  if (disc.steps.length) return [visits ? (disc.values?.[visits - 1] ?? 0) : disc.start, visits];
  return [disc.start + ((disc.end - disc.start) * t) / steps, t >= steps ? disc.visits : 0];
}

/**
 * @param {SVGElement} svg @param {Balance} balance @param {Moment} moment
 * @param {{colour: string, data: RoundData, theme: Theme, span: number[]}} look
 */
export function drawBalance(svg, balance, { t, steps, merging }, { colour, data, theme, span: [low, high] }) {
  const { colours, truth } = data;
  const { before, merged, discs } = balance;
  const width = svg.clientWidth;
  /** @param {number} value */
  const x = (value) => (high > low ? EDGE + ((width - 2 * EDGE) * (value - low)) / (high - low) : width / 2);
  /** @param {number} from @param {number} to */
  const between = (from, to) => from + (to - from) * (merged === null ? 0 : merging);
  /** @type {{centre: number, half: number, y: number}[]} */
  const taken = [];
  /**
   * Labels that would overlap one written before are left out.
   * @param {string} text @param {number} at @param {number} y
   */
  const written = (text, at, y, more = {}) => {
    const half = 3.4 * text.length;
    const centre = Math.min(Math.max(at, half), width - half);
    if (taken.some((other) => other.y === y && Math.abs(other.centre - centre) < other.half + half + 4)) return "";
    taken.push({ centre, half, y });
    return makeSvg("text", { x: centre, y, ...more }, text);
  };

  /** @type {(Node | string)[]} */
  const parts = [makeSvg("line", { class: "axis", x1: 0, x2: width, y1: AXIS, y2: AXIS })];
  if (merged !== null && merging > 0) {
    const at = x(between(before, merged));
    const pivot = makeSvg("polygon", {
      points: `${at},${AXIS + 19} ${at - 9},${AXIS + 34} ${at + 9},${AXIS + 34}`,
      fill: colour,
    });
    parts.push(
      makeSvg("line", { x1: at, x2: at, y1: AXIS, y2: AXIS + 20, color: colour }),
      pivot,
      written(`merged ${readable(merged, 4)}`, at, HEIGHT - 7, { color: colour, "font-weight": 700, class: "merged" }),
    );
  }
  if (merged !== null) parts.push(written(`was ${readable(before, 4)}`, x(before), HEIGHT - 7, { class: "soft" }));
  if (truth !== null && truth >= low && truth <= high)
    parts.push(
      makeSvg("line", { x1: x(truth), x2: x(truth), y1: AXIS - 12, y2: AXIS + 12 }),
      written("right answer", x(truth), HEIGHT - 7),
    );
  for (const end of [low, high]) parts.push(written(readable(end), x(end), HEIGHT - 7, { class: "soft" }));

  const placed = discs.map((disc) => {
    const [value, visits] = during(disc, t, steps);
    return {
      disc,
      visits,
      at: x(between(value, disc.arrived ? disc.sent : value)),
      radius: Math.max(LEAST_RADIUS, FULL_RADIUS * Math.sqrt(between(disc.share, disc.weight))),
    };
  });
  for (const { disc, at, radius } of placed.toSorted((a, b) => b.radius - a.radius)) {
    const fill = disc.agent === null ? grey(theme) : agentColour(colours, disc.agent);
    const isLost = !disc.arrived && merging > 0;
    /** @type {Record<string, string | number>} */
    const paint = isLost
      ? { fill: "none", stroke: css(fill), "stroke-dasharray": "2 2", "stroke-width": 2, r: 8 }
      : { fill: css(fill), stroke: theme.paper, r: radius };
    parts.push(makeSvg("circle", { cx: at, cy: AXIS, ...paint }));
    if (disc.agent !== null && radius > 7 && !isLost)
      parts.push(makeSvg("text", { x: at, y: AXIS, color: inkOn(fill), "font-weight": 700 }, String(disc.agent)));
  }
  for (const { disc, visits, at, radius } of placed.toSorted((a, b) => b.disc.weight - a.disc.weight)) {
    const traits = data.traits[data.agents.indexOf(disc.agent ?? -1)] ?? {};
    const did =
      merging > 0 && !disc.arrived
        ? "absent"
        : merging > 0 && traits.faulty
          ? "faulty"
          : `${readable(visits, 9)} visit${visits === 1 ? "" : "s"}`;
    const who =
      disc.label ||
      `${radius > 7 && disc.arrived ? "" : `agent ${disc.agent}, `}${traits.slow && !traits.faulty ? "slow, " : ""}${did}`;
    const hasVoted = merging === 1 && merged !== null && disc.arrived;
    parts.push(
      written(hasVoted ? `${who}: ${disc.weight < 0.0005 ? 0 : readable(100 * disc.weight, 2)}%` : who, at, 9),
    );
  }
  svg.setAttribute("height", String(HEIGHT));
  svg.replaceChildren(...parts);
}
