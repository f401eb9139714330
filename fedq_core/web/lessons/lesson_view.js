// A lesson: its text, a prediction, a control or two, a picture that moves, and what the run says.
// Only what Python has typeset is taken for markup.

import RunView from "../explore/run_view.js";
import { fill, make, mayMove, watch } from "../lib/dom.js";
import { Plot } from "../lib/plot.js";
import { store, update } from "../lib/store.js";
import RoundView from "../round/round_view.js";

const HTML = `
<nav aria-label="Lessons"><select class="lessons" aria-label="Lesson"></select></nav>
<article hidden>
  <div class="story">
    <h1 tabindex="-1"></h1>
    <div class="introduction"></div>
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
  /** @type {{guess?: string, answer?: Scene["answer"]}} */ student = {};
  name = "";
  following = "";

  /**
   * `choose` takes the lesson and the options that are wanted, named as in the address.
   * @param {HTMLElement} root @param {Channel} [channel] @param {(choices: Record<string, string>) => void} choose
   */
  constructor(root, channel, choose = (choices) => channel?.send({ choices: { ...choices } })) {
    const $ = fill(root, "fedq-lesson", HTML);
    this.root = root;
    this.$ = $;
    this.runView = new RunView($(".fedq-run"));
    this.roundView = new RoundView($(".fedq-round"));
    this.curves = new Plot($(".plain"));
    /** @param {Record<string, string>} more */
    this.choose = (more) => {
      root.classList.add("waiting");
      choose(Object.assign(this.choices, more));
    };
    $(".lessons").onchange = () => this.choose({ lesson: $(".lessons", HTMLSelectElement).value });
    $(".next").onclick = () => {
      this.turning = true;
      this.choose({ lesson: this.following });
    };
    $(".explore").hidden = !channel;
    $(".explore").onclick = () => channel?.send({ choices: this.choices, explore: true });
    $(".options").onchange = ({ target }) =>
      target instanceof HTMLInputElement && this.choose({ [target.name]: target.value });
    $(".prediction").onchange = () => {
      this.student.guess = $(".prediction :checked", HTMLInputElement).value;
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
    this.student = store.guesses.get(name) ?? {};
    store.guesses.set(name, this.student);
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
          ? `Each curve is the mean of ${scene.runs} runs, with a band for its 95% interval. The picture above shows the first.`
          : "";
      this.student.answer = scene.answer ?? this.student.answer;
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
    const listed = JSON.stringify(course.lessons);
    if (listed !== this.listed)
      $(".lessons").replaceChildren(
        ...course.lessons.map(([value, title], i) => new Option(`${i + 1} · ${title}`, value)),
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
      ...outline.choices.map((choice) => radio("guess", choice, choice[0] === this.student.guess)),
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
    const { $, student, chosen } = this;
    const { guess, answer } = student;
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
