// A table as it looks on every page: each state in the colour of its best value, with moves as arrows.
import { blank } from "../lib/colour.js";
import { LEAST_FOR_ACTIONS } from "./mdp_canvas.js";

/**
 * @param {MdpCanvas} picture
 * @param {Values} q
 * @param {(value: number, pairs: number[]) => Colour} colourOf Of a state's pairs, or in a matrix of one.
 * @param {(pairs: number[], greedy: number) => number[]} chosen Those of a state's pairs that get an arrow.
 * @param {(pair: number) => string | undefined} inkOf An arrow's colour, if not the usual one.
 */
export function drawValues(picture, q, colourOf, chosen, inkOf = () => undefined) {
  const { mdp, theme } = picture;
  const [colours, arrows] = /** @type {[Colour[], number[][]]} */ ([[], []]);
  for (let state = 0; state < mdp.S; state++) {
    const pairs = mdp.pairsOf(state);
    if (!pairs.length) {
      if (mdp.kind !== "tiles") picture.fillState(state, blank(theme));
      continue;
    }
    const greedy = pairs.reduce((a, b) => (q[b] > q[a] ? b : a));
    colours[state] = colourOf(q[greedy], pairs);
    if (mdp.kind === "matrix") for (const pair of pairs) picture.fillPair(pair, colourOf(q[pair], [pair]));
    else picture.fillState(state, colours[state]);
    arrows[state] = chosen(pairs, greedy);
  }
  arrows.forEach((tied, state) => {
    for (const pair of tied) picture.choice(pair, colours[state], inkOf(pair), tied);
  });
  picture.names((state) => colours[state], picture.scale >= LEAST_FOR_ACTIONS);
}
