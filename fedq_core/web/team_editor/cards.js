// The team as a row of cards: colour, rule in words, where that takes it, and what its absence would cost.

import { shareScale, tags, tint } from "../explore/share_maps.js";
import { blank, css } from "../lib/colour.js";
import { focusByLabel, make } from "../lib/dom.js";

const [NARROW, WIDE, TALL] = [84, 136, 76]; // the room for a card's map, in pixels

/** @param {import("./team_editor.js").default} editor @param {HTMLElement} row */
export function drawCards(editor, row) {
  const { mdp, theme, data } = editor;
  const across = row.clientWidth - 45 >= data.cards.length * (WIDE + 18) ? WIDE : NARROW;
  row.style.setProperty("--card", `${across + 12}px`);
  const focused = row.querySelector(":focus")?.ariaLabel;
  /** @param {string} text @param {string} ariaLabel @param {TeamEdit} edit */
  const act = (text, ariaLabel, edit, more = {}) =>
    make("button", { ariaLabel, onclick: () => editor.send(edit), ...more }, text);
  const cards = data.cards.map((card) => {
    const { agents, title } = card;
    const canvas = make("canvas", { role: "img", ariaLabel: `Where ${title} spends its steps` });
    drawSharesOf(card, mdp.on(canvas, mdp.fit(across, TALL, false), theme), editor.colourOf(card));
    /** @param {MouseEvent} event */
    const choose = (event) => editor.select(card, event.shiftKey || event.ctrlKey || event.metaKey);
    const face = make(
      "button",
      {
        className: "face",
        ariaLabel: `${title}: ${card.words}`,
        ariaPressed: String(editor.isSelected(card)),
        onclick: choose,
      },
      make("span", { className: "words" }, [card.words, ...card.facts, ...Object.values(card.traits)].join(", ")),
      make("span", { className: "absent" in card.traits ? "map absent" : "map" }, canvas, ...tags(card.traits)),
      make(
        "span",
        { className: "absence" },
        card.misfit || (card.on ? card.absence && `If off: ${card.absence}` : "Switched off"),
      ),
    );
    const tick = make("input", {
      type: "checkbox",
      ariaLabel: `Select ${title}`,
      checked: editor.isSelected(card),
      onchange: () => editor.select(card, true),
    });
    const footer = make(
      "footer",
      {},
      act(
        card.on ? "on" : "off",
        `Switch ${title}`,
        { agents, on: !card.on },
        { role: "switch", ariaChecked: String(card.on) },
      ),
      act("copy", `Copy ${title}`, { add: agents[0] }),
      act("×", `Remove ${title}`, { agents, remove: true }),
    );
    const element = make(
      "article",
      { className: `card${card.on ? "" : " off"}${editor.isSelected(card) ? " selected" : ""}` },
      make("label", {}, tick, make("b", { title }, title)),
      face,
      footer,
    );
    element.style.setProperty("--agent", css(editor.colourOf(card)));
    return element;
  });
  /** @param {string} text @param {string} label @param {number[] | null} agents */
  const turn = (text, label, agents) => (agents ? [act(text, label, { agents }, { className: "more" })] : []);
  const add = act("+ Add", "Add an agent", { add: null }, { className: "more add" });
  const buttons = make(
    "div",
    { className: "beyond" },
    ...turn("‹", "Earlier agents", data.earlier),
    ...turn("›", "Later agents", data.later),
    add,
  );
  row.replaceChildren(make("div", { className: "deck" }, ...cards), buttons);
  focusByLabel(row, focused);
}

/**
 * A small map of a grid shows states, and the others show pairs.
 * @param {Card} card @param {MdpCanvas} picture @param {Colour} colour
 */
function drawSharesOf({ shares }, picture, colour) {
  const { mdp, theme } = picture;
  const byState = mdp.kind === "grid" || mdp.kind === "tiles";
  const values = byState
    ? mdp.states.map((_, state) => mdp.pairsOf(state).reduce((sum, pair) => sum + shares[pair], 0))
    : shares;
  const scale = shareScale(values);
  values.forEach((value, i) => {
    const shade = value > 0 ? tint(colour, scale.level(value), theme) : blank(theme);
    if (byState) picture.fillState(i, shade);
    else if (mdp.live[i]) picture.fillPair(i, shade);
  });
}
