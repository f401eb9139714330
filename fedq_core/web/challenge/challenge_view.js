// A challenge's task, and its goals as Python has judged them.
import { fill, make } from "../lib/dom.js";
import CopyButton from "../page/copy_button.js";

const HTML = `
<div class="task"><h2></h2><div class="introduction"></div></div>
<div class="state" aria-live="polite"><ul aria-label="Goals"></ul><p class="problem"></p></div>
<div class="actions">
  <div class="hand-in"></div>
  <span><button class="link restart">Start again</button> · <button class="link leave">Leave</button></span>
</div>`;

export default class ChallengeView {
  /** @param {HTMLElement} root @param {Channel} channel */
  constructor(root, channel) {
    this.root = root;
    this.$ = fill(root, "fedq-challenge", HTML);
    root.classList.add("fedq-editor");
    this.copy = new CopyButton(this.$(".hand-in").appendChild(make("div")));
    for (const action of ["restart", "leave"]) this.$(`.${action}`).onclick = () => channel.send({ action });
  }

  /** @param {ChallengeData} data */
  receive({ titleHtml, introductionHtml, goals, problem, link }) {
    const { $ } = this;
    $("h2").innerHTML = titleHtml;
    $(".introduction").innerHTML = introductionHtml;
    const items = goals.map(({ html, holds }) => {
      const mark = make("span", { role: "img", ariaLabel: holds ? "Met" : "Not met" }, holds ? "✓" : "○");
      return make("li", { className: holds ? "met" : "" }, mark, make("span", { innerHTML: html }));
    });
    $("ul").replaceChildren(...items);
    $(".problem").textContent = problem;
    this.root.classList.toggle("solved", goals.length > 0 && goals.every(({ holds }) => holds));
    $(".hand-in").hidden = !link;
    this.copy.receive({ label: "Hand in: copy the link", text: link });
  }
}
