// Sends a view's events to Python, and again until it has them. ui/kit/views.py is the other end.
import { whileDrawing } from "../lib/store.js";

let lastPost = Promise.resolve();

/** @implements {Channel} */
export class Outbox {
  sender = String(Math.random());
  session = "";
  count = 0;
  /** @type {{number: number, event: object, answered: () => void}[]} */
  waiting = [];
  /** @type {Component["setStateValue"]} */
  post = () => {};

  get pending() {
    return this.waiting.map(({ event }) => event);
  }

  /** With each message from Python. One from a new server is answered with all that it lacks. @param {Receipt} receipt */
  acknowledge({ session, sender, count }) {
    const answered = this.waiting.filter(({ number }) => sender === this.sender && number <= count);
    this.waiting.splice(0, answered.length);
    for (const each of answered) each.answered();
    const isNew = session !== this.session;
    this.session = session;
    if (isNew && this.waiting.length) this.flush();
    return answered.length > 0;
  }

  /** @param {object} event @returns {Promise<void>} */
  send(event) {
    const answer = new Promise((answered) =>
      this.waiting.push({ number: ++this.count, event, answered: () => answered(0) }),
    );
    this.flush();
    return whileDrawing(answer).then();
  }

  /** Streamlit makes one request of all that is posted in a task, and then might run only a fragment. */
  flush() {
    lastPost = lastPost.then(() => {
      const list = this.waiting.map(({ number, event }) => [number, event]);
      if (list.length) this.post("events", { session: this.session, sender: this.sender, list });
      return new Promise((later) => setTimeout(later));
    });
  }

  /** The view has left the page. */
  close() {
    for (const each of this.waiting.splice(0)) each.answered();
  }
}
