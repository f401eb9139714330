// What every handout needs: its packed parts, Plotly, the theme and the address.

import { finder, make, saveFile } from "../lib/dom.js";
import { bytesOf, unpacked } from "../lib/numbers.js";

const darkness = matchMedia("(prefers-color-scheme: dark)");
const followDarkness = () => document.body.classList.toggle("dark", darkness.matches);
darkness.onchange = followDarkness;
followDarkness();

/** @param {string} name */
function partText(name) {
  const bytes = bytesOf(finder(document)(`#part-${name}`).textContent);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/** @type {Map<string, Promise<any>>} */
const openedParts = new Map();

/** What `handouts.frame.Parts` holds under a name. @param {string} name */
export function part(name) {
  const opened = openedParts.get(name) ?? partText(name).then(unpacked);
  openedParts.set(name, opened);
  return opened;
}

/** What `Parts.put_each` holds, put together again. @param {Record<string, string>} names @returns {Promise<any>} */
export async function partsOf(names) {
  const fields = Object.entries(names).map(async ([field, name]) => [field, await part(name)]);
  return Object.fromEntries(await Promise.all(fields));
}

export async function loadPlotly() {
  const [source] = await Promise.all([partText("plotly"), document.fonts.load('1em "Source Sans"')]);
  document.head.append(make("script", {}, source));
}

/**
 * Calls `show` with the choices in the address, now and whenever it changes. Returns a function that takes new
 * choices, which drop the old ones if they are made `afresh`.
 * @param {(choices: Record<string, string>) => void} show
 */
export function followAddress(show) {
  /** @type {Record<string, string>} */
  let choices = {};
  /** @param {Record<string, string>} more */
  const choose = (more, { afresh = false } = {}) => {
    choices = afresh ? more : { ...choices, ...more };
    try {
      history.replaceState(null, "", `#${new URLSearchParams(choices)}`);
    } catch {
      // A sandboxed frame has no address of its own to write.
    }
    show(choices);
  };
  const read = () => {
    choices = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    show(choices);
  };
  addEventListener("hashchange", read);
  queueMicrotask(read);
  return choose;
}

/** @param {() => Promise<string> | string} experiment Gives the JSON of the experiment that is on show. */
export function offerExperiment(experiment) {
  finder(document)(".save").addEventListener("click", async () => {
    saveFile("experiment.json", await experiment(), "application/json");
  });
}
