// Takes the place of this address in the history. After st.switch_page, Back would lead here again.
export default class Redirect {
  /** @param {Record<string, string>} choices */
  receive(choices) {
    const explore = new URL(`./${location.search}`, location.href);
    for (const [name, value] of Object.entries(choices)) explore.searchParams.set(name, value);
    location.replace(explore);
  }
}
