// The labels at the ends of the curves, fitted to the chart's real height. They are plain elements, as
// Plotly's own annotations would take a quarter of the time of each redraw.
import { legible } from "../lib/colour.js";
import { make } from "../lib/dom.js";

const LEADING = 1.3;
const LEAST_TYPE = 10;
const LEADER = 9; // pixels from a curve's end to its label

/**
 * Takes the labels out of a layout, and returns them as elements to lay over the chart.
 * @param {Chart["layout"]} layout With its size, one panel, and margins that are not automatic.
 */
export function takeEndLabels(layout) {
  const { annotations, margin, width, height, xaxis, yaxis } = layout;
  const pixels = height - margin.t - margin.b;
  const [low, high] = yaxis.range;
  /** @type {{x: number, y: number, text: string, font: {size: number, color: string}}[]} */
  const notes = annotations.filter((/** @type {object} */ note) => "ay" in note);
  layout.annotations = annotations.filter((/** @type {object} */ note) => !("ay" in note));
  notes.sort((a, b) => b.y - a.y);
  const lines = notes.map(({ text }) => text.split("<br>").length);
  const room = height - margin.b + 6; // above the ticks
  const fitting = room / LEADING / lines.reduce((sum, count) => sum + count, 0);
  /** @param {number} i */
  const wanted = (i) => margin.t + (pixels * (high - notes[i].y)) / (high - low);

  // Labels that would overlap become one block, which lies where they want to be on average.
  /** @type {{first: number, count: number, tall: number, pull: number, top: number}[]} */
  const blocks = [];
  notes.forEach(({ font }, i) => {
    font.size = Math.max(Math.min(font.size, fitting), LEAST_TYPE);
    const tall = LEADING * font.size * lines[i];
    let block = { first: i, count: 1, tall, pull: wanted(i) - tall / 2, top: 0 };
    for (;;) {
      block.top = Math.max(0, Math.min(block.pull / block.count, room - block.tall));
      const above = blocks.at(-1);
      if (!above || above.top + above.tall <= block.top) break;
      blocks.pop();
      const pull = above.pull + block.pull - block.count * above.tall;
      block = { ...above, count: above.count + block.count, tall: above.tall + block.tall, pull };
    }
    blocks.push(block);
  });
  return blocks.flatMap(({ first, count, top }) =>
    notes.slice(first, first + count).flatMap(({ x, text, font }, n) => {
      const [begin, end] = xaxis.range ?? [x - 1, x];
      const left = margin.l + ((width - margin.l - margin.r) * (x - begin)) / (end - begin);
      const [tall, from] = [LEADING * font.size * lines[first + n], wanted(first + n)];
      const drop = top + tall / 2 - from;
      const leader = `left:${left}px;top:${from}px;width:${Math.hypot(LEADER, drop)}px;rotate:${Math.atan2(drop, LEADER)}rad`;
      const label = `left:${left + LEADER + 2}px;top:${top}px;font-size:${font.size}px;color:${legible(font.color)}`;
      top += tall;
      // Python has escaped all of the text but its own tags.
      return [
        make("i", { style: `${leader};background:${font.color}` }),
        make("span", { style: label, innerHTML: text }),
      ];
    }),
  );
}
