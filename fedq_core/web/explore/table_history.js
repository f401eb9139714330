// Puts the first run's tables in the store. Python sends them after the curves, which need not wait.
import { update } from "../lib/store.js";

export default class TableHistoryReceiver {
  /** @param {TableHistory} history */
  receive(history) {
    update({ history });
  }
}
