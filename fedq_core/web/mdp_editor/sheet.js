// A table to type or paste into, a page at a time, with a blank row at its end.
import { make, once } from "../lib/dom.js";

const PAGE = 50;
// Text that may hold several cells, which Python then reads.
const SEVERAL = /[\t\r\n]|(?:[,;| ][^,;| ]*){3}/;

export class Sheet {
  /** @type {Cell[][]} */ rows = [];
  /** @type {Set<Element>} */ typedIn = new Set();
  first = 0;

  /**
   * A column is text unless it is a `flag`, or is only `shown`.
   * @param {HTMLElement} box @param {string} name
   * @param {{title: string, width?: string, flag?: boolean, shown?: string}[]} columns
   * @param {{write: (row: number, column: number, cell: Cell) => void, remove: (row: number) => void,
   *   paste: (event: {paste: string, sheet: string, row: number, column: number}) => void}} on
   */
  constructor(box, name, columns, on) {
    this.name = name;
    this.columns = columns;
    this.on = on;
    this.body = make("tbody");
    this.pager = make("p", { className: "pager" });
    const titles = columns.map(({ title, width }) =>
      make("th", { scope: "col", style: `width:${width ?? "auto"}` }, title),
    );
    box.append(
      make(
        "table",
        { ariaLabel: name },
        make("thead", {}, make("tr", {}, make("td"), ...titles, make("td"))),
        this.body,
      ),
      this.pager,
    );
  }

  /** @param {Element} element */
  placeOf(element) {
    return [this.first + (element.closest("tr")?.sectionRowIndex ?? 0), (element.closest("td")?.cellIndex ?? 0) - 1];
  }

  /** @param {HTMLInputElement} input */
  commit(input) {
    if (!this.typedIn.delete(input)) return;
    const [row, column] = this.placeOf(input);
    this.on.write(row, column, input.type === "checkbox" ? input.checked : input.value);
  }

  /** @param {HTMLInputElement} input @param {KeyboardEvent} event */
  move(input, event) {
    const step = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const [row, column] = this.placeOf(input);
    this.commit(input);
    const to = Math.min(Math.max(row + step, 0), this.rows.length);
    this.turnTo(to);
    this.body.rows[to - this.first].cells[column + 1].querySelector("input")?.focus();
  }

  /** @param {HTMLInputElement} input @param {ClipboardEvent} event */
  paste(input, event) {
    const paste = event.clipboardData?.getData("text/plain") ?? "";
    if (!SEVERAL.test(paste.trim())) return;
    event.preventDefault();
    const [row, column] = this.placeOf(input);
    this.typedIn.delete(input);
    this.on.paste({ paste, sheet: this.name, row, column });
  }

  /** @param {number} row */
  turnTo(row) {
    this.first = Math.floor(row / PAGE) * PAGE;
    this.show(this.rows);
  }

  /** What is being typed stays as it is. @param {Cell[][]} rows */
  show(rows) {
    this.rows = rows;
    this.first = Math.min(this.first, Math.floor(rows.length / PAGE) * PAGE);
    const count = Math.min(PAGE, rows.length + 1 - this.first);
    while (this.body.rows.length > count) this.body.deleteRow(-1);
    while (this.body.rows.length < count) this.body.append(this.blankRow());
    [...this.body.rows].forEach((line, i) => {
      const [number, values] = [this.first + i + 1, rows[this.first + i]];
      line.cells[0].textContent = values ? String(number) : "+";
      this.columns.forEach(({ title, flag, shown }, c) => {
        const [cell, value] = [line.cells[c + 1].children[0], values?.[c] ?? ""];
        if (shown) {
          Object.assign(cell, { title: value, textContent: value });
          return;
        }
        cell.ariaLabel = `${title} of ${this.name.toLowerCase()} row ${number}`;
        if (flag) Object.assign(cell, { checked: Boolean(value), disabled: !values });
        else if (cell instanceof HTMLInputElement && !this.typedIn.has(cell) && cell.value !== value)
          cell.value = String(value);
      });
      Object.assign(line.cells[this.columns.length + 1].children[0], {
        hidden: !values,
        ariaLabel: `Remove ${this.name.toLowerCase()} row ${number}`,
      });
    });
    /** @param {string} text @param {string} ariaLabel @param {number} row */
    const turn = (text, ariaLabel, row) =>
      make("button", { ariaLabel, disabled: row < 0 || row > rows.length, onclick: () => this.turnTo(row) }, text);
    const range = `${this.first + 1}–${Math.min(this.first + PAGE, rows.length)} of ${rows.length.toLocaleString("en-US")}`;
    this.pager.hidden = rows.length < PAGE;
    this.pager.replaceChildren(
      turn("‹", "Earlier rows", this.first - PAGE),
      range,
      turn("›", "Later rows", this.first + PAGE),
      turn("»", "Last rows", rows.length),
    );
  }

  blankRow() {
    const cells = this.columns.map(({ flag, shown }) => {
      if (shown) return make("span", { className: shown });
      const input = make("input", flag ? { type: "checkbox" } : { spellcheck: false, autocomplete: "off" });
      input.onchange = () => this.commit(input);
      input.onkeydown = (event) => this.move(input, event);
      input.onpaste = (event) => this.paste(input, event);
      input.oninput = () => this.typedIn.add(input);
      input.onfocus = () => input.select();
      return input;
    });
    const remove = make("button", { tabIndex: -1 }, "×");
    remove.onclick = once(() => this.on.remove(this.placeOf(remove)[0]));
    return make("tr", {}, make("th", { scope: "row" }), ...[...cells, remove].map((cell) => make("td", {}, cell)));
  }
}
