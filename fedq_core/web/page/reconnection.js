// Tells a server that has been restarted what the address bar holds. Streamlit would tell it only
// at the next change, and then the address with which this page was entered.
import { finder } from "../lib/dom.js";

export default class Reconnection {
  /** @param {HTMLElement} root @param {Channel} channel */
  constructor(root, channel) {
    const app = finder(document)("[data-testid=stApp]");
    const connections = new MutationObserver(() => {
      if (!root.isConnected) connections.disconnect();
      else if (app.dataset.testConnectionState === "CONNECTED") channel.send({ query: location.search.slice(1) });
    });
    connections.observe(app, { attributeFilter: ["data-test-connection-state"] });
  }

  receive() {}
}
