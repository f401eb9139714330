// navigator.clipboard is missing on a class's plain http:// server, so this copies a selection.
import { fill } from "../lib/dom.js";

export default class CopyButton {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.$ = fill(root, "fedq-copy", `<button aria-live="polite"></button><textarea hidden readonly></textarea>`);
  }

  /** @param {{label: string, text: string}} data */
  receive({ label, text }) {
    const [button, holder] = [this.$("button"), this.$("textarea", HTMLTextAreaElement)];
    button.textContent = label;
    button.onclick = () => {
      Object.assign(holder, { value: text, hidden: false }).select();
      button.textContent = document.execCommand("copy") ? "Copied" : "Select the text to copy it";
      holder.hidden = true;
      button.focus();
    };
  }
}
