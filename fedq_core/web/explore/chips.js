// The key to the faint curves: the run before the last change, and each pin.
import { make, once } from "../lib/dom.js";

export class Chips {
  drawn = "";

  /** @param {HTMLElement} box @param {Channel} [channel] */
  constructor(box, channel) {
    this.box = box;
    this.channel = channel;
  }

  /** @param {RunData["pins"]} pins @param {boolean} hasBefore */
  show(pins, hasBefore) {
    const state = JSON.stringify([pins, hasBefore]);
    if (state === this.drawn) return;
    this.drawn = state;
    /** @param {string} text @param {string} label @param {object} event */
    const button = (text, label, event, className = "") =>
      make(
        "button",
        { className, ariaLabel: label, title: label, onclick: once(() => this.channel?.send(event)) },
        text,
      );
    const chips = pins.map(({ key, letter, name, waits, refused }) =>
      make(
        "span",
        { className: "chip", title: refused },
        make("b", {}, letter),
        button(name + (refused ? " (too large to run)" : ""), `Go back to ${name}`, { back: key }, "name"),
        ...(waits ? [button(`Run it: about ${waits}`, `Run the pin ${name}`, { run: key }, "link")] : []),
        button("×", `Remove the pin ${name}`, { unpin: key }),
      ),
    );
    const before = make(
      "span",
      { className: "chip before" },
      make("i"),
      "before",
      button("Keep", "Keep before as a pin", { before: "keep" }, "link"),
      button("×", "Forget before", { before: "forget" }),
    );
    this.box.replaceChildren(...(hasBefore ? [before] : []), ...chips);
  }
}
