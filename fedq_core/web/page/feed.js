// Puts data in the store, for a view that is drawn already. Streamlit can feed a view only once in a run.
import { update } from "../lib/store.js";

export default class Feed {
  /** @param {Partial<Store>} fields */
  receive(fields) {
    update(fields);
  }
}
