// Where a textbook graph has its action dots, arrows and labels, given where its states are.
// Each part takes the place, of a few that it tries, in which it meets the least ink.

/**
 * @typedef {{name: string, centre: Point, start: number, acts: boolean, entry?: number, handle?: number}} DrawnState
 * @typedef {{row: number, next: string, centre: Point, text: string}} Outcome
 * @typedef {{state: string, name: string, longest: string, centre: Point, outcomes: Outcome[]}} Action
 * @typedef {ReturnType<typeof bowed>} Line
 * @typedef {Action & {dot: Point, spot: number[], label: Point, stem: Line, arrows: (Outcome & Line & {label: Point})[]}} DrawnAction
 */

export const [WIDTH, HEIGHT, RADIUS] = [704, 480, 32];
const [MARGIN_X, MARGIN_Y, CELL] = [62, 56, 8];
const [COLUMNS, ROWS] = [WIDTH / CELL, Math.ceil(HEIGHT / CELL)];
const TURNS = Array.from({ length: 24 }, (_, i) => (2 * Math.PI * i) / 24);

/** @param {number} x @param {number} y */
export const toPixels = (x, y) => [MARGIN_X + x * (WIDTH - 2 * MARGIN_X), MARGIN_Y + y * (HEIGHT - 2 * MARGIN_Y)];
/** @param {Point} point */
export const toPlace = ([x, y]) =>
  [(x - MARGIN_X) / (WIDTH - 2 * MARGIN_X), (y - MARGIN_Y) / (HEIGHT - 2 * MARGIN_Y)].map(
    (share) => Math.round(1000 * Math.min(Math.max(share, 0), 1)) / 1000,
  );
/** @type {(a: Point, b: Point) => number} */
export const apart = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);
/** @param {Point} from @param {Point} to */
export const heading = (from, to) => Math.atan2(to[1] - from[1], to[0] - from[0]);
/** @param {Point} from @param {number} turn @param {number} length */
export const stepped = ([x, y], turn, length) => [x + length * Math.cos(turn), y + length * Math.sin(turn)];
/** @type {<Option extends {cost: number}>(options: Option[]) => Option} */
const cheapest = (options) => options.reduce((best, each) => (each.cost < best.cost ? each : best));

class Ink {
  cells = new Float32Array(COLUMNS * ROWS);

  /** @param {Point} point */
  at([x, y]) {
    return x < 6 || y < 6 || x >= WIDTH - 6 || y >= HEIGHT - 6
      ? 30
      : this.cells[((y / CELL) | 0) * COLUMNS + ((x / CELL) | 0)];
  }

  /** @param {Point[]} points */
  under(points) {
    return points.reduce((sum, point) => sum + this.at(point), 0);
  }

  /** @param {Point} centre @param {number} radius @param {number} amount */
  blot([x, y], radius, amount) {
    for (let row = Math.max(0, ((y - radius) / CELL) | 0); row < ROWS && row * CELL < y + radius; row++) {
      for (
        let column = Math.max(0, ((x - radius) / CELL) | 0);
        column < COLUMNS && column * CELL < x + radius;
        column++
      ) {
        if (apart([(column + 0.5) * CELL, (row + 0.5) * CELL], [x, y]) < radius)
          this.cells[row * COLUMNS + column] += amount;
      }
    }
  }

  /** @param {Point[]} points @param {number} amount */
  stroke(points, amount, radius = 14) {
    for (const point of points) this.blot(point, radius, amount);
  }
}

/**
 * A bowed line from a point to a state's rim, with points along it.
 * @param {Point} from @param {Point} centre @param {number} bend
 */
function bowed(from, centre, bend) {
  const turn = heading(from, centre);
  const control = stepped(stepped(from, turn, apart(from, centre) / 2), turn + Math.PI / 2, bend * apart(from, centre));
  const to = stepped(centre, heading(centre, control), RADIUS + 1);
  /** @param {number} t */
  const along = (t) => {
    const [a, b, c] = [(1 - t) * (1 - t), 2 * t * (1 - t), t * t];
    return [a * from[0] + b * control[0] + c * to[0], a * from[1] + b * control[1] + c * to[1]];
  };
  const count = Math.max(4, Math.round((apart(from, control) + apart(control, to)) / 10));
  const points = [];
  for (let i = 1; i < count; i++) points.push(along(i / count));
  return { from, control, to, along, points };
}

/** @param {Point} centre @param {string} text @param {number} size */
function boxPoints([x, y], text, size) {
  const half = (0.56 * size * text.length + 8) / 2;
  const count = Math.ceil(half / 6);
  return Array.from({ length: 2 * count + 1 }, (_, i) =>
    [-6, 6].map((dy) => [x + ((i - count) * half) / count, y + dy]),
  ).flat();
}

/**
 * The dot of one action at `dot`, with its arrows as they would best run from there.
 * @param {Action} action @param {Point} dot @param {Ink} ink
 */
