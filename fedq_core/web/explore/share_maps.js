// A heatmap of each agent's μ, in its own colour: small maps side by side, or a row for each agent.
import { agentColour, blank, css, mixed, unit } from "../lib/colour.js";
import { make } from "../lib/dom.js";

const DECADES = 3; // rarer visits all look the same, but never like none
const LEAST_TINT = 0.15;

/** From shares to [0, 1], on a logarithmic scale that fits these values. @param {Iterable<number | null>} values */
export function shareScale(values) {
  let [low, high] = [Infinity, 1e-30];
  for (const value of values) if (value && value > 0) [low, high] = [Math.min(low, value), Math.max(high, value)];
  const clipped = low < high / 10 ** DECADES;
  low = Math.min(Math.max(low, high / 10 ** DECADES), high / 10);
  return {
    low,
    high,
    clipped,
    level: (/** @type {number} */ value) => unit(Math.log(value / low) / Math.log(high / low)),
  };
}

/** @param {Colour} colour @param {number} level @param {Theme} theme */
export const tint = (colour, level, theme) => mixed(blank(theme), colour, LEAST_TINT + (1 - LEAST_TINT) * level);

/**
 * The tags of a faulty or a slow agent. One that is often absent has a broken outline instead.
 * @param {Traits} traits
 */
export const tags = (traits) =>
  ["faulty", "slow"]
    .filter((name) => name in traits)
    .slice(0, 1)
    .map((name) => make("em", { className: `trait ${name}` }, name));

/** For each cell of one agent's map, the pairs that it sums. @param {MdpLayout} mdp */
function raster(mdp) {
  if (mdp.kind === "graph" || mdp.kind === "matrix")
    return [mdp.states.flatMap((_, state) => mdp.pairsOf(state).map((pair) => [pair]))];
  const cells = Array.from({ length: mdp.size[1] }, () =>
    Array.from({ length: mdp.size[0] }, () => /** @type {number[]} */ ([])),
  );
  for (let state = 0; state < mdp.S; state++)
    cells[mdp.at[2 * state + 1] | 0][mdp.at[2 * state] | 0] = mdp.pairsOf(state);
  return cells;
}

/** @param {MdpLayout} mdp @param {number} count @param {number} width @param {number} height */
function lattice(mdp, count, width, height) {
  if (mdp.kind === "graph" || mdp.kind === "matrix") {
    const top = mdp.S <= 12 ? 13 : 0;
    const step = Math.min((height - top) / count, 44);
    const left = 46;
    return { columns: 1, left, top, gap: step >= 6 ? 1 : 0, across: width - left, down: step - Number(step >= 6) };
  }
  const gap = count > 16 ? 3 : 5;
  const options = Array.from({ length: count }, (_, i) => {
    const [columns, rows] = [i + 1, Math.ceil(count / (i + 1))];
    const scale = Math.min((width - gap * i) / columns / mdp.size[0], (height - gap * (rows - 1)) / rows / mdp.size[1]);
    return {
      columns,
      left: 0,
      top: 0,
      gap,
      spare: columns * rows - count,
      across: scale * mdp.size[0],
      down: scale * mdp.size[1],
    };
  });
  return options.reduce((best, each) =>
    each.across - each.spare / 100 > best.across - best.spare / 100 - 1e-6 ? each : best,
  );
}

/**
 * Draws into `heat`, and returns the scale, the height taken and a button to lay over each agent's map.
 * @param {HTMLElement} heat @param {MdpLayout} mdp @param {TeamData} team @param {number} width @param {number} height
 * @param {Theme} theme
 */
