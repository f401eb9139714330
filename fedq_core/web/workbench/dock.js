// One or two controls beside the curves, where there is no sidebar: in Present, and on a phone.
import { Controls } from "../lib/controls.js";
import { make } from "../lib/dom.js";

export class Dock {
  /** @type {{element: HTMLElement, menu: Controls, controls: Controls}[]} */ slots = [];

  /** @param {HTMLElement} root @param {Channel} channel */
  constructor(root, channel) {
    this.root = root;
    this.channel = channel;
  }

  /** Each slot is a menu of the settings, and the controls of the chosen one. @param {Control[][]} slots */
  receive(slots) {
    /** @param {Change} change */
    const send = (change) => this.channel.send(change);
    for (const { element } of this.slots.splice(slots.length)) element.remove();
    while (this.slots.length < slots.length) {
      const [menu, controls] = [new Controls(make("div"), send), new Controls(make("div"), send)];
      const element = this.root.appendChild(make("div", { className: "slot" }, menu.box, controls.box));
      this.slots.push({ element, menu, controls });
    }
    slots.forEach(([menu, ...controls], i) => {
      this.slots[i].menu.show([menu]);
      this.slots[i].controls.show(controls);
    });
  }
}
