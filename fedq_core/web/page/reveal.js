// Brings what has just been opened into view, once.
import { mayMove } from "../lib/dom.js";

export default class Reveal {
  /** @param {string} selector */
  receive(selector) {
    const behavior = mayMove() ? "smooth" : "auto";
    setTimeout(() => document.querySelector(selector)?.scrollIntoView({ behavior, block: "start" }), 150);
  }
}
