// Carries the values of a held slider to Python, and its answers to the workbench, through the store.
import { nextPaint } from "../lib/dom.js";
import { update, whileDrawing } from "../lib/store.js";

export default class Preview {
  /** @type {Results | null} */ latest = null;

  /** @param {HTMLElement} root @param {Channel} channel */
  constructor(root, channel) {
    update({ askForPreview: (change) => (root.isConnected ? channel.send(change) : undefined) });
  }

  /** A preview waits a moment, so that the next value has left before it is drawn. @param {Results | null} results */
  receive(results) {
    this.latest = results;
    const show = () => update({ preview: this.latest ?? undefined });
    if (results) whileDrawing(nextPaint().then(show));
    else show();
  }
}
