// The map of who goes where: each place in its busiest agent's colour, the greyer the more evenly it is shared.
import { agentColour, blank, css, grey, inkOn, mixed } from "../lib/colour.js";
import { apart } from "../mdp_view/diagram_routes.js";
import { shareScale, tint } from "./share_maps.js";

const MOST_BADGES = 40;
const REACH = 2.9; // cells from the heart of a patch to its edge
const [LEAST_PATCH, MOST_SPLIT] = [14, 100]; // cells

/** @param {MdpCanvas} picture @param {TeamData} team @param {number} [lit] @param {Values} [litShares] */
export function drawOwners(picture, team, lit, litShares) {
  const { theme, mdp } = picture;
  const litScale = litShares && shareScale(litShares);
  /** @type {Map<number, Map<string, Point>>} */
  const owned = new Map();
  /** @param {number} pair */
  const colourOf = (pair) => {
    if (!(team.mean[pair] > 0)) return blank(theme);
    const [owner, strength] = [team.owner[pair], team.strength[pair]];
    const colour = mixed(grey(theme), agentColour(team.colours, owner), Math.sqrt(strength));
    const place = team.byState ? picture.stateCentre(Math.floor(pair / mdp.A)) : picture.beside(pair, true);
    if (strength > 0.3) owned.set(owner, (owned.get(owner) ?? new Map()).set(String(place), place));
    if (!litScale || lit === undefined) return colour;
    return litShares[pair] > 0
      ? tint(agentColour(team.colours, lit), litScale.level(litShares[pair]), theme)
      : mixed(colour, blank(theme), 0.88);
  };
  picture.fillPairs(colourOf, (pair) => team.busiestShares[pair], team.byState && !litShares);
  mdp.live.forEach((live, pair) => {
    if (picture.showsPairs && live && !(team.mean[pair] > 0)) {
      picture.fillPair(pair, blank(theme));
      picture.text("×", ...picture.pairCentre(pair), 11, theme.ink);
    }
  });
  drawBadges(picture, team, owned, lit);
}

/**
 * Each agent's number, amid what it owns.
 * @param {MdpCanvas} picture @param {TeamData} team @param {Map<number, Map<string, Point>>} owned
 * @param {number} [lit]
 */
function drawBadges(picture, team, owned, lit) {
  const { mdp, theme, scale, pen } = picture;
  const [isGrid, isInDisc] = [mdp.kind === "grid", mdp.kind === "graph" && team.byState];
  const radius = owned.size > 12 || mdp.kind === "graph" ? 8 : 9.5;
  const taken = isGrid ? mdp.letters.map(([x, y]) => [x * scale, y * scale]) : [];
  /** @type {(gap: number) => (point: Point) => boolean} */
  const isFree = (gap) => (point) => taken.every((other) => apart(point, other) >= gap * radius);
  const patches = [...owned].flatMap(([agent, places]) =>
    patchesOf([...places.values()], picture, isInDisc).map((points) => ({ agent, points })),
  );
  for (const { agent, points } of patches.slice(0, MOST_BADGES)) {
    const heart = heartOf(points, REACH * scale);
    const near = points.sort((a, b) => apart(a, heart) - apart(b, heart)).slice(0, 200);
    const isAmongThem = isGrid && apart(near[0], heart) < 0.75 * scale;
    const corners = isGrid ? near.map(([x, y]) => [x - 0.33 * scale, y - 0.33 * scale]) : [];
    const at = [...(isAmongThem ? [heart] : []), ...near].find(isFree(1.85)) ?? corners.find(isFree(1.3));
    if (!at) continue;
    taken.push(at);
    if (lit !== undefined && lit !== agent) continue;

    const label = (team.twins.find((twins) => twins[0] === agent) ?? [agent]).join(", ");
    const size = isInDisc ? 14 : radius * (label.length === 2 ? 1.2 : 1.4);
    pen.font = `700 ${size}px ${theme.family}`;
    const half = Math.max(radius, pen.measureText(label).width / 2 + 3);
    const x = Math.min(Math.max(at[0], half), picture.width - half);
    const y = Math.min(Math.max(at[1] + (isInDisc ? 0.3 * scale : 0), radius), picture.height - radius);
    const isOnItsColour = mdp.kind === "tiles" && points.length >= LEAST_PATCH && points.length <= MOST_SPLIT;
    const colour = agentColour(team.colours, agent);
    const isPlain = isGrid || isInDisc;
    Object.assign(pen, { fillStyle: isPlain ? theme.paper : css(colour), strokeStyle: theme.paper, lineWidth: 1.5 });
    pen.beginPath();
    pen.roundRect(x - half + 0.75, y - radius + 0.75, 2 * half - 1.5, 2 * radius - 1.5, radius);
    pen.fill();
    if (!isOnItsColour) pen.stroke();
    picture.text(label, x, y + 0.5, size, isPlain ? theme.ink : inkOn(colour), Infinity, 700);
  }
}

/**
 * The parts of an agent's places that each get its number: a graph's states, and large patches of tiles.
 * @param {Point[]} points @param {MdpCanvas} picture @param {boolean} isInDisc
 */
function patchesOf(points, { mdp, scale }, isInDisc) {
  if (isInDisc) return points.map((point) => [point]);
  if (mdp.kind !== "tiles" || points.length > MOST_SPLIT) return [points];
  const patches = [];
  for (let rest = points; rest.length; ) {
    const heart = heartOf(rest, REACH * scale);
    /** @param {Point} point */
    const isNear = (point) => apart(point, heart) <= REACH * scale;
    patches.push(rest.filter(isNear));
    rest = rest.filter((point) => !isNear(point));
  }
  return patches.sort((a, b) => b.length - a.length).filter((patch, i) => !i || patch.length >= LEAST_PATCH);
}

/** @param {Point[]} points */
const middle = (points) => [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);

/**
 * The middle of a central cluster of the points. The middle of all may lie between two.
 * @param {Point[]} points @param {number} reach
 */
function heartOf(points, reach) {
  const all = middle(points);
  let heart = points.reduce((a, b) => (apart(b, all) < apart(a, all) ? b : a));
  for (let step = 0; step < 8; step++) heart = middle(points.filter((point) => apart(point, heart) <= reach));
  return heart;
}
