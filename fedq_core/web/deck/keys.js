// The keys of a clicker, for the deck on show. The listener and the wanted scene outlast the view,
// so that no press is lost while one page of the dashboard gives way to another.

/** @type {Record<string, number>} */
const CLICKER = { PageDown: 1, PageUp: -1 };
/** @type {Record<string, number>} */
const ARROWS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Backspace: 0 };

/** @type {{view?: {root: HTMLElement, data: DeckData, go: (scene: number) => void}, wanted?: number, isSent?: boolean}} */
export const stepping = {};

addEventListener(
  "keydown",
  (event) => {
    const { view, wanted } = stepping;
    const { key, target, altKey, ctrlKey, metaKey } = event;
    if (!view || altKey || ctrlKey || metaKey || !(view.root.isConnected || wanted !== undefined)) return;
    const { captions, current, presenting } = view.data;
    // A control that has the focus keeps its arrows. While a deck is being made, it keeps every key.
    const isInUse = target instanceof Element && target.closest("input, select, textarea, [role=slider], [role=grid]");
    const by = isInUse
      ? presenting
        ? CLICKER[key]
        : undefined
      : (CLICKER[key] ?? (presenting ? ARROWS[key] : undefined));
    if (by === undefined || !captions.length) return;
    event.preventDefault();
    event.stopPropagation();
    const scene = (wanted ?? current) + by;
    if (scene < 0 || scene >= captions.length) return;
    if (isInUse && target instanceof HTMLElement) target.blur();
    view.go(scene);
  },
  true,
);