function routed(action, dot, ink) {
  const { centre, outcomes } = action;
  const stem = bowed(dot, centre, 0);
  const own = stem.points.slice(2);
  let cost = ink.under(stem.points) + 6 * ink.at(dot) + 0.3 * stem.points.length;
  const arrows = outcomes.map((outcome) => {
    const loops = outcome.centre === centre;
    const options = (loops ? [0.55, -0.55, 0.85, -0.85] : [0, 0.15, -0.15, 0.32, -0.32]).map((bend) => {
      const arrow = bowed(dot, outcome.centre, bend);
      const kink = 1 - Math.cos(heading(centre, dot) - heading(dot, arrow.control));
      const probes = [arrow.along(0.35), arrow.along(0.65), arrow.to];
      const crowded = probes.filter((probe) => own.some((point) => apart(point, probe) < 19)).length;
      const cramped = Math.max(0, 10 - arrow.points.length); // its label needs room
      return {
        arrow,
        cost:
          ink.under(arrow.points) +
          0.3 * arrow.points.length +
          (loops ? 0 : 5 * kink) +
          15 * crowded +
          4 * cramped +
          3 * Math.abs(bend),
      };
    });
    const best = cheapest(options);
    own.push(...best.arrow.points.slice(2));
    cost += best.cost;
    return best.arrow;
  });
  return { dot, stem, arrows, cost };
}

/** @param {DrawnAction} action @param {Ink} ink @param {number} sign */
function inked(action, ink, sign) {
  for (const line of [action.stem, ...action.arrows]) ink.stroke(line.points, sign);
  for (const arrow of action.arrows) ink.blot(arrow.along(0.5), 30, 1.5 * sign);
  ink.blot(action.dot, 30, 3 * sign);
}

/**
 * `turns` holds the turn and distance of each action's dot, to keep while a state is dragged.
 * @param {DrawnState[]} states @param {Action[]} actions @param {number[][] | undefined} turns
 */
export function route(states, actions, turns = undefined) {
  const ink = new Ink();
  for (const { centre } of states) ink.blot(centre, RADIUS - 4, 25);
  /** @type {DrawnAction[]} */
  const placed = [];
  for (let pass = 0; pass < (turns ? 1 : 3); pass++) {
    actions.forEach((action, i) => {
      if (placed[i]) inked(placed[i], ink, -1);
      const spots = turns ? [turns[i]] : TURNS.flatMap((turn) => [104, 135, 170].map((distance) => [turn, distance]));
      /** @param {Point} dot */
      const near = (dot) =>
        states.filter(({ centre }) => centre !== action.centre && apart(centre, dot) < 2.4 * RADIUS).length;
      const { spot, lines } = cheapest(
        spots.map((spot) => {
          const lines = routed(action, stepped(action.centre, spot[0], spot[1]), ink);
          return { spot, lines, cost: lines.cost + 60 * near(lines.dot) };
        }),
      );
      const arrows = lines.arrows.map((arrow, j) => ({ ...action.outcomes[j], ...arrow, label: lines.dot }));
      placed[i] = { ...action, ...lines, arrows, spot, label: lines.dot };
      inked(placed[i], ink, 1);
    });
  }

  const marks = new Ink();
  for (const { centre } of states) marks.blot(centre, RADIUS + 6, 20);
  for (const { stem, arrows, dot } of placed) {
    for (const line of [stem, ...arrows]) marks.stroke(line.points, 1, 8);
    marks.blot(dot, 12, 20);
    for (const { to } of arrows) marks.blot(to, 12, 10);
  }
  /** @param {string} text @param {number} size @param {[Point, number][]} options */
  const settle = (text, size, options) => {
    const { at } = cheapest(options.map(([at, cost]) => ({ at, cost: cost + marks.under(boxPoints(at, text, size)) })));
    marks.stroke(boxPoints(at, text, size), 8, 9);
    return at;
  };
  for (const arrow of placed.flatMap(({ arrows }) => arrows).filter(({ text }) => text)) {
    marks.stroke(arrow.points, -1, 8);
    arrow.label = settle(
      arrow.text,
      15,
      [0.3, 0.4, 0.5, 0.6, 0.7].map((t) => [arrow.along(t), 10 * Math.abs(t - 0.48)]),
    );
    marks.stroke(arrow.points, 1, 8);
  }
  for (const action of placed) {
    const reach = 4.8 * action.longest.length + 14;
    /** @type {[Point, number][]} */
    const around = TURNS.flatMap((turn, i) =>
      [0, 12].map(
        (further) =>
          /** @type {[Point, number]} */ ([
            [action.dot[0] + (reach + further) * Math.cos(turn), action.dot[1] + (21 + further) * Math.sin(turn)],
            1 + Math.sin(turn) + (i % 3 ? 1 : 0) + further / 4,
          ]),
      ),
    );
    action.label = settle(action.longest, 17, around);
  }
  for (const state of states) {
    /** @param {number} liked */
    const freest = (liked) => {
      /** @param {number} turn */
      const ray = (turn) => [10, 20, 30].map((beyond) => stepped(state.centre, turn, RADIUS + beyond));
      const { turn } = cheapest(TURNS.map((turn) => ({ turn, cost: marks.under(ray(turn)) - Math.cos(turn - liked) })));
      marks.stroke(ray(turn), 10, 18);
      return turn;
    };
    if (state.start) state.entry = freest(Math.PI);
    state.handle = freest(Math.PI / 4);
  }
  return placed;
}
