// Shows any view in the dashboard. ui/kit/views.py names its module, and sends its data.
import { make, watch } from "../lib/dom.js";
import { unpacked } from "../lib/numbers.js";
import { whileDrawing } from "../lib/store.js";
import { Outbox } from "./outbox.js";

/** @type {Map<string, Promise<unknown>>} */
const loads = new Map();

/** A script or a style sheet, fetched once. @param {string} url */
function load(url) {
  const fetched = () =>
    new Promise((onload, onerror) => {
      const parts = { onload, onerror };
      const isStyle = url.endsWith(".css");
      document.head.append(
        isStyle ? make("link", { rel: "stylesheet", href: url, ...parts }) : make("script", { src: url, ...parts }),
      );
    });
  return loads.get(url) ?? loads.set(url, fetched()).get(url);
}

class MountedView {
  outbox = new Outbox();
  root = make("div");
  json = "";

  /** @param {Component} component */
  constructor({ parentElement, data }) {
    parentElement.append(this.root);
    this.root.dataset.view = data.module;
    watch(
      this.root,
      () => {},
      () => this.outbox.close(),
    );
    const sheet = new URL("../lib/all.css", import.meta.url).href;
    /** @type {Promise<View | undefined>} */
    this.view = Promise.all([import(`../${data.module}.js`), load(sheet), data.plotly && load(data.plotly)]).then(
      ([module]) => new module.default(this.root, this.outbox),
      () => void this.root.append("This page's scripts, or plotly.js, did not load. Reload the page to try again."),
    );
  }

  /** @param {Component} component */
  async receive({ data, setStateValue }) {
    this.outbox.post = setStateValue;
    const view = await this.view;
    // A refused edit changes no data, yet the view must take it back.
    if (this.outbox.acknowledge(data.receipt) || data.json !== this.json) view?.receive(unpacked(data.json));
    this.json = data.json;
  }
}

/** @type {WeakMap<Element, MountedView>} */
const mounted = new WeakMap();

/** @param {Component} component */
export default function (component) {
  const view = mounted.get(component.parentElement) ?? new MountedView(component);
  mounted.set(component.parentElement, view);
  if (!view.root.isConnected) component.parentElement.append(view.root);
  whileDrawing(view.receive(component));
}