export function drawShares(heat, mdp, team, width, height, theme) {
  const [cells, count] = [raster(mdp), team.drawn.length];
  const [rows, columns, inRows] = [cells.length, cells[0].length, mdp.kind === "graph" || mdp.kind === "matrix"];
  const maps = team.drawn.map((_, i) => {
    const shares = team.shares.subarray(i * mdp.live.length);
    return cells.map((row) =>
      row.map((pairs) => (pairs.length ? pairs.reduce((sum, pair) => sum + shares[pair], 0) : null)),
    );
  });
  const scale = shareScale(maps.flat(2));
  const place = lattice(mdp, count, width, height);
  const [wide, tall] = [place.columns, Math.ceil(count / place.columns)];

  // One trace is much quicker than one for each agent: agent i has the colours from i to i + 1.
  const empty = () => Array.from({ length: tall * (rows + 1) - 1 }, () => Array(wide * (columns + 1) - 1).fill(null));
  const [z, customdata] = [empty(), empty()];
  maps.forEach((map, i) => {
    const [top, left] = [Math.floor(i / wide) * (rows + 1), (i % wide) * (columns + 1)];
    map.forEach((row, r) => {
      row.forEach((share, c) => {
        if (share === null || !team.on[i]) return;
        z[top + r][left + c] = i + (share > 0 ? 0.1 + 0.88 * scale.level(share) : 0.03);
        customdata[top + r][left + c] = share;
      });
    });
  });
  const colorscale = team.drawn.flatMap((agent, i) => {
    /** @param {number} level */
    const colour = (level) => css(tint(agentColour(team.colours, agent), level, theme));
    return [
      [0, css(blank(theme))],
      [0.06, css(blank(theme))],
      [0.09, colour(0)],
      [1, colour(1)],
    ].map(([at, c]) => [(i + Number(at)) / count, c]);
  });
  /** @param {number} first @param {number} maps_ @param {number} cells_ @param {number} length */
  const edges = (first, maps_, cells_, length) =>
    Array.from(
      { length: maps_ * (cells_ + 1) },
      (_, i) =>
        first +
        Math.floor(i / (cells_ + 1)) * (length + Math.max(place.gap, 1e-3)) +
        ((i % (cells_ + 1)) * length) / cells_,
    );
  const [x, y] = [edges(place.left, wide, columns, place.across), edges(place.top, tall, rows, place.down)];
  const size = { width: Math.max(10, Math.round(x[x.length - 1])), height: Math.max(10, Math.round(y[y.length - 1])) };
  const xgap = Number(place.across / columns >= 8);
  const style = { zmin: 0, zmax: count, showscale: false, xgap, ygap: inRows ? 0 : xgap };
  Plotly.react(heat, {
    data: [{ type: "heatmap", x, y, z, customdata, colorscale, ...style }],
    layout: {
      ...size,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      xaxis: { visible: false, range: [0, size.width] },
      yaxis: { visible: false, range: [size.height, 0] },
    },
    config: { staticPlot: true },
  });

  /**
   * @param {HTMLElement} element @param {number} left @param {number} top @param {number} across @param {number} down
   */
  const at = (element, left, top, across, down) => {
    Object.assign(element.style, { left: `${left}px`, top: `${top}px`, width: `${across}px`, height: `${down}px` });
    return element;
  };
  const stride = inRows ? ([1, 2, 5].find((n) => n * (place.down + 1) >= 11) ?? 10) : 1;
  /** @type {HTMLElement[]} */
  const overlay = team.drawn.map((agent, i) => {
    const corner = inRows ? "row" : emptiestCorner(maps[i]);
    const text = team.on[i] ? (inRows ? `agent ${agent}` : String(agent)) : `${agent}${inRows ? " " : "\n"}off`;
    const label = make("span", { className: corner }, i % stride && team.on[i] ? "" : text);
    if (inRows) label.style.color = css(agentColour(team.colours, agent));
    const button = make(
      "button",
      { value: agent, ariaLabel: `Agent ${agent}${team.on[i] ? "" : ", off"}`, className: team.on[i] ? "" : "off" },
      label,
    );
    if (team.on[i]) button.append(...tags(team.traits[i]));
    button.classList.toggle("absent", "absent" in team.traits[i]);
    button.title = Object.values(team.traits[i]).join("; ");
    if (!inRows) button.style.outlineColor = css(agentColour(team.colours, agent));
    const left = x[(i % wide) * (columns + 1)] - place.left;
    return at(button, left, y[Math.floor(i / wide) * (rows + 1)], place.across + place.left, place.down);
  });
  for (let state = 0, column = 0; place.top && state < mdp.S; state++) {
    const word = mdp.kind === "graph" ? "s" : place.across / mdp.S > 36 ? "state " : "";
    const name = mdp.states[state].replace(/^\d+$/, `${word}$&`);
    const moves = mdp.pairsOf(state).length;
    if (moves) overlay.push(at(make("small", {}, name), x[column], 0, x[column + moves] - x[column], size.height));
    column += moves;
  }
  return { scale, overlay, height: size.height };
}

/** @param {(number | null)[][]} map */
function emptiestCorner(map) {
  /** @param {boolean} low @param {boolean} right */
  const weight = (low, right) =>
    map
      .filter((_, r) => r < map.length / 2 !== low)
      .flatMap((row) => row.filter((_, c) => c < row.length / 2 !== right))
      .reduce((/** @type {number} */ sum, share) => sum + (share ?? 0), 0);
  /** @type {[string, boolean, boolean][]} */
  const corners = [
    ["", false, false],
    ["right", false, true],
    ["low", true, false],
    ["low right", true, true],
  ];
  return corners.find(([, low, right]) => weight(low, right) < 0.3)?.[0] ?? "";
}

/** A number of the coverage, such as C het = 9, with its subscript. @param {string} symbol @param {string} value */
export function formulaOf(symbol, value) {
  const [letter, subscript] = symbol.split(" ");
  return make("b", {}, make("i", {}, letter), make("sub", {}, subscript), " = ", make("output", {}, value));
}
