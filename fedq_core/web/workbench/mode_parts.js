// What the World and the Team modes have in common: a menu, the ways to edit, and remarks.
import { Controls } from "../lib/controls.js";
import { make } from "../lib/dom.js";

export class ModeParts {
  drawn = "";

  /** @param {Find} $ Finds `.extras`. @param {HTMLElement} remarks @param {Channel} channel @param {string[][]} editors */
  constructor($, remarks, channel, editors) {
    this.channel = channel;
    this.remarks = remarks;
    this.menu = new Controls(make("div"), (change) => channel.send(change));
    this.buttons = editors.map(([value, text]) => {
      const button = make("button", { value }, text);
      button.onclick = () => channel.send({ view: "editor", value: button.ariaPressed === "true" ? "picture" : value });
      return button;
    });
    $(".extras").append(this.menu.box, ...this.buttons);
  }

  /** @param {ModeData} data */
  receive({ menu, editor, remarks }) {
    this.menu.show([menu]);
    for (const button of this.buttons) button.ariaPressed = String(button.value === editor);
    if (JSON.stringify(remarks) === this.drawn) return;
    this.drawn = JSON.stringify(remarks);
    const lines = remarks.map(({ html, offer, event }) => {
      const line = make("p", { innerHTML: `${html} ` });
      if (event) line.append(make("button", { className: "link", onclick: () => this.channel.send(event) }, offer));
      return line;
    });
    this.remarks.replaceChildren(...lines);
  }
}
