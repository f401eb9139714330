// The selected agent's policy over everyone's territories, and the strokes that change them.

import { blank, css, mixed } from "../lib/colour.js";
import { wayBetween } from "../lib/dom.js";
import { readable } from "../lib/numbers.js";
import { Diagram } from "../mdp_view/diagram.js";

const TALLEST = 300;

export class PolicyPicture {
  /** @type {{seen: Map<number, number[] | undefined>, last: Pointer, action: number, clears: boolean} | undefined} */
  stroke;

  /** @param {import("./team_editor.js").default} editor */
  constructor(editor) {
    this.editor = editor;
    this.canvas = editor.$(".picture canvas", HTMLCanvasElement);
    this.svg = editor.$(".picture svg", SVGSVGElement);
    this.diagram = new Diagram(this.svg);
    const box = editor.$(".picture");
    box.onpointerdown = (event) => {
      if (event.button) return;
      this.stroke = { seen: new Map(), last: event, action: 0, clears: false };
      this.touch(event, this.diagram.partOf(event.target));
      box.setPointerCapture(event.pointerId);
    };
    box.onpointermove = (event) => {
      if (!this.stroke || editor.data.draft || editor.tool === "start") return;
      for (const place of wayBetween(this.stroke.last, event)) this.touch(place);
    };
    box.onpointerup = box.onpointercancel = () => {
      const edit = this.edit;
      this.stroke = undefined;
      if (edit) editor.send(edit);
    };
  }

  /** @param {Pointer} event @param {import("../mdp_view/diagram.js").Part} [part] */
  touch(event, part) {
    const { editor, stroke } = this;
    const { mdp, lead } = editor;
    if (!stroke) return;
    stroke.last = event;
    let pair = (editor.data.draft ? undefined : this.canvas.picture?.pairAt(event)) ?? NaN;
    if (part?.action) pair = mdp.states.indexOf(part.action.state) * mdp.A + mdp.actions.indexOf(part.action.name);
    const state = part?.state ? mdp.states.indexOf(part.state.name) : Math.floor(pair / mdp.A);
    if (!mdp.pairsOf(state).length || stroke.seen.has(state)) return;
    // A stroke repeats its first move, and one that begins on a certain move or a home takes it away.
    if (!stroke.seen.size)
      Object.assign(stroke, {
        action: pair % mdp.A,
        clears: editor.tool === "territory" ? lead.home.includes(state) : lead.policy[pair] === 1,
      });
    const isKnown = pair >= 0;
    stroke.seen.set(
      state,
      isKnown && mdp.live[state * mdp.A + stroke.action]
        ? mdp.actions.map((_, a) => Number(stroke.clears ? mdp.live[state * mdp.A + a] : a === stroke.action))
        : undefined,
    );
    editor.state = state;
    editor.draw();
  }

  /** What the stroke under way would do. */
  get edit() {
    const { editor, stroke } = this;
    if (!stroke?.seen.size) return undefined;
    const [agents, names] = [editor.selected, [...stroke.seen.keys()].map((state) => editor.mdp.states[state])];
    if (editor.tool === "start") return { agents, start: names[0] };
    if (editor.tool === "territory") return { agents, territory: names, inside: !stroke.clears };
    const moves = [...stroke.seen].flatMap(([state, row]) =>
      row ? [/** @type {[number, number[]]} */ ([state, row])] : [],
    );
    return moves.length ? { agents, moves } : undefined;
  }

  draw() {
    const { editor } = this;
    const { mdp, theme, data, lead } = editor;
    const owners = mdp.states.map(() => /** @type {Card[]} */ ([]));
    for (const card of editor.cards) for (const state of card.home) owners[state].push(card);
    /** @param {Card} card */
    const shade = (card) =>
      mixed(
        blank(theme),
        editor.colourOf(card),
        editor.isSelected(card) ? 0.6 : editor.tool === "territory" ? 0.45 : 0.2,
      );
    const shades = owners.map((cards) =>
      cards.toSorted((a, b) => Number(editor.isSelected(b)) - Number(editor.isSelected(a))).map(shade),
    );
    const starts = lead.starts.length < mdp.S && (lead.ownStart || editor.tool === "start") ? lead.starts : [];
    this.canvas.hidden = Boolean(data.draft);
    this.svg.toggleAttribute("hidden", !data.draft);
    if (data.draft) this.drawGraph(data.draft, shades, starts);
    else this.drawCanvas(shades, starts, owners);
  }

  /** @param {Draft} draft @param {Colour[][]} shades @param {number[]} starts */
  drawGraph(draft, shades, starts) {
    const { mdp, lead } = this.editor;
    /** @param {string} name */
    const index = (name) => mdp.states.indexOf(name);
    this.diagram.arrange({
      ...draft,
      states: draft.states.map(([name, x, y]) => [name, x, y, Number(starts.includes(index(name)))]),
    });
    this.diagram.draw({
      hidesOutcomes: true,
      state: ({ name }) => ({ fill: shades[index(name)][0] && css(shades[index(name)][0]) }),
      action: ({ state, name }) => {
        const chance = lead.policy[index(state) * mdp.A + mdp.actions.indexOf(name)];
        return chance > 0
          ? { colour: css(this.editor.colourOf(lead)), width: 1 + 5 * chance, note: ` ${readable(100 * chance, 2)}%` }
          : { width: 1, faint: true };
      },
    });
    this.diagram.crop();
  }

  /** @param {Colour[][]} shades @param {number[]} starts @param {Card[][]} owners */
  drawCanvas(shades, starts, owners) {
    const { editor } = this;
    const { mdp, theme, lead } = editor;
    const picture = mdp.on(
      this.canvas,
      mdp.fit(editor.$(".picture").clientWidth, Math.max(TALLEST, mdp.kind === "grid" ? 0 : 14 * Math.min(mdp.S, 24))),
      theme,
    );
    shades.forEach((colours, state) => {
      picture.fillState(state, colours[0] ?? blank(theme));
      if (colours[1] && mdp.kind === "grid") picture.corner(state, colours[1]);
    });
    if (editor.tool === "territory") {
      owners.forEach(([owner], state) => {
        if (owner && picture.scale > 16 && mdp.kind === "grid")
          picture.text(String(owner.agents[0]), ...picture.stateCentre(state), 12, theme.ink);
      });
    } else
      mdp.live.forEach((live, pair) => {
        if (live && lead.policy[pair] > 0) picture.chance(pair, lead.policy[pair], theme.ink);
      });
    if (editor.tool !== "territory" || mdp.kind !== "grid") picture.names();
    for (const state of starts) picture.outline(state, css(editor.colourOf(lead)), 3);
    if (editor.tool === "moves") picture.outline(editor.state, theme.ink, 1.5);
  }
}
