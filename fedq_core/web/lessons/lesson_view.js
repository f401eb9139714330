// A lesson: its text, a prediction, a control or two, a picture that moves, and what the run says.
// Only what Python has typeset is taken for markup.

import RunView from "../explore/run_view.js";
import { fill, make, mayMove, watch } from "../lib/dom.js";
import { Plot } from "../lib/plot.js";
import { update } from "../lib/store.js";
import RoundView from "../round/round_view.js";
import { Guess } from "./guess.js";

const HTML = `
<nav aria-label="Lessons"><select class="lessons" aria-label="Lesson"></select></nav>
<article hidden>
  <div class="story">
    <h1 tabindex="-1"></h1>
    <details class="setting" open><summary>The setting</summary><div class="introduction"></div></details>
    <fieldset class="prediction"><legend></legend><div></div></fieldset>
    <p class="hint next-step" aria-live="polite"></p>
  </div>
  <div class="trial">
    <div class="options"></div>
    <div class="picture">
      <div class="fedq-run"></div>
      <div class="fedq-round"></div>
      <div class="plain" role="figure" aria-label="The error of each method"></div>
      <p class="hint method-note"></p>
    </div>
  </div>
  <div class="outcome" aria-live="polite">
    <div class="reading"></div>
    <div class="answer"></div>
  </div>
  <footer><button class="next">Next lesson</button><button class="explore">Open in Explore</button></footer>
</article>
<details class="glossary"><summary>Glossary</summary><div></div></details>`;

/** @typedef {{course: CourseData, name: string, outline?: Outline, chosen?: string[], scene?: Scene}} LessonData */

export default class LessonView {
  listed = "";
  /** @type {Outline | undefined} */ outline;
  /** @type {Scene | undefined} */ scene;
  /** @type {string[]} */ chosen = [];
  /** @type {Record<string, string>} */ choices = {};
  guess = Guess.of("");
  name = "";
  following = "";

  /**
   * `choose` takes the lesson and the options that are wanted, named as in the address.
   * @param {HTMLElement} root @param {Channel} [channel] @param {(choices: Record<string, string>) => void} choose
   */
  constructor(root, channel, choose = (choices) => channel?.send({ choices: { ...choices } })) {
    const $ = fill(root, "fedq-lesson", HTML);
    this.root = root;
    this.channel = channel;
    this.$ = $;
    this.runView = new RunView($(".fedq-run"));
    this.roundView = new RoundView($(".fedq-round"));
    this.curves = new Plot($(".plain"));
    /** @param {Record<string, string>} more */
    this.choose = (more) => {
      root.classList.add("waiting");
      choose(Object.assign(this.choices, more));
    };
    $(".lessons").onchange = () => {
      const [{ value, parentElement }] = $(".lessons", HTMLSelectElement).selectedOptions;
      if (parentElement instanceof HTMLOptGroupElement) channel?.send({ choices: {}, challenge: value.slice(1) });
      else this.choose({ lesson: value });
    };
    $(".next").onclick = () => {
      this.turning = true;
      this.choose({ lesson: this.following });
    };
    $(".explore").hidden = !channel;
    $(".explore").onclick = () => channel?.send({ choices: this.choices, explore: true });
    $(".options").onchange = ({ target }) =>
      target instanceof HTMLInputElement && this.choose({ [target.name]: target.value });
    $(".prediction").onchange = () => {
      this.guess.take({ choice: $(".prediction :checked", HTMLInputElement).value });
      if (this.outline) this.judge(this.outline);
    };
    watch(
      root,
      () => this.drawCurves(),
      () => this.curves.remove(),
    );
  }

  /** Without an outline or a scene, Python has said why beneath. @param {LessonData} data */
  receive({ course, name, outline, chosen = [], scene }) {
    const { $ } = this;
    const isNew = JSON.stringify([name, outline]) !== JSON.stringify([this.name, this.outline]);
    Object.assign(this, { name, outline, chosen, scene });
    this.guess = Guess.of(outline?.edition ?? "");
    if (!this.channel?.pending.length) this.choices = {};
    this.root.classList.remove("waiting");
    this.list(course);
    $("article").hidden = !outline;
    if (!outline) return;
    if (isNew) this.lay(outline);
    for (const input of $(".options").querySelectorAll("input")) {
      const wanted = this.choices[input.name];
      input.checked = input.value === (wanted ?? chosen[Number(input.name.split("_").at(-1))]);
    }
    $(".picture").hidden = !scene;
    $(".reading").innerHTML = scene?.readingHtml ?? "";
    if (scene) {
      $(".introduction").innerHTML = scene.introductionHtml;
      $(".prediction legend").innerHTML = scene.questionHtml;
      $(".method-note").textContent =
        scene.runs > 1
          ? `Each curve is the mean of ${scene.runs} runs, with a band for its 95% interval. What moves is the first run.`
          : "";
      this.guess.take({ answer: scene.answer });
      this.showPicture(scene);
    }
    this.judge(outline);
    if (isNew && this.turning) {
      this.root.scrollIntoView({ block: "start" });
      $("h1").focus({ preventScroll: true });
    }
    this.turning &&= !isNew;
    this.root.dataset.shows = JSON.stringify([name, ...chosen]);
  }

