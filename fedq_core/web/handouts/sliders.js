// A handout's sliders, each over values at which the results were computed beforehand.
import { make } from "../lib/dom.js";

export class Sliders {
  /** @type {Slider[]} */ sliders = [];
  /** @type {{label: HTMLElement, input: HTMLInputElement, value: HTMLElement}[]} */ parts = [];

  /** @param {HTMLElement} box @param {(choices: Record<string, string>) => void} choose */
  constructor(box, choose) {
    this.box = box;
    this.choose = choose;
  }

  /**
   * Returns where the chosen values stand among all their combinations.
   * @param {Slider[]} sliders @param {Record<string, string>} choices
   */
  show(sliders, choices) {
    if (sliders !== this.sliders) this.lay(sliders);
    return sliders.reduce((at, { name, values, texts, start }, i) => {
      const place = values.includes(choices[name]) ? values.indexOf(choices[name]) : start;
      Object.assign(this.parts[i].input, { value: place, ariaValueText: texts[place] });
      this.parts[i].value.textContent = texts[place];
      return at * values.length + place;
    }, 0);
  }

  /** @param {Slider[]} sliders */
  lay(sliders) {
    for (const { label } of this.parts) label.remove();
    this.sliders = sliders;
    this.parts = sliders.map(({ name, title, values }) => {
      const input = make("input", { type: "range", min: 0, max: values.length - 1, ariaLabel: title });
      input.oninput = () => this.choose({ [name]: values[input.valueAsNumber] });
      const value = make("b");
      return { label: make("label", {}, title, value, input), input, value };
    });
    this.box.prepend(...this.parts.map(({ label }) => label));
  }
}
