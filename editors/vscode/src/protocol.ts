/** The server's own requests, and the messages between the extension and its webviews. */
import type { Range } from "vscode-languageclient";

export interface Target {
  cpu: string | null;
  waveSize: number | null;
  isAmdgpu: boolean;
  label: string;
  provenance: string;
  isChosen: boolean;
  runLineCpus: string[];
  processors: { name: string; waveSizes: number[] }[];
}

/** Two nulls leave the target to the file and the settings. */
export interface TargetChoice {
  mcpu: string | null;
  waveSize: number | null;
}

export interface Block {
  name: string;
  range: Range;
  instructions: number;
  divergentValues: number;
  terminator: string;
  isDivergentBranch: boolean;
  isJoin: boolean;
  isReachable: boolean;
  loop: number | null;
}

export interface Edge {
  from: number;
  to: number;
  label: string;
  isDivergent: boolean;
  isBack: boolean;
}

export interface Loop {
  header: number;
  parent: number | null;
  hasDivergentExit: boolean;
  isIrreducible: boolean;
}

export interface Graph {
  function: string;
  range: Range;
  target: string;
  blocks: Block[];
  edges: Edge[];
  loops: Loop[];
}

/** Its line and column count from 0. */
export interface Source {
  /** Null if the file was not found. */
  uri: string | null;
  path: string;
  line: number;
  column: number;
}

export interface Isa {
  origin: string;
  isFromLlc: boolean;
  isStale: boolean;
  /** Where the function at the position starts. */
  row: number;
  /** `lineSet` and `source` are indices into the two lists below. */
  rows: { text: string; lineSet: number; source: number | null }[];
  lineSets: number[][];
  sources: Source[];
}

export interface Compilation {
  message: string;
  errors: Range[];
}

/** The `data` of an error. */
export interface Refusal {
  /** `gpu`, `numpy`, or the setting that would help. */
  remedy: string;
}

export interface Comparison {
  /** Names what was compared, and its line. */
  title: string;
  message: string;
  /** Of the machine code, if the two versions were compiled. */
  diff?: string;
  /** With any counterexample, if they were run. */
  report?: string;
}

export interface LaneCell {
  lane: number;
  /** Lanes of one group are served together, so only they can clash. */
  group: number;
  /** In bytes, from the first active lane's address. */
  offset: number;
  /** The same with any run-time stride, such as `3 × %n + 16`. */
  offsetText: string;
  columns: number[];
  clashes: boolean;
}

export interface LaneMap {
  line: number;
  title: string;
  summary: string;
  assumptions: string[];
  columnKind: "bank" | "cache line" | "bytes";
  columnCount: number;
  cells: LaneCell[];
  /** These three are for a race: its two accesses, each column's first byte, and the columns of both. */
  groupTitles: string[];
  columnLabels: string[];
  contested: number[];
  run: LineInRun | null;
}

/** A line in one wave and pass of the user's run. Each list is empty, or has an item for each lane. */
export interface LineInRun {
  title: string;
  waves: number[];
  wave: number;
  passes: number;
  pass: number;
  active: boolean[];
  values: (string | null)[];
  addresses: (string | null)[];
}

export type FromLaneMap = { wave: number } | { pass: number };

export interface Launch {
  function: string;
  names: string[];
  /** What the function's comment says, such as `n=1024 grid=4`. */
  text: string;
}

export interface DumpDiff {
  title: string;
  /** Of the dump's banner. */
  line: number;
  before: string;
  after: string;
}

/** The replies to the requests that take a document and a position. */
export interface Replies {
  "wavelens/target": Target | null;
  "wavelens/settings": { hints: { enabled: boolean } } | null;
  "wavelens/source": Source | null;
  "wavelens/isa": Isa | null;
  "wavelens/compileFailure": { message: string } | null;
  "wavelens/laneMap": LaneMap | null;
  "wavelens/launch": Launch | null;
  "wavelens/dumpDiff": DumpDiff | null;
  "wavelens/dumpSteps": { previous: number | null; next: number | null } | null;
  "wavelens/graph": Graph | null;
}

export type ToGraph =
  | { kind: "graph"; graph: Graph }
  | { kind: "cursor"; block: number | undefined }
  | { kind: "notice"; text: string };

export type ToLaneMap = { kind: "map"; map: LaneMap; file: string } | { kind: "notice"; text: string };

export interface FromGraph {
  /** The one that was clicked. */
  block: number;
}