  /** @param {CourseData} course */
  list(course) {
    const { $, name } = this;
    const names = course.lessons.map(([each]) => each);
    const listed = JSON.stringify([course.lessons, course.challenges]);
    const challenges = (course.challenges ?? []).map(([name, title]) => new Option(title, `/${name}`));
    if (listed !== this.listed)
      $(".lessons").replaceChildren(
        ...course.lessons.map(([value, title], i) => new Option(`${i + 1} · ${title}`, value)),
        ...(challenges.length ? [make("optgroup", { label: "Challenges" }, ...challenges)] : []),
      );
    if (!this.listed) $(".glossary div").innerHTML = course.glossary;
    this.listed = listed;
    this.following = names[names.indexOf(name) + 1];
    $(".lessons", HTMLSelectElement).value = name;
    $(".next").hidden = !this.following;
  }

  /** @param {Outline} outline */
  lay(outline) {
    const { $, name } = this;
    /** @param {string} group @param {string[]} option @param {boolean} checked */
    const radio = (group, [value, innerHTML], checked) =>
      make("label", {}, make("input", { type: "radio", name: group, value, checked }), make("span", { innerHTML }));
    $("h1").innerHTML = outline.titleHtml;
    $(".prediction div").replaceChildren(
      ...outline.choices.map((choice) => radio("guess", choice, choice[0] === this.guess.choice)),
    );
    const controls = outline.controls.map(({ labelHtml, options }, i) =>
      make(
        "fieldset",
        {},
        make("legend", { innerHTML: labelHtml }),
        make("div", {}, ...options.map((option) => radio(`${name}_${i}`, option, false))),
      ),
    );
    $(".options").replaceChildren(...controls);
  }

  /** @param {Scene} scene */
  showPicture(scene) {
    const { $, runView, roundView } = this;
    runView.playhead.pause();
    roundView.pause();
    $(".fedq-run").hidden = !scene.run;
    $(".fedq-round").hidden = $(".plain").hidden = !scene.round;
    if (scene.run) {
      $(".fedq-run .team").hidden = !scene.withTeam;
      update({ playheadStep: undefined });
      runView.receive(scene.run);
    } else if (scene.round) {
      roundView.receive(scene.round);
      this.drawCurves();
    }
    if (mayMove()) (scene.run ? runView.playhead : roundView).play();
  }

  drawCurves() {
    if (this.scene?.curves) this.curves.draw(this.scene.curves, (layout) => (layout.dragmode = false));
  }

  /**
   * The answer is given only once it has been on screen, and only if the numbers bear it out.
   * @param {Outline} outline
   */
  judge(outline) {
    const { $, chosen } = this;
    const { choice: guess, answer, isFinal } = this.guess;
    $(".prediction", HTMLFieldSetElement).disabled = isFinal;
    // Beside the picture, the introduction gives way to the outcome, which then needs no scrolling.
    const hasBegun = Boolean(answer) || outline.controls.some(({ start }, i) => start !== chosen[i]);
    const givesWay = hasBegun && matchMedia("(min-width: 901px)").matches;
    if (givesWay !== this.root.classList.contains("begun")) $(".setting", HTMLDetailsElement).open = !givesWay;
    this.root.classList.toggle("begun", givesWay);
    /** @param {string[][]} options @param {string} value */
    const marked = (options, value) => make("b", { innerHTML: options.find(([each]) => each === value)?.[1] });
    const wanted = outline.at.flatMap((value, i) => (value === chosen[i] ? [] : [{ i, value }]));
    for (const input of $(".options").querySelectorAll("input")) {
      input.parentElement?.classList.toggle(
        "wanted",
        Boolean(guess) &&
          !answer &&
          wanted.some(({ i, value }) => input.name === `${this.name}_${i}` && input.value === value),
      );
    }
    if (!answer) {
      const options = wanted.flatMap(({ i, value }, n) => [
        n ? " and " : "",
        marked(outline.controls[i].options, value),
      ]);
      $(".next-step").replaceChildren(
        ...(guess && wanted.length ? ["To find out, choose ", ...options, "."] : ["Make a prediction, then try it."]),
      );
      return $(".answer").replaceChildren();
    }
    const mark = !answer.holds || !guess ? "" : guess === outline.answer ? "You were right. " : "Not quite. ";
    const run = wanted.length ? `The run at “${outline.at.join("” and “")}”` : "This run";
    const opening = `${mark}${run} ${answer.holds ? "says" : "does not bear out the expected answer"}: `;
    $(".next-step").replaceChildren();
    $(".answer").replaceChildren(
      make("p", {}, opening, marked(outline.choices, outline.answer), "."),
      make("div", { innerHTML: answer.takeawayHtml }),
    );
  }
}
