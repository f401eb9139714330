import { make } from "./dom.js";

/** @param {string} hex @returns {Colour} */
export const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
/** @type {(colours: string[], agent: number) => Colour} */
export const agentColour = (colours, agent) => channels(colours[agent % colours.length]);
/** @type {(from: Colour, to: Colour, share: number) => Colour} */
export const mixed = (from, to, share) => from.map((value, i) => value + share * (to[i] - value));
/** @param {Colour} colour */
export const css = ([red, green, blue]) => `rgb(${red | 0},${green | 0},${blue | 0})`;
/** @param {Colour} colour */
export const inkOn = ([red, green, blue]) => (0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "#22252b" : "#ffffff");
/** @param {number} share */
export const unit = (share) => Math.min(Math.max(share, 0), 1);

/** The colour of nothing. @param {Theme} theme */
export const blank = (theme) => (theme.dark ? [33, 36, 44] : [241, 242, 244]);
/** The colour of everyone alike. @param {Theme} theme */
export const grey = (theme) => (theme.dark ? [88, 93, 104] : [190, 194, 202]);

/**
 * A function from [0, 1] to the colours of one of `style.RAMPS`.
 * @param {Ramp} versions @param {Theme} theme @returns {(share: number) => Colour}
 */
export function ramp(versions, theme) {
  const stops = versions[Number(theme.dark)].map(channels);
  return (share) => {
    const at = unit(share) * (stops.length - 1);
    const below = Math.min(Math.floor(at), stops.length - 2);
    return mixed(stops[below], stops[below + 1], at - below);
  };
}

/** @param {(share: number) => Colour} colourAt @param {string} low @param {string} high */
export function colourBar(colourAt, low, high) {
  const bar = make("i");
  const stops = Array.from({ length: 9 }, (_, i) => css(colourAt(i / 8)));
  bar.style.background = `linear-gradient(to right, ${stops})`;
  return make("span", { className: "bar" }, low, bar, high);
}

/** @param {string} colour @param {string} text */
export function swatch(colour, text) {
  const patch = make("i");
  patch.style.backgroundColor = colour;
  return make("span", { className: "swatch" }, patch, text);
}

/** A method's colour as type, which needs more contrast than a line does. @param {string} colour */
export const legible = (colour) => `color-mix(in srgb, ${colour} 65%, var(--st-text-color))`;
