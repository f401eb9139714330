// Puts μ_avg's share of its ceiling in the store. Python sends it after the curves, which need not wait.
import { update } from "../lib/store.js";

export default class CeilingReceiver {
  /** @param {Store["ceiling"]} ceiling */
  receive(ceiling) {
    update({ ceiling });
  }
}
