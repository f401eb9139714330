// Python spaces the labels at the ends of the curves for one height. This fits them to the real one.

const LEADING = 1.3;
const LEAST_TYPE = 10;

/** @param {Chart["layout"]} layout With its size, and with margins that are not automatic. */
export function fitEndLabels({ annotations, margin, height, yaxis }) {
  const pixels = height - margin.t - margin.b;
  const [low, high] = yaxis.range;
  /** @type {{y: number, ay: number, text: string, font: {size: number}}[]} */
  const notes = annotations.filter((/** @type {object} */ note) => "ay" in note);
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
  for (let { first, count, top } of blocks) {
    for (let i = first; i < first + count; i++) {
      const tall = LEADING * notes[i].font.size * lines[i];
      notes[i].ay = top + tall / 2 - wanted(i);
      top += tall;
    }
  }
}
