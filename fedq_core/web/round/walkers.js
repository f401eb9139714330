// The agents as they walk, over the pairs that they have tried in this round.
import { agentColour, blank, css, inkOn, mixed } from "../lib/colour.js";

/** @typedef {{data: RoundData, round: PlayedRound, t: number, merging: number, pair: number | null, valueColour: (value: number) => Colour}} Walk */

const FAULTY = "#c62640";

/**
 * Each agent's colour on the pairs that it has tried, or where one walks alone, its table.
 * @param {MdpCanvas} picture @param {Walk} walk
 */
function drawTrail(picture, { data, round, t, valueColour }) {
  const { mdp, theme } = picture;
  const count = data.agents.length;
  const [pairs, steps] = [round.pairs ?? [], round.pairs ? Math.floor(t) * count : 0];
  if (round.written) {
    const table = round.methods[0].before.slice();
    for (let at = 0; at < steps; at++) if (pairs[at] >= 0) table[pairs[at]] = round.written[at];
    return picture.fillPairs(
      (pair) => valueColour(table[pair]),
      (pair) => table[pair],
    );
  }
  const [visits, last] = [new Uint16Array(mdp.live.length), new Uint8Array(mdp.live.length)];
  for (let at = 0; at < steps; at++) {
    if (pairs[at] < 0) continue;
    visits[pairs[at]]++;
    last[pairs[at]] = at % count;
  }
  /** @param {number} pair */
  const colourOf = (pair) => agentColour(data.colours, data.agents[last[pair]]);
  picture.fillPairs(
    (pair) => (visits[pair] ? mixed(blank(theme), colourOf(pair), 0.7 - 0.5 * 0.85 ** visits[pair]) : blank(theme)),
    (pair) => visits[pair],
  );
}

/**
 * Where agent k is. A slow one waits where its last move ended, or where its next begins.
 * @param {MdpCanvas} picture @param {Walk} walk @param {number} k
 */
function placeOf(picture, { data, round, t }, k) {
  const { mdp } = picture;
  const { pairs, next } = round;
  if (!pairs || !next) return undefined;
  /** @param {number} step */
  const move = (step) => step * data.agents.length + k;
  const now = Math.min(Math.floor(t), round.steps - 1);
  const steps = Array.from({ length: round.steps }, (_, step) => step).filter((step) => pairs[move(step)] >= 0);
  const step = steps.findLast((each) => each <= now) ?? steps[0];
  if (step === undefined) return undefined;
  const pair = pairs[move(step)];
  if (mdp.kind === "matrix") return picture.pairCentre(pair);
  const [from, to] = [Math.floor(pair / mdp.A), next[move(step)]].map((state) => picture.stateCentre(state));
  const share = Math.min(Math.max(t - step, 0), 1);
  return from.map((coordinate, axis) => coordinate + (to[axis] - coordinate) * share);
}

/** @param {MdpCanvas} picture @param {Walk} scene */
export function drawWalkers(picture, scene) {
  const { data, round, pair, merging } = scene;
  const { mdp, theme } = picture;
  drawTrail(picture, scene);
  const count = data.agents.length;
  if (count > 1) picture.names();
  const radius = Math.min(Math.max(picture.scale / (count > 1 ? 5 : 4), 6), 12);
  data.agents.forEach((agent, k) => {
    const place = placeOf(picture, scene, k);
    if (!place) return;
    // Agents in one state stand in a ring, so that none hides another.
    const aside = count === 1 || mdp.kind === "matrix" ? 0 : picture.scale * (mdp.kind === "graph" ? 0.55 : 0.22);
    const [x, y] = [
      place[0] + aside * Math.sin((2 * Math.PI * k) / count),
      place[1] - aside * Math.cos((2 * Math.PI * k) / count),
    ];
    const colour = agentColour(data.colours, agent);
    if ("faulty" in data.traits[k]) picture.disc(x, y, radius + 4, FAULTY);
    picture.disc(x, y, radius + 1.5, theme.paper);
    picture.disc(x, y, radius, css(colour));
    const isAbsent = merging > 0 && round.arrived[k] === false;
    if (isAbsent) picture.disc(x, y, radius - 1.5, theme.paper);
    const [size, ink] = [radius * (agent > 9 ? 1.15 : 1.4), isAbsent ? theme.ink : inkOn(colour)];
    if (count > 1) picture.text(String(agent), x, y + 0.5, size, ink, Infinity, 700);
  });
  if (count === 1) picture.names(); // over its disc, which has no number
  if (pair !== null) picture.mark(pair, 4, 7);
}
