// The selected agent's policy over its share of the steps, or everyone's territories, and the strokes that change them.

import { shareScale, tint } from "../explore/share_maps.js";
import { blank, css, mixed } from "../lib/colour.js";
import { wayBetween } from "../lib/dom.js";
import { readable } from "../lib/numbers.js";
import { Diagram } from "../mdp_view/diagram.js";

export class PolicyPicture {
  /** @type {{seen: Map<number, number[] | undefined>, last: Pointer, action: number, clears: boolean} | undefined} */
  stroke;

  /** @param {import("./team_editor.js").TeamEditor} editor */
  constructor(editor) {
    this.editor = editor;
    this.canvas = editor.$(".picture canvas", HTMLCanvasElement);
    this.svg = editor.$(".picture svg", SVGSVGElement);
    this.diagram = new Diagram(this.svg, true);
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

  /** What the stroke under way would do. @returns {TeamEdit | undefined} */
  get edit() {
    const { editor, stroke } = this;
    if (!stroke?.seen.size) return undefined;
    const names = [...stroke.seen.keys()].map((state) => editor.mdp.states[state]);
    if (editor.tool === "start") return { start: names[0] };
    if (editor.tool === "territory") return { territory: names, inside: !stroke.clears };
    const moves = [...stroke.seen].flatMap(([state, row]) =>
      row ? [/** @type {[number, number[]]} */ ([state, row])] : [],
    );
    return moves.length ? { moves } : undefined;
  }

  draw() {
    const { editor } = this;
    const { mdp, theme, data, lead } = editor;
    const owners = mdp.states.map(() => /** @type {number[]} */ ([]));
    for (const state of lead.home) owners[state].push(lead.number);
    for (const [agent, home] of data.homes) for (const state of home) owners[state].push(agent);
    const shares = mdp.states.map((_, state) => mdp.pairsOf(state).reduce((sum, pair) => sum + lead.shares[pair], 0));
    const [scale, own] = [shareScale(shares), mixed(blank(theme), editor.colourOf(lead.number), 0.7)];
    /** @param {number} agent */
    const shade = (agent) => (agent === lead.number ? own : mixed(blank(theme), editor.colourOf(agent), 0.3));
    const shades =
      editor.tool === "territory"
        ? owners.map((agents) => agents.map(shade))
        : shares.map((share) => (share > 0 ? [tint(own, scale.level(share), theme)] : []));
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
      state: ({ name }) => ({ fill: shades[index(name)][0] && css(shades[index(name)][0]) }),
      action: ({ state, name }) => {
        const chance = lead.policy[index(state) * mdp.A + mdp.actions.indexOf(name)];
        return chance > 0
          ? {
              colour: css(this.editor.colourOf(lead.number)),
              width: 1 + 5 * chance,
              note: ` ${readable(100 * chance, 2)}%`,
            }
          : { width: 1, faint: true };
      },
    });
    this.diagram.crop();
  }

  /** @param {Colour[][]} shades @param {number[]} starts @param {number[][]} owners */
  drawCanvas(shades, starts, owners) {
    const { editor } = this;
    const { mdp, theme, lead } = editor;
    const picture = mdp.on(
      this.canvas,
      mdp.fit(editor.$(".picture").clientWidth, editor.$(".picture").clientHeight),
      theme,
    );
    shades.forEach((colours, state) => {
      picture.fillState(state, colours[0] ?? blank(theme));
      if (colours[1] && mdp.kind === "grid") picture.corner(state, colours[1]);
    });
    if (editor.tool === "territory") {
      owners.forEach(([owner], state) => {
        if (owner !== undefined && picture.scale > 16 && mdp.kind === "grid")
          picture.text(String(owner), ...picture.stateCentre(state), 12, theme.ink);
      });
    } else
      mdp.live.forEach((live, pair) => {
        if (live && lead.policy[pair] > 0) picture.chance(pair, lead.policy[pair], theme.ink);
      });
    if (editor.tool !== "territory" || mdp.kind !== "grid") picture.names();
    for (const state of starts) picture.outline(state, css(editor.colourOf(lead.number)), 3);
    if (editor.tool === "moves") picture.outline(editor.state, theme.ink, 1.5);
  }
}
