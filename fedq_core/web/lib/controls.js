// Dials, switches, menus and pills, as figures/controls.py describes them. Each keeps its elements
// for as long as it is listed, so that no answer from Python takes away a focus or a selection.
import { Dial } from "./dial.js";
import { buttonOf, make } from "./dom.js";
import { store } from "./store.js";

/** @typedef {(change: Omit<Change, "set">) => Promise<void>} Send */
/** @typedef {{parts: HTMLElement[], show: (spec: Control) => void}} Widget */

/** @type {Record<Control["kind"], (send: Send, owner: Controls, name: string) => Widget>} */
const WIDGETS = { dial, switch: toggle, menu, pills, group };

export class Controls {
  /** @type {Map<string, {element: HTMLElement, title: HTMLElement, help: HTMLElement, widget: Widget}>} */
  shown = new Map();

  /** @param {HTMLElement} box @param {(change: Change) => Promise<void>} send Of the experiment, or `ofAgents` that are selected. */
  constructor(box, send, ofAgents = false) {
    this.ofAgents = ofAgents;
    this.box = box;
    this.send = send;
    box.classList.add("fedq-controls");
  }

  /** @param {Control[]} specs */
  show(specs) {
    const before = this.shown;
    this.shown = new Map(
      specs.map((spec) => [spec.kind + spec.name, before.get(spec.kind + spec.name) ?? this.made(spec)]),
    );
    for (const [key, { element }] of before) if (!this.shown.has(key)) element.remove();
    [...this.shown.values()].forEach(({ element, title, help, widget }, i) => {
      const spec = specs[i];
      if (this.box.children[i] !== element) this.box.insertBefore(element, this.box.children[i] ?? null);
      if (title.textContent !== spec.title) title.textContent = spec.title;
      if (help.dataset.html !== spec.helpHtml) help.dataset.html = help.innerHTML = spec.helpHtml ?? "";
      element.classList.toggle("idle", Boolean(spec.idle));
      widget.show(spec);
    });
  }

  /** @param {Control} spec */
  made({ kind, name }) {
    const widget = WIDGETS[kind]((change) => this.send({ set: name, ...change }), this, name);
    // A title takes the focus from a finger, which then shows the help.
    const [title, help] = [make("span", { className: "title", tabIndex: -1 }), make("div", { className: "help" })];
    const parts = kind === "group" ? widget.parts : [title, help, ...widget.parts];
    const element = make(kind === "switch" ? "label" : "div", { className: `control ${kind}` }, ...parts);
    element.dataset.name = name;
    return { element, title, help, widget };
  }
}

/**
 * A widget that shows the user's own change until Python has answered it.
 * @param {Send} send @param {HTMLElement[]} parts @param {(spec: Control) => void} draw
 */
function patient(send, parts, draw) {
  let [latest, unanswered] = [/** @type {Control} */ ({}), 0];
  /** @param {Control} spec */
  const show = (spec) => {
    latest = spec;
    if (!unanswered) draw(spec);
  };
  /** @param {Change["value"]} value */
  const change = async (value) => {
    unanswered++;
    await send({ value });
    unanswered--;
    show(latest);
  };
  return { parts, show, change };
}

/** @param {Send} send @param {Controls} owner @param {string} name */
function dial(send, { ofAgents }, name) {
  return new Dial(send, (value) => store.askForPreview?.({ set: name, value, ofAgents }));
}

/** @param {Send} send */
function toggle(send) {
  const input = make("input", { type: "checkbox", role: "switch" });
  const widget = patient(send, [input], ({ title, value, locked = false }) =>
    Object.assign(input, { checked: value, ariaLabel: title, disabled: locked }),
  );
  input.onchange = () => widget.change(input.checked);
  return widget;
}

/** @param {Send} send */
function menu(send) {
  const select = make("select");
  const widget = patient(send, [select], ({ title, value, options = [], locked = false }) => {
    const listed = JSON.stringify(options);
    if (select.dataset.listed !== listed)
      select.replaceChildren(...options.map(([value, text]) => make("option", { value, hidden: !value }, text)));
    select.dataset.listed = listed;
    Object.assign(select, { value, ariaLabel: title, disabled: locked });
  });
  select.onchange = () => widget.change(select.value);
  return widget;
}

/** Any number of the options can be on. A change names the one to flip. @param {Send} send */
function pills(send) {
  const row = make("div", { role: "group" });
  const widget = patient(send, [row], ({ title, value, options = [], locked = false }) => {
    const listed = JSON.stringify(options);
    if (row.dataset.listed !== listed)
      row.replaceChildren(...options.map(([value, text, title]) => make("button", { value, title }, text)));
    Object.assign(row, { ariaLabel: title }).dataset.listed = listed;
    for (const button of row.querySelectorAll("button"))
      Object.assign(button, { ariaPressed: Array.isArray(value) && value.includes(button.value), disabled: locked });
  });
  row.onclick = (event) => {
    const button = buttonOf(event);
    if (!button) return;
    button.ariaPressed = String(button.ariaPressed !== "true");
    widget.change(button.value);
  };
  return widget;
}

/** More controls, which Python sends only while they are asked for. @type {(typeof WIDGETS)["group"]} */
function group(send, owner) {
  const [button, inner] = [make("button"), new Controls(make("div"), owner.send)];
  const widget = patient(send, [button, inner.box], ({ title, value, controls = [] }) => {
    Object.assign(button, { textContent: title, ariaExpanded: String(value) });
    inner.show(controls);
  });
  button.onclick = () => widget.change(button.ariaExpanded !== "true");
  return widget;
}
