// Edits of a draft (experiment/drafts.py). Each returns a new one, in which chances still sum to 1.
import { numberIn } from "../lib/numbers.js";

/** @param {string} text */
export const tidied = (text) => text.normalize("NFC").trim().replace(/\s+/g, " ");

/** @param {number} value */
function spelt(value) {
  const decimal = String(Number(value.toFixed(12)));
  const below = [3, 6, 7, 9, 11, 12, 15, 18, 24, 30].find((n) => Math.abs(value * n - Math.round(value * n)) < 1e-11);
  return decimal.length > 10 && below ? `${Math.round(value * below)}/${below}` : decimal;
}

/** Each state and action that has rows, with the numbers of those. @param {Draft} draft */
export function actionsOf(draft) {
  /** @type {Map<string, {state: string, name: string, rows: number[]}>} */
  const found = new Map();
  draft.rows.forEach(([state, name], row) => {
    const key = JSON.stringify([state, name]);
    if (!found.has(key)) found.set(key, { state, name, rows: [] });
    found.get(key)?.rows.push(row);
  });
  return [...found.values()];
}

/** @param {unknown[]} a @param {unknown[]} b */
const isSibling = (a, b) => a[0] === b[0] && a[1] === b[1];
/** @type {<Row extends unknown[]>(row: Row, column: number, value: unknown) => Row} */
const withCell = (row, column, value) => /** @type {never} */ (row.with(column, value));
/** @param {string[]} taken @param {(i: number) => string} nameOf */
const fresh = (taken, nameOf) =>
  Array.from({ length: taken.length + 1 }, (_, i) => nameOf(i + 1)).find((name) => !taken.includes(name)) ?? "";

/**
 * The chances shared out so that they sum to `total`, in proportion to what they were.
 * @param {DraftRow[]} rows @param {number[]} chosen @param {number} total
 */
function sharedOut(rows, chosen, total) {
  /** @param {number} i */
  const chance = (i) => numberIn(rows[i][3]) || 0;
  const sum = chosen.reduce((sum, i) => sum + chance(i), 0);
  return rows.map((row, i) =>
    chosen.includes(i) ? withCell(row, 3, spelt(sum ? (total * chance(i)) / sum : total / chosen.length)) : row,
  );
}

/**
 * Which of an action's other outcomes give way to one: those whose chance was never typed, or else the one that was
 * typed longest ago. `typed` lists the outcomes' keys, the latest last.
 * @param {DraftRow[]} rows @param {number} row @param {string[]} typed
 */
function yielding(rows, row, typed) {
  const others = rows.flatMap((each, i) => (i !== row && isSibling(each, rows[row]) ? [i] : []));
  /** @param {number} i */
  const age = (i) => typed.lastIndexOf(outcomeKey(rows[i]));
  const oldest = Math.min(...others.map(age));
  return [others, others.filter((i) => age(i) === oldest)];
}

/** @param {DraftRow} row */
export const outcomeKey = (row) => JSON.stringify(row.slice(0, 3));

/** @param {Draft} draft @param {number} row @param {string} text @param {string[]} typed */
export function withChance(draft, row, text, typed) {
  const rows = draft.rows.map((each, i) => (i === row ? withCell(each, 3, text) : each));
  const [others, giving] = yielding(rows, row, typed);
  const left = 1 - numberIn(text);
  const kept = others.reduce((sum, i) => sum + (giving.includes(i) ? 0 : numberIn(rows[i][3]) || 0), 0);
  return {
    ...draft,
    rows: kept <= left + 1e-12 ? sharedOut(rows, giving, Math.max(0, left - kept)) : sharedOut(rows, others, left),
  };
}

/**
 * After its action's other rows, with their reward and a fair share of what can give way.
 * @param {Draft} draft @param {string} state @param {string} action @param {string} next @param {string[]} typed
 * @returns {[Draft, number]}
 */
export function withOutcome(draft, state, action, next, typed) {
  const row = draft.rows.findLastIndex((each) => isSibling(each, [state, action])) + 1;
  const rows = draft.rows.toSpliced(row, 0, [state, action, next, "0", draft.rows[row - 1][4], false]);
  const [, giving] = yielding(rows, row, typed);
  const share = giving.reduce((sum, i) => sum + (numberIn(rows[i][3]) || 0), 0) / (giving.length + 1);
  return [withChance({ ...draft, rows }, row, spelt(share), typed), row];
}

/**
 * It takes the first name that other states use and this one does not.
 * @param {Draft} draft @param {string} state @param {string} next @returns {Draft}
 */
export function withAction(draft, state, next) {
  const taken = draft.rows.filter((row) => row[0] === state).map((row) => row[1]);
  const name =
    draft.rows.map((row) => row[1]).find((each) => each && !taken.includes(each)) ?? fresh(taken, (i) => `a${i}`);
  return { ...draft, rows: [...draft.rows, [state, name, next, "1", "0", false]] };
}

/** @param {Draft} draft */
export const stateNames = (draft) => draft.states.map(([name]) => name);

/** @param {Draft} draft @param {Point} place @returns {Draft} */
export function withState(draft, [x, y], name = fresh(stateNames(draft), (i) => `s${i}`)) {
  return { ...draft, states: [...draft.states, [name, x, y, 0]] };
}

