// What the views share, and what outlasts a change of page.

/** @type {Store} */
export const store = { playheadStep: undefined, history: undefined, sweep: undefined };

const changes = new EventTarget();

/** @param {Partial<Store>} fields */
export function update(fields) {
  Object.assign(store, fields);
  for (const name in fields) changes.dispatchEvent(new Event(name));
}

/** Calls `listener` at each update of a field, while `owner` is on the page. @type {Subscribe} */
export function subscribe(name, owner, listener) {
  const call = () => (owner.isConnected ? listener() : changes.removeEventListener(name, call));
  changes.addEventListener(name, call);
}

let unfinished = 0;

/** Marks the page as `data-drawing` until the work has ended. @template T @param {Promise<T>} work */
export async function whileDrawing(work) {
  document.documentElement.toggleAttribute("data-drawing", ++unfinished > 0);
  try {
    return await work;
  } finally {
    document.documentElement.toggleAttribute("data-drawing", --unfinished > 0);
  }
}
