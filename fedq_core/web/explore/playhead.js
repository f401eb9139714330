// The place in time: a line and dots on the curves, which can be dragged, stepped and played.

import { make } from "../lib/dom.js";
import { readable } from "../lib/numbers.js";
import { store } from "../lib/store.js";

const SECONDS_A_FRAME = 0.14;
const LONGEST_PLAY = 7; // seconds

/** @typedef {{points: {x: number, y: number, value?: number}[], rule: HTMLElement, dot: HTMLElement, label: HTMLElement}} Line */

export class Playhead {
  /** @type {Line[]} */ lines = [];
  /** @type {Line | undefined} */ dragged;
  playing = 0;

  /** @param {import("./run_view.js").default} runView */
  constructor(runView) {
    this.runView = runView;
    const { $ } = runView;
    const [area, knob] = [$(".race .area"), $(".knob")];
    area.onpointerdown = (event) => {
      const isOnAButton = /** @type {Element} */ (event.target).closest(".modebar, button");
      if (event.button || isOnAButton || !knob.offsetWidth) return;
      area.setPointerCapture(event.pointerId);
      this.pause();
      this.dragged = this.nearest(event, this.lines).line;
      area.onpointermove?.(event);
    };
    area.onpointermove = (event) =>
      area.hasPointerCapture(event.pointerId) &&
      this.dragged &&
      runView.goTo(this.nearest(event, [this.dragged]).frame);
    area.onlostpointercapture = knob.onkeyup = () => this.remember();
    knob.onkeydown = (event) => {
      const by = {
        ArrowLeft: -1,
        ArrowDown: -1,
        ArrowRight: 1,
        ArrowUp: 1,
        PageDown: -10,
        PageUp: 10,
        Home: -Infinity,
        End: Infinity,
      }[event.key];
      if (by) {
        this.pause();
        runView.goTo(runView.frame + by);
      } else if (event.key === " ") $(".play").click();
      else return;
      event.preventDefault();
    };
    $(".play").onclick = () => {
      if (this.playing) this.pause();
      else this.play();
      this.remember();
    };
  }

  play() {
    const { runView } = this;
    if (runView.frame === runView.lastFrame) runView.goTo(0);
    let [before, owed] = [performance.now(), 0];
    /** @param {number} now */
    const tick = (now) => {
      owed += Math.min(now - before, 100) / 1000 / Math.min(SECONDS_A_FRAME, LONGEST_PLAY / runView.lastFrame);
      before = now;
      runView.goTo(runView.frame + Math.floor(owed));
      owed %= 1;
      if (runView.frame < runView.lastFrame && runView.root.isConnected) this.playing = requestAnimationFrame(tick);
      else this.end();
    };
    this.playing = requestAnimationFrame(tick);
    runView.$(".play").ariaLabel = "Pause";
  }

  end() {
    this.pause();
    if (this.runView.root.isConnected) this.remember();
  }

  remember() {
    const step = store.playheadStep ?? null;
    if (!this.playing && step !== this.runView.data.view.step) this.runView.remember("step", step ?? "");
  }

  pause() {
    cancelAnimationFrame(this.playing);
    this.playing = 0;
    this.runView.$(".play").ariaLabel = "Play";
  }

  /** Reads, from the chart as it is drawn, where each of the current run's curves is in each frame. */
  measure() {
    const { data, $ } = this.runView;
    const chart = this.runView.curves.box;
    const { xaxis: x, yaxis: y } = chart._fullLayout;
    const skipped = Number(data.view.log_x); // a logarithmic axis has no step 0
    this.lines = chart._fullData
      .filter((trace) => trace.meta)
      .map((trace) => {
        const points = data.timeline.slots.map((slot) => {
          const at = Math.max(0, slot - skipped);
          return {
            x: x._offset + x.c2p(trace.x[at]),
            y: y._offset + Math.min(y.c2p(trace.y[at]), y._length),
            value: slot < skipped ? undefined : trace.y[at],
          };
        });
        const [rule, label] = [make("i", { className: "rule" }), make("span")];
        const dot = make("b", { className: "dot" }, label);
        Object.assign(rule.style, { top: `${y._offset}px`, height: `${y._length}px` });
        dot.style.color = trace.line.color;
        return { points, rule, dot, label };
      });
    $(".marks").replaceChildren(...this.lines.map(({ rule }) => rule), ...this.lines.map(({ dot }) => dot));
    $(".knob").style.top = `${y._offset + y._length}px`;
  }

  /** @param {Pointer} event @param {Line[]} lines */
  nearest(event, lines) {
    const x = event.clientX - this.runView.$(".marks").getBoundingClientRect().left;
    let best = { distance: Infinity, line: lines[0], frame: 0 };
    for (const line of lines) {
      line.points.forEach((point, frame) => {
        if (Math.abs(point.x - x) < best.distance) best = { distance: Math.abs(point.x - x), line, frame };
      });
    }
    return best;
  }

  draw() {
    const { frame, lastFrame, data, $ } = this.runView;
    /** @type {{x: number, y: number}[]} */
    const labelled = [];
    for (const { points, rule, dot, label } of this.lines) {
      const { x, y, value } = points[frame];
      rule.style.left = dot.style.left = `${x}px`;
      dot.style.top = `${y}px`;
      // At the end, the curves' own labels give the values.
      const hasRoom =
        frame < lastFrame &&
        value !== undefined &&
        labelled.every((other) => Math.hypot(other.x - x, other.y - y) > 15);
      label.textContent = hasRoom ? readable(value) : "";
      const isCovered = this.lines.some((other) => y > other.points[frame].y && y - other.points[frame].y < 24);
      dot.classList.toggle("under", isCovered || x > points[lastFrame].x - 60);
      if (hasRoom) labelled.push({ x, y });
    }
    const step = data.timeline.steps[frame];
    const knob = Object.assign($(".knob"), {
      ariaValueNow: step,
      ariaValueMax: data.timeline.steps.at(-1),
      ariaValueText: `step ${step}`,
    });
    const track = $(".race .area").clientWidth - 80;
    knob.style.left = `${(this.dragged && this.lines.includes(this.dragged) ? this.dragged : this.lines[0])?.points[frame].x ?? 60 + (track * frame) / lastFrame}px`;
  }
}
