// What every view needs of the page: elements, its theme and its size.

/** @param {Element} element @returns {Theme} */
export function themeOf(element) {
  const style = getComputedStyle(element);
  const [ink, paper] = ["text", "background"].map((part) => style.getPropertyValue(`--st-${part}-color`).trim());
  return { ink, paper, family: style.fontFamily, dark: Number(style.color.match(/\d+/)?.[0]) > 128 };
}

/**
 * Calls `redraw` when the element's size or the theme changes, and `leave` once it is gone.
 * @param {Element} element @param {() => void} redraw @param {() => void} [leave]
 */
export function watch(element, redraw, leave) {
  const themes = new MutationObserver(() => requestAnimationFrame(redraw));
  themes.observe(document.querySelector(".stApp") ?? document.body, { attributeFilter: ["class"] });
  const sizes = new ResizeObserver(() => {
    if (element.isConnected) return requestAnimationFrame(redraw);
    for (const observer of [sizes, themes]) observer.disconnect();
    leave?.();
  });
  sizes.observe(element);
}

/**
 * Gives `root` a class and our own markup, and returns a way to find its parts.
 * @param {HTMLElement} root @param {string} className @param {string} html
 */
export function fill(root, className, html) {
  root.classList.add(className);
  root.innerHTML = html;
  return finder(root);
}

/** @param {ParentNode} root @returns {Find} */
export const finder = (root) => (selector, kind) => {
  const found = root.querySelector(selector);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`The page lacks ${selector}.`);
  return /** @type {never} */ (found);
};

/**
 * An element. Strings among its children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Properties<HTMLElementTagNameMap[Tag]>} properties @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...(Node | string)} children */
export function makeSvg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** The button that an event is on. @param {Event} event */
export const buttonOf = ({ target }) => (target instanceof Element ? target.closest("button") : null);

/** Marks the button whose value is chosen. @param {Element} group @param {string} value */
export function press(group, value) {
  for (const button of group.querySelectorAll("button")) button.ariaPressed = String(button.value === value);
}

/** The channel of a view within a view, whose events travel under a name. @param {Channel<any>} channel @param {string} name @returns {Channel<any>} */
export const branch = (channel, name) => ({
  send: (event) => channel.send({ [name]: event }),
  get pending() {
    return channel.pending.flatMap((event) => (name in event ? [event[name]] : []));
  },
});

/** For a button whose second click would hit what has moved under it. @param {() => unknown} act */
export const once = (act) => (/** @type {MouseEvent} */ event) => event.detail > 1 || act();

/** Fast drags skip cells, so these are places a few pixels apart on the way. @param {Pointer} from @param {Pointer} to */
export function wayBetween({ clientX: x, clientY: y }, { clientX, clientY }) {
  const steps = Math.max(1, Math.ceil(Math.hypot(clientX - x, clientY - y) / 3));
  return Array.from({ length: steps }, (_, i) => ({
    clientX: x + ((clientX - x) * (i + 1)) / steps,
    clientY: y + ((clientY - y) * (i + 1)) / steps,
  }));
}

/** Whether things may move without being asked to. */
export const mayMove = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Settles once the browser has shown what has been drawn so far. */
export const nextPaint = () => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));

/**
 * The link stays out of the page, where a click on it would close an open panel.
 * @param {string} download The file's name. @param {string} text @param {string} type
 */
export function saveFile(download, text, type) {
  make("a", { href: URL.createObjectURL(new Blob([text], { type })), download }).click();
}
