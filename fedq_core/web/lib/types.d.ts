// The types that the scripts share, and what Python sends, by the function that makes it.

type Colour = number[]; // red, green and blue, from 0 to 255
type Point = number[]; // x and y
type Place = [x: number, y: number];
type Pointer = { clientX: number; clientY: number };
type Ramp = string[][]; // for light pages and for dark
type Values = Float32Array | Float64Array | Uint8Array;
type Find = <Kind extends Element = HTMLElement>(selector: string, kind?: new () => Kind) => Kind;
type Properties<Kind> = Partial<Omit<Kind, "style" | "value" | "min" | "max">> & {
  style?: string;
} & Partial<Record<"value" | "min" | "max", string | number>>;

type MdpLayout = import("../mdp_view/mdp_layout.js").MdpLayout;
type MdpCanvas = import("../mdp_view/mdp_canvas.js").MdpCanvas;

/** plotly.js is loaded as a plain script, before any view that needs it. It ships no types. */
declare const Plotly: any;
type Chart = { data: any[]; layout: Record<string, any> };
type PlotlyEvent = { points: { customdata: unknown }[] };
interface PlotlyElement extends HTMLElement {
  _fullLayout: Chart["layout"];
  _fullData: Chart["data"];
  on(name: string, listener: (event: PlotlyEvent) => void): void;
}

/** The default export of a module that a host can show. It is made with its element and a Channel. */
interface View {
  receive(data: unknown): void;
}

/** A view's way to Python. A handout has none. */
interface Channel<Event = object> {
  /** Settles once Python has answered. */
  send(event: Event): Promise<void>;
  /** The events that what Python last sent does not hold yet. */
  pending: Event[];
}

type Receipt = { session: string; sender: string; count: number };

/** What Streamlit gives the default export of a component. */
interface Component {
  parentElement: HTMLElement;
  data: { module: string; json: string; receipt: Receipt; plotly: string };
  setStateValue: (name: string, value: unknown) => void;
}

interface Store {
  /** Unless the playhead is at the end. */
  playheadStep: number | undefined;
  history: TableHistory | undefined;
  /** On Explore: asks for the run at a held slider's value, which then arrives as `preview`. */
  askForPreview?: (change: Change & { ofAgents: boolean }) => Promise<void> | undefined;
  preview?: Results;
  /** The `scale` of the coverage number with this key, if it was not known in time. */
  ceiling?: { key: string; scale: string };
  /** The latest state of a sweep that is being computed. */
  sweep: SweepData | undefined;
}
type SweepData = {
  /** What is being shown, and how many of its points have finished. */
  id: string;
  done: number;
  charts: { chart: Chart; alt: string }[];
  /** The error curves at each finished point, and the point that they show at rest. */
  curves: { point: unknown[]; name: string; chart: Chart }[];
  selected: unknown[];
};
type Subscribe = (name: keyof Store, owner: Element, listener: () => void) => void;

interface HTMLCanvasElement {
  /** What was last drawn on it. */
  picture?: MdpCanvas;
}

interface Theme {
  ink: string;
  paper: string;
  family: string;
  dark: boolean;
}

/** The pixels that an MDP takes. */
interface Frame {
  left: number;
  top: number;
  scale: number;
  width: number;
  height: number;
  columns?: number;
}

/** A label, by its distance along an edge in cells. */
type Tick = [number, string];

/** figures.mdp_view.mdp_layout */
interface LayoutData {
  kind: "grid" | "graph" | "matrix" | "tiles";
  states: string[];
  actions: string[];
  size: Point;
  live: Values;
  at: Values;
  sides?: number[];
  walls?: Values;
  letters?: [number, number, string][];
  chances?: Values;
  corner?: string;
  caption?: string;
  top?: Tick[];
  side?: Tick[];
}

/** explain.beyond.traits */
type Traits = Partial<Record<"faulty" | "slow" | "absent", string>>;

/** figures.explore.coverage_numbers */
interface CoverageNumber {
  symbol: string;
  value: string;
  was?: string;
  name: string;
  scale?: string;
  key?: string;
  help: string;
}

/** figures.explore.team */
interface TeamData {
  key: string;
  headline: string;
  traits: Traits[];
  size: number;
  everyone: number;
  kinds: number;
  first: number;
  page: number;
  drawn: number[];
  on: boolean[];
  shares: Values;
  byState: boolean;
  owner: Values;
  strength: Values;
  twins: number[][];
  busiest: Values;
  busiestShares: Values;
  visitors: Values;
  mean: Values;
  imbalance: Values;
  unevenness: number;
  rarest: number | null;
  mostUneven: number | null;
  numbers: CoverageNumber[];
  colours: string[];
}

/** figures.explore.TableHistory.timeline */
interface Timeline {
  key: string;
  slots: number[];
  steps: number[];
  rounds: number[];
  runs: number;
  methods: { label: string; colour: string }[];
  served: boolean;
  answer: string;
  optimum: Values;
  optimal: Values;
}

/** figures.explore.TableHistory.tables */
interface TableHistory {
  key: string;
  tables: Values[];
  periods: (TeamData & { until: number })[];
}

/** figures.explore.run_view */
interface RunData {
  mdp: LayoutData;
  team: TeamData;
  curves: Chart;
  timeline: Timeline;
  history?: TableHistory;
  ramps: Record<"share" | "value" | "signed", Ramp>;
  view: {
    measure: string;
    axis: string;
    log_y: boolean;
    log_x: boolean;
    team_map: string;
    tables: string;
    step: number | null;
  };
  logRefused: boolean;
  measures: Record<string, string>;
  axes: Record<string, string>;
  aside: string;
  before: boolean;
  pins: { key: string; letter: string; name: string; waits: string; refused: string }[];
  large: boolean;
}