/** @param {Draft} draft @param {string} name @param {Point} place @returns {Draft} */
export function withPlace(draft, name, [x, y]) {
  return { ...draft, states: draft.states.map((state) => (state[0] === name ? [name, x, y, state[3]] : state)) };
}

/**
 * Gives a state a weight among the starts, and leaves the others theirs. A tick gives it their mean.
 * @param {Draft} draft @param {string} name @param {boolean | number} on
 */
export function withStart(draft, name, on) {
  const others = draft.states.flatMap((state) => (state[0] !== name && state[3] > 0 ? [state[3]] : []));
  const weight = on === true ? others.reduce((sum, each) => sum + each / others.length, 0) || 1 : Number(on);
  return { ...draft, states: draft.states.map((state) => (state[0] === name ? withCell(state, 3, weight) : state)) };
}

/** @param {Draft} draft @param {number} row @param {number} column @param {string | boolean} value */
export function withRowCell(draft, row, column, value) {
  return { ...draft, rows: draft.rows.map((each, i) => (i === row ? withCell(each, column, value) : each)) };
}

/**
 * The outcomes that remain of an action share what the others had.
 * @param {Draft} draft @param {(row: DraftRow, i: number) => boolean} isGone
 */
export function withoutRows(draft, isGone) {
  const gone = draft.rows.filter(isGone);
  let rows = draft.rows.filter((row, i) => !isGone(row, i));
  for (const action of actionsOf({ ...draft, rows })) {
    if (gone.some((row) => isSibling(row, [action.state, action.name]))) rows = sharedOut(rows, action.rows, 1);
  }
  return { ...draft, rows };
}

/** @param {Draft} draft @param {string} name */
export function withoutState(draft, name) {
  return {
    ...withoutRows(draft, (row) => row[0] === name || row[2] === name),
    states: draft.states.filter((state) => state[0] !== name),
  };
}

/**
 * A terminal state has no action, and so is no start.
 * @param {Draft} draft @param {string} name @param {boolean} on
 */
export function withTerminal(draft, name, on) {
  if (!on) return withAction(draft, name, name);
  const isStart = draft.states.some((state) => state[0] === name && state[3]);
  return withoutRows(isStart ? withStart(draft, name, false) : draft, (row) => row[0] === name);
}

/** @param {Draft} draft @param {string} old @param {string} name @returns {Draft} */
export function withStateName(draft, old, name) {
  /** @param {string} label */
  const follow = (label) => (label === old ? name : label);
  const states = draft.states.map((state) => (state[0] === old ? withCell(state, 0, name) : state));
  return {
    ...draft,
    states,
    rows: draft.rows.map(([state, action, next, ...rest]) => [follow(state), action, follow(next), ...rest]),
    renamed: [[old, name]],
  };
}

/** @param {Draft} draft @param {string} state @param {string} old @param {string} name */
export function withActionName(draft, state, old, name) {
  const actions = draft.actions.includes(name)
    ? draft.actions
    : draft.actions.flatMap((each) => (each === old ? [old, name] : [each]));
  return {
    ...draft,
    actions,
    rows: draft.rows.map((row) => (isSibling(row, [state, old]) ? withCell(row, 1, name) : row)),
    renamed: [[state, old, name]],
  };
}

/** The spot that is farthest from the states, of those on a lattice. @param {DraftState[]} states */
export function freePlace(states) {
  const spots = [0.5, 0.1, 0.9].flatMap((y) => [0.1, 0.5, 0.9, 0.3, 0.7].map((x) => /** @type {Place} */ ([x, y])));
  /** @param {Point} spot */
  const room = ([x, y]) =>
    Math.min(0.75, ...states.slice(0, 50).map((state) => Math.hypot(2 * (state[1] - x), state[2] - y)));
  return spots.reduce((best, spot) => (room(spot) > room(best) + 1e-9 ? spot : best));
}

/**
 * With these rows as typed. States come with the first row that names them, and go with the last.
 * @param {Draft} draft @param {DraftRow[]} typedRows
 */
export function withRows(draft, typedRows) {
  const rows = typedRows.filter((row) => row.slice(0, 5).some(Boolean));
  /** @param {DraftRow[]} rows */
  const named = (rows) => new Set([...rows.map((row) => row[0]), ...rows.map((row) => row[2])].filter(Boolean));
  const [before, after] = [named(draft.rows), named(rows)];
  const states = draft.states.filter(([name]) => after.has(name) || !before.has(name));
  for (const [name] of states) after.delete(name);
  // A name that takes the place of another is that state, retyped.
  const gone = draft.states.filter((state) => !states.includes(state));
  const retyped = after.size === 1 && gone.length === 1 ? gone[0] : undefined;
  for (const name of after) states.push(retyped ? withCell(retyped, 0, name) : [name, ...freePlace(states), 0]);
  return { ...draft, states, rows };
}

/** Why a state or an action cannot have this name, if it cannot. @param {string} name @param {string[]} taken */
export function refusedName(name, taken) {
  if (!name || name.length > 200) return "A name must have 1 to 200 characters.";
  if (taken.includes(name)) return `The name “${name}” is taken.`;
}
