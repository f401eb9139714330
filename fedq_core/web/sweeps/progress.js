// Hands a sweep's newly finished points to its view. Streamlit can feed a component only once in a run.
import { update } from "../lib/store.js";

export default class SweepProgress {
  /** @param {SweepData} sweep */
  receive(sweep) {
    update({ sweep });
  }
}