/** figures.merge_balance.merge_balance */
interface Balance {
  before: number;
  merged: number | null;
  discs: Disc[];
  sum: string;
  step: number | null;
  updates: [number, string][];
  absent: number;
}

interface Disc {
  agent: number | null;
  label: string;
  share: number;
  weight: number;
  arrived: boolean;
  start: number;
  end: number;
  sent: number;
  visits: number;
  steps: number[];
  values: Values | null;
}

/** figures.round.round_view */
interface RoundData {
  key: string;
  jump?: number;
  mdp: LayoutData;
  agents: number[];
  everyone: number;
  traits: Traits[];
  colours: string[];
  methods: { label: string; colour: string }[];
  pair: number | null;
  truth: number | null;
  range: number[];
  ramp: Ramp;
  lastRound: number;
  rounds: PlayedRound[];
}

interface PlayedRound {
  number: number;
  steps: number;
  began: number;
  pairs: Values | null;
  next: Values | null;
  written: Values | null;
  arrived: boolean[];
  methods: { before: Values; merged: Values | null; error: number; balance: Balance | null }[];
}

/** A moment in a round: the steps taken, and from 0 to 1 how far the merge has come. */
interface Moment {
  t: number;
  steps: number;
  merging: number;
}

/** figures.lessons.course, outline and scene. An option or a choice is its text and its markup. */
interface CourseData {
  lessons: [string, string][];
  challenges?: [string, string][];
  glossary: string;
}

interface Outline {
  /** It changes with any edit of the lesson. */
  edition: string;
  titleHtml: string;
  choices: [string, string][];
  answer: string;
  at: string[];
  controls: { labelHtml: string; options: [string, string][]; start: string }[];
}

interface Scene {
  introductionHtml: string;
  questionHtml: string;
  readingHtml: string;
  answer: { holds: boolean; takeawayHtml: string } | null;
  runs: number;
  run?: RunData;
  withTeam?: boolean;
  round?: RoundData;
  curves?: Chart;
}

/** figures.controls */
interface Control {
  kind: "dial" | "switch" | "menu" | "pills" | "group";
  name: string;
  title: string;
  value: string | boolean | string[];
  label?: string;
  helpHtml?: string;
  stops?: string[];
  options?: string[][];
  controls?: Control[];
  idle?: boolean;
  locked?: boolean;
}

/** Changes with the same `gesture` are one, to Undo and to "before". */
interface Change {
  set: string;
  value: string | boolean;
  gesture?: string;
}

/** ui.views.comparison.results */
interface Results {
  run?: RunData;
  verdictHtml: string;
}

/** ui.views.explore.show */
interface WorkbenchData extends Results {
  mode: "look" | "world" | "team";
  /** Those that a challenge leaves open. */
  modes: string[];
  world?: WorldData;
  team?: TeamEditorData;
  dock: Control[][];
  why: boolean;
  presenting: boolean;
}

interface ModeData {
  editor: "picture" | "graph" | "table" | "file";
  menu: Control;
  remarks: { html: string; offer: string; event: object | null }[];
}

type GridData = { rows: string[]; rewards: [row: number, column: number, reward: number][] };
type OptimumData = { mdp: LayoutData; q: Values; optimal: Values; ramp: Ramp };

/** ui.views.world.contents */
interface WorldData extends ModeData {
  headline: string;
  grid?: GridData;
  draft?: MdpEditorData;
  optimum: OptimumData;
  settings: Control[];
}

/** ui.views.team.contents, with figures.team_editor.team_editor */
interface TeamEditorData extends ModeData {
  mdp: LayoutData;
  draft: Draft | null;
  selected: number[];
  lead: Agent;
  homes: [agent: number, states: number[]][];
  kinds: Record<string, string>;
  colours: string[];
  who: Control[];
  settings: Control[];
  wholeTeam: Control[];
}

interface Agent {
  number: number;
  kind: string;
  home: number[];
  starts: number[];
  ownStart: boolean;
  policy: Values;
  shares: Values;
}

type Cell = string | boolean;
type DraftState = [name: string, x: number, y: number, start: number];
type DraftRow = [state: string, action: string, next: string, chance: string, reward: string, ends: boolean];

/** experiment.drafts.Draft */
interface Draft {
  states: DraftState[];
  actions: string[];
  rows: DraftRow[];
  renamed?: string[][];
}

/** figures.mdp_editor.mdp_editor */
interface MdpEditorData {
  draft: Draft;
  faults: Record<number, string>;
  values: [string, [value: number, best: string[]]][];
  most: Record<"states" | "actions" | "outcomes" | "rows", number>;
}

/** What ui.views.team makes of a change to the selected agents. */
interface TeamEdit {
  select?: number;
  keepOthers?: boolean;
  change?: Change;
  kind?: string;
  moves?: [state: number, chances: number[]][];
  refusedChance?: string;
  territory?: string[];
  inside?: boolean;
  start?: string | null;
  add?: number | null;
  remove?: boolean;
}

/** handouts.demo.slider */
type Slider = { name: string; title: string; values: string[]; texts: string[]; start: number };

/** ui.frame.deck.strip */
interface DeckData {
  captions: string[];
  current: number;
  /** Whether the experiment on show is no longer the scene's. */
  isChanged: boolean;
  presenting: boolean;
  dials: Control[];
  editing?: { controls: string[]; offered: string[][]; canUndo: boolean; longestCaption: number };
}

/** ui.frame.challenge.strip */
interface ChallengeData {
  titleHtml: string;
  introductionHtml: string;
  goals: { html: string; holds: boolean }[];
  problem: string;
  link: string;
}
