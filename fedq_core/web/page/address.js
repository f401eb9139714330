// Keeps the address bar equal to the experiment. Unlike st.query_params, it adds no history entry.
export default class Address {
  /** @param {{query: Record<string, string>}} data */
  receive({ query }) {
    const text = new URLSearchParams(query).toString();
    history.replaceState(history.state, "", location.pathname + (text ? `?${text}` : ""));
  }
}
