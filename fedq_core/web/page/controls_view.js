// Controls by themselves, as in the sidebar.
import { Controls } from "../lib/controls.js";

export default class ControlsView {
  /** @param {HTMLElement} root @param {Channel} channel */
  constructor(root, channel) {
    root.className = "fedq-editor";
    this.controls = new Controls(root, (change) => channel.send(change));
  }

  /** @param {Control[]} specs */
  receive(specs) {
    this.controls.show(specs);
  }
}
