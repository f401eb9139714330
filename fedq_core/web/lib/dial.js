// A number as a slider over its usual values, with a box in which any other can be typed.
import { make } from "./dom.js";

export class Dial {
  spec = /** @type {Control} */ ({});
  /** @type {string[]} */ stops = [];
  gesture = "";
  isHeld = false;
  hasMoved = false;
  isTyped = false;
  unanswered = 0;
  isPreviewing = false;
  previewed = "";

  /** @param {(change: Omit<Change, "set">) => Promise<void>} send @param {(value: string) => unknown} askForPreview */
  constructor(send, askForPreview) {
    this.send = send;
    this.askForPreview = askForPreview;
    const slider = make("input", { type: "range", min: 0 });
    const box = make("input", { inputMode: "decimal", autocomplete: "off", spellcheck: false });
    this.slider = slider;
    this.box = box;
    this.parts = [slider, box];
    slider.onpointerdown = () => this.hold();
    slider.onkeydown = ({ key, repeat }) => {
      if (/^[\d.-]$/.test(key)) box.focus();
      else if (!repeat) this.gesture = String(Math.random());
    };
    slider.oninput = () => {
      this.showThumb();
      box.value = this.stop;
      this.hasMoved = true;
      if (this.isHeld) this.preview();
      else this.change({ value: this.stop, gesture: this.gesture });
    };
    box.onfocus = () => box.select();
    box.oninput = () => (this.isTyped = true);
    box.onchange = () => this.commit();
    box.addEventListener("keydown", ({ key }) => key === "Enter" && this.commit());
  }

  get stop() {
    return this.stops[this.slider.valueAsNumber];
  }

  hold() {
    Object.assign(this, { isHeld: true, hasMoved: false, previewed: this.stop });
    const released = new AbortController();
    const release = () => {
      released.abort();
      this.isHeld = false;
      if (this.hasMoved) this.change({ value: this.stop });
    };
    for (const name of ["mouseup", "touchend", "touchcancel", "blur"])
      addEventListener(name, release, { signal: released.signal });
  }

  /** One value at a time is on its way, and then the newest, so that none queue. */
  async preview() {
    if (this.isPreviewing) return;
    this.isPreviewing = true;
    while (this.isHeld && this.stop !== this.previewed) {
      this.previewed = this.stop;
      await this.askForPreview(this.stop);
    }
    this.isPreviewing = false;
  }

  commit() {
    if (!this.isTyped) return;
    this.isTyped = false;
    this.change({ value: this.box.value });
  }

  /** @param {Omit<Change, "set">} change */
  async change(change) {
    this.unanswered++;
    await this.send(change);
    this.unanswered--;
    this.show(this.spec);
  }

  /** What the user is in the middle of stays as it is. @param {Control} spec */
  show(spec) {
    const { slider, box } = this;
    const { title, stops = [], locked = false } = spec;
    this.spec = spec;
    Object.assign(slider, { ariaLabel: title, hidden: !stops.length, disabled: locked });
    Object.assign(box, { ariaLabel: spec.label ?? title, disabled: locked });
    if (this.isHeld || this.unanswered) return;
    const value = String(spec.value);
    this.stops = stops;
    Object.assign(slider, { max: stops.length - 1 }).valueAsNumber = stops.indexOf(value);
    this.showThumb();
    if (this.isTyped || box.value === value) return;
    box.value = value;
    if (document.activeElement === box) box.select();
  }

  showThumb() {
    this.slider.ariaValueText = this.stop;
    this.slider.style.setProperty("--share", String(this.slider.valueAsNumber / (this.stops.length - 1) || 0));
  }
}
