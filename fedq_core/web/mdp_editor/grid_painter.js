// A grid to paint on. It shows each stroke at once, without waiting for Python.
import { fill, make, press, wayBetween } from "../lib/dom.js";

/**
 * @typedef {{look: string, text: string}} Look
 * @typedef {[row: number, column: number, brush: string][]} Stroke
 */

const HTML = `
<div class="brushes" role="group" aria-label="Brush"></div>
<div class="board" role="group" aria-label="Grid. Arrow keys move, and Enter paints."></div>`;

export default class GridPainter {
  /** @type {{columns: number, cells: Look[], brushes: (Look & {value: string, label: string})[]}} */
  data = { columns: 1, cells: [], brushes: [] };
  /** @type {Stroke} */ stroke = [];
  /** @type {Pointer | undefined} */ from;
  brush = 0;
  focus = 0;

  /** @param {HTMLElement} root @param {Channel<Stroke>} channel */
  constructor(root, channel) {
    this.$ = fill(root, "fedq-painter", HTML);
    this.channel = channel;
    const board = this.$(".board");
    board.onpointerdown = (event) => {
      if (event.button) return;
      board.setPointerCapture(event.pointerId);
      this.dragTo(event);
    };
    board.onpointermove = (event) => this.from && this.dragTo(event);
    board.onpointerup = board.onpointercancel = () => this.send();
    board.onkeydown = (event) => {
      const { columns, cells } = this.data;
      const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
      this.focus = [...board.children].indexOf(/** @type {Element} */ (event.target));
      if (move && cells[this.focus + move]) this.focus += move;
      else if (event.key === "Enter" || event.key === " ")
        this.paint(Math.floor(this.focus / columns), this.focus % columns);
      else return;
      this.send();
      this.receive(this.data);
      board.querySelectorAll("button")[this.focus].focus();
      event.preventDefault();
    };
  }

  /** @param {GridPainter["data"]} data */
  receive(data) {
    this.data = data;
    const [{ columns, cells, brushes }, board, palette] = [data, this.$(".board"), this.$(".brushes")];
    for (const [i, { look, text, label }] of palette.children.length ? [] : brushes.entries()) {
      const swatch = make("i", { ariaHidden: "true" }, text.length === 1 ? text : "");
      swatch.dataset.look = look;
      palette.append(make("button", { value: i, onclick: () => this.choose(i) }, swatch, label));
    }
    this.choose(this.brush);
    const side = Math.min(56, 400 / (cells.length / columns));
    board.style.cssText = `grid-template-columns: repeat(${columns}, 1fr); max-width: ${side * columns}px; font-size: ${Math.min(14, side * 0.4)}px`;
    while (board.children.length > cells.length) board.lastChild?.remove();
    while (board.children.length < cells.length) board.append(make("button"));
    for (const [i, cell] of cells.entries()) this.show(Math.floor(i / columns), i % columns, cell);
    for (const [row, column, brush] of [...this.channel.pending.flat(), ...this.stroke])
      this.show(
        row,
        column,
        brushes.find(({ value }) => value === brush),
      );
  }

  /** @param {number} brush */
  choose(brush) {
    this.brush = brush;
    press(this.$(".brushes"), String(brush));
  }

  /** @param {number} row @param {number} column @param {Look} [look] */
  show(row, column, look) {
    const [{ columns, cells }, index] = [this.data, row * this.data.columns + column];
    const cell = this.$(".board").children[index];
    if (!look || !(cell instanceof HTMLElement)) return;
    cell.textContent = columns <= 24 ? look.text : "";
    cell.tabIndex = index === Math.min(this.focus, cells.length - 1) ? 0 : -1;
    cell.dataset.look = look.look;
    cell.ariaLabel = `row ${row}, column ${column}: ${look.look}`;
  }

  /** @param {number} row @param {number} column */
  paint(row, column) {
    if (this.stroke.some((at) => at[0] === row && at[1] === column)) return;
    this.stroke.push([row, column, this.data.brushes[this.brush].value]);
    this.show(row, column, this.data.brushes[this.brush]);
  }

  /** @param {Pointer} to */
  dragTo(to) {
    const [box, { columns, cells }] = [this.$(".board").getBoundingClientRect(), this.data];
    for (const { clientX, clientY } of wayBetween(this.from ?? to, to)) {
      const [across, down] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
      if (Math.min(across, down) >= 0 && Math.max(across, down) < 1)
        this.paint(Math.floor((down * cells.length) / columns), Math.floor(across * columns));
    }
    this.from = to;
  }

  send() {
    this.from = undefined;
    if (this.stroke.length) this.channel.send(this.stroke.splice(0));
  }
}
