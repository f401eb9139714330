// A deck: its scenes in a row while it is made, and the caption of one while it is presented.
import { Controls } from "../lib/controls.js";
import { fill, make } from "../lib/dom.js";
import { stepping } from "./keys.js";

const HTML = `
<div class="presented">
  <h1 aria-live="polite"></h1>
  <button class="link restore" title="Backspace">↺ Back to the scene</button>
  <nav aria-label="Scenes">
    <button class="previous" aria-label="Previous scene" title="Page Up">‹</button><output></output>
    <button class="next" aria-label="Next scene" title="Page Down">›</button>
  </nav>
</div>
<div class="dials"></div>
<div class="scenes">
  <div class="chips" role="group" aria-label="Scenes"></div>
  <button class="add">+ this view</button>
  <button class="link story">or open the paper's story</button>
  <button class="link undo">Undo</button>
  <button class="present">Present the deck</button>
</div>
<div class="scene">
  <input class="caption" aria-label="Caption" placeholder="Caption">
  <select aria-label="The scene's control"></select><select aria-label="Its second control"></select>
  <button class="earlier" aria-label="Move the scene earlier">←</button>
  <button class="later" aria-label="Move the scene later">→</button>
  <button class="link replace">Replace by this view</button>
  <button class="link remove">Remove</button>
</div>`;

export default class DeckView {
  data = /** @type {DeckData} */ ({});

  /** @param {HTMLElement} root @param {Channel<Record<string, unknown>>} channel */
  constructor(root, channel) {
    const $ = fill(root, "fedq-deck", HTML);
    root.classList.add("fedq-editor");
    this.root = root;
    this.channel = channel;
    this.$ = $;
    this.dials = new Controls($(".dials"), (change) => channel.send({ change }));
    this.menus = [...root.querySelectorAll("select")];
    this.caption = $(".caption", HTMLInputElement);
    const at = () => stepping.wanted ?? this.data.current;
    $(".previous").onclick = () => this.go(Math.max(at() - 1, 0));
    $(".next").onclick = () => this.go(Math.min(at() + 1, this.data.captions.length - 1));
    $(".restore").onclick = () => this.go(at());
    for (const action of ["story", "undo", "present", "earlier", "later", "replace", "remove"])
      $(`.${action}`).onclick = () => channel.send({ action });
    $(".add").onclick = async () => {
      await channel.send({ action: "add" });
      this.caption.focus();
    };
    this.caption.onchange = () => channel.send({ caption: this.caption.value });
    this.caption.onkeydown = ({ key }) => void (key === "Enter" && this.caption.blur());
    for (const menu of this.menus)
      menu.onchange = () => channel.send({ controls: this.menus.map(({ value }) => value).filter(Boolean) });
  }

  /** @param {number} scene */
  go(scene) {
    Object.assign(stepping, { wanted: scene, isSent: false });
    this.name(scene);
    this.ask();
  }

  /** One request at a time: each names its page, so one that crossed a change of page would undo that. */
  ask() {
    if (!this.root.isConnected || this.channel.pending.length) return;
    stepping.isSent = true;
    this.channel.send({ go: stepping.wanted });
  }

  /** @param {DeckData} data */
  receive(data) {
    const { $, root, channel } = this;
    const { captions, current, presenting, editing } = data;
    this.data = data;
    stepping.view = this;
    if (!channel.pending.length) {
      if (stepping.isSent === false) this.ask();
      else stepping.wanted = undefined;
    }
    root.classList.toggle("presenting", presenting);
    $(".presented").hidden = !presenting;
    $(".dials").hidden = !data.dials.length;
    $(".scenes").hidden = presenting;
    $(".scene").hidden = presenting || !captions.length;
    $(".restore").hidden = !data.isChanged;
    this.dials.show(data.dials);
    this.name(stepping.wanted ?? current);
    if (editing) this.edit(editing);
  }

  /** @param {number} scene */
  name(scene) {
    const { $ } = this;
    const { captions, isChanged } = this.data;
    $("h1").textContent = captions[scene] ?? "";
    // A caption speaks of its scene, and need not hold once a control has been moved.
    $("h1").classList.toggle("changed", isChanged && stepping.wanted === undefined);
    $("output").textContent = `${scene + 1} / ${captions.length}`;
  }

  /** @param {NonNullable<DeckData["editing"]>} editing */
  edit({ controls, offered, canUndo, longestCaption }) {
    const { $, caption, channel } = this;
    const { captions, current } = this.data;
    const chips = $(".chips");
    while (chips.children.length > captions.length) chips.lastChild?.remove();
    captions.forEach((text, i) => {
      const chip = chips.children[i] ?? chips.appendChild(make("button", { onclick: () => this.go(i) }));
      Object.assign(chip, { textContent: `${i + 1} ${text}`, title: text, ariaPressed: String(i === current) });
    });
    $(".story").hidden = captions.length > 0;
    $(".present").hidden = !captions.length;
    $(".undo").hidden = !canUndo;
    $(".earlier", HTMLButtonElement).disabled = current === 0;
    $(".later", HTMLButtonElement).disabled = current >= captions.length - 1;
    if (channel.pending.length) return;
    caption.maxLength = longestCaption;
    if (document.activeElement !== caption) caption.value = captions[current] ?? "";
    this.menus.forEach((menu, i) => {
      const options = [...(i ? [["", "No second control"]] : []), ...offered];
      menu.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
      menu.value = controls[i] ?? "";
    });
  }
}
