// A grid to paint on, by mouse, finger or keyboard. It shows each stroke at once, without waiting for Python.
import { agentColour, blank, css, mixed } from "../lib/colour.js";
import { buttonOf, make, press, themeOf, watch, wayBetween } from "../lib/dom.js";
import { numberIn, readable } from "../lib/numbers.js";
import { WALL } from "../mdp_view/mdp_canvas.js";
import { MdpLayout } from "../mdp_view/mdp_layout.js";

/** @typedef {{cells: [row: number, column: number][], brush: string, reward: number}} Stroke */

const [OPEN, REWARD] = [".", "reward"];
/** @type {Record<string, [name: string, colour: string]>} */
const BRUSHES = {
  "#": ["Wall", WALL],
  [OPEN]: ["Open", ""],
  G: ["Goal", "#00855f"],
  H: ["Pit", "#c4352f"],
  S: ["Start", "#1670b3"],
  [REWARD]: ["Reward", "#f0c93c"],
};

export class GridPainter {
  /** @type {{grid: GridData, mdp: MdpLayout, team?: TeamData} | undefined} */ shown;
  /** @type {Stroke | undefined} */ stroke;
  /** @type {Pointer | undefined} */ from;
  brush = "#";
  cursor = [0, 0];

  /** @param {HTMLElement} box @param {HTMLElement} tools @param {Channel<Stroke>} channel */
  constructor(box, tools, channel) {
    this.box = box;
    this.channel = channel;
    this.reward = make("input", { value: "0.5", ariaLabel: "The reward to paint", inputMode: "decimal", hidden: true });
    const brushes = Object.entries(BRUSHES).map(([value, [name, colour]]) =>
      make("button", { value }, make("i", { style: `background:${colour}` }), name),
    );
    this.brushes = tools.appendChild(make("div", { className: "brushes", role: "group", ariaLabel: "Brush" }));
    this.brushes.append(...brushes, this.reward);
    this.brushes.onclick = (event) => {
      this.brush = buttonOf(event)?.value ?? this.brush;
      this.draw();
    };
    const canvas = box.appendChild(make("canvas", { role: "application", tabIndex: 0 }));
    this.canvas = canvas;
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      this.dragTo(event);
    };
    canvas.onpointermove = (event) => this.from && this.dragTo(event);
    canvas.onpointerup = canvas.onpointercancel = () => this.send();
    canvas.onkeydown = (event) => this.takeKey(event);
    canvas.onfocus = canvas.onblur = () => this.draw();
    watch(box, () => this.draw());
  }

  /** The team's colours show under the paint. @param {GridData} grid @param {LayoutData} layout @param {TeamData} [team] */
  receive(grid, layout, team) {
    const mdp = new MdpLayout(layout);
    this.shown = { grid, mdp, team };
    this.cursor = this.cursor.map((at, axis) => Math.min(at, mdp.size[1 - axis] - 1));
    this.draw();
  }

  /** Each cell's letter and reward, with the strokes that Python has not answered yet. @param {GridData} grid */
  foreseen({ rows, rewards }) {
    const cells = rows.map((row) => [...row].map((letter) => ({ letter, reward: 0 })));
    for (const [row, column, reward] of rewards) cells[row][column].reward = reward;
    for (const { cells: painted, brush, reward } of [...this.channel.pending, ...(this.stroke ? [this.stroke] : [])])
      for (const [row, column] of painted)
        if (cells[row]?.[column])
          cells[row][column] = brush === REWARD ? { letter: OPEN, reward } : { letter: brush, reward: 0 };
    return cells;
  }

  draw() {
    press(this.brushes, this.brush);
    this.reward.hidden = this.brush !== REWARD;
    if (!this.shown || !this.box.clientWidth) return;
    const [{ grid, mdp, team }, theme] = [this.shown, themeOf(this.box)];
    const picture = mdp.on(this.canvas, mdp.fit(this.box.clientWidth, this.box.clientHeight), theme);
    const cells = this.foreseen(grid);
    const grounds = cells.map((row) => row.map(() => blank(theme)));
    for (let state = 0; team && state < mdp.S; state++) {
      const pair = mdp.pairsOf(state).find((pair) => team.mean[pair] > 0);
      if (pair === undefined) continue;
      const colour = agentColour(team.colours, team.owner[pair]);
      grounds[mdp.at[2 * state + 1] | 0][mdp.at[2 * state] | 0] = mixed(
        blank(theme),
        colour,
        0.42 * team.strength[pair],
      );
    }
    cells.forEach((line, row) => {
      line.forEach(({ letter, reward }, column) => {
        const text = `${"#.".includes(letter) ? "" : letter} ${reward ? (reward > 0 ? "+" : "") + readable(reward) : ""}`;
        const isPaid = letter === OPEN && reward;
        const colour = BRUSHES[isPaid ? REWARD : letter][1] || css(grounds[row][column]);
        picture.fillCell(row, column, colour, text.trim(), isPaid ? "#22252b" : "white");
      });
    });
    const [[row, column], { pen, scale }] = [this.cursor, picture];
    this.canvas.ariaLabel = `Grid, at row ${row}, column ${column}: ${BRUSHES[cells[row][column].letter][0]}. Arrow keys move, and Enter paints.`;
    Object.assign(pen, { strokeStyle: theme.ink, lineWidth: 2 });
    if (this.canvas.matches(":focus-visible"))
      pen.strokeRect(column * scale + 1, row * scale + 1, scale - 2, scale - 2);
  }

  /** A stroke that begins on its own paint takes that away. @param {number} row @param {number} column */
  paint(row, column) {
    const [{ brush, shown }, reward] = [this, numberIn(this.reward.value)];
    this.reward.setCustomValidity(Number.isFinite(reward) ? "" : "Type a number, such as 0.5 or −1.");
    if (!shown || (brush === REWARD && !this.reward.reportValidity())) return;
    if (!this.stroke) {
      const under = this.foreseen(shown.grid)[row][column];
      const erases = brush === REWARD ? under.reward === reward : under.letter === brush;
      this.stroke = { cells: [], brush: erases ? OPEN : brush, reward: reward || 0 };
    }
    if (!this.stroke.cells.some(([r, c]) => r === row && c === column)) this.stroke.cells.push([row, column]);
    this.cursor = [row, column];
  }

  /** @param {Pointer} to */
  dragTo(to) {
    const [box, [columns, rows] = []] = [this.canvas.getBoundingClientRect(), this.shown?.mdp.size];
    for (const { clientX, clientY } of wayBetween(this.from ?? to, to)) {
      const [across, down] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
      if (Math.min(across, down) >= 0 && Math.max(across, down) < 1)
        this.paint(Math.floor(down * rows), Math.floor(across * columns));
    }
    this.from = to;
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    const size = this.shown?.mdp.size ?? [];
    if (move) this.cursor = this.cursor.map((at, axis) => Math.min(Math.max(at + move[axis], 0), size[1 - axis] - 1));
    else if (event.key === "Enter" || event.key === " ") this.paint(this.cursor[0], this.cursor[1]);
    else return;
    event.preventDefault();
    this.send();
  }

  send() {
    const { stroke } = this;
    this.from = this.stroke = undefined;
    if (stroke) this.channel.send(stroke);
    this.draw();
  }
}
