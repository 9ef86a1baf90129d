// What traces record: compiles, launches and autotuning. src/query/launch_json.c writes these.
import type { Route } from "./store";

export interface StackFrame {
  file: string;
  line: number;
  function: string;
  text: string;
  /** In Triton, PyTorch or Python's own library. */
  library: boolean;
}

/** `rank` is null for a process that has none. */
export interface RankCount {
  rank: number | null;
  count: number;
}

export interface Compiles {
  /** Cache hits included. */
  count: number;
  cache_hits: number;
  /** Of the first compile that was no cache hit. */
  microseconds: number | null;
  phases: { name: string; microseconds: number }[];
  ranks: RankCount[];
  torch_frame: { name: string } | null;
  /** Outermost first, down to the user's innermost frame. */
  stack: StackFrame[];
}

/** The values that one argument takes. Lists of the page are cut, and `distinct` is null past 10,000. */
export interface Spread {
  name: string;
  varies: boolean;
  distinct: number | null;
  values: { value: string; count: number; first: number }[];
}

/** An estimate for each of `count` launches. */
export interface Roofline {
  count: number;
  first: number;
  programs: number | null;
  requested_bytes: number | null;
  tensor_bytes: number | null;
  bytes: number | null;
  flops: number | null;
  intensity: number | null;
  /** A loop of unknown length was counted once. */
  lower_bound: boolean;
}

export interface Launches {
  count: number;
  benchmarks: number;
  ranks: RankCount[];
  /** False if `irlens run --target` only compiled them. */
  executed: boolean;
  /** The fields below describe this many launches, a sample if it is under `count`. */
  read: number;
  grid: Spread;
  stream: Spread;
  arguments: Spread[];
  note: string | null;
  caller_count: number;
  callers: { count: number; stack: StackFrame[] }[];
  roofline_count: number;
  rooflines: Roofline[];
}

/** Route `kernel/N/history`. */
export interface HistoryDocument {
  compiles: Compiles | null;
  launches: Launches | null;
  tuning_sites: number[];
}

export interface TunedConfig {
  /** The kernel, or null if the trace has only its timing. */
  id: number | null;
  hash: string | null;
  settings: Record<string, string>;
  milliseconds: number | null;
  failed: boolean;
  benchmarks: number;
  registers: number | null;
  spills: number | null;
  shared_bytes: number | null;
}

export interface Search {
  key: string | null;
  seconds: number | null;
  from_cache: boolean;
  untimed: boolean;
  /** An index into `configs`. */
  winner: number | null;
  runs: number;
  /** The settings that differ between configs. */
  varying: string[];
  configs: TunedConfig[];
}

/** Route `tuning/SITE`. */
export interface TuningDocument {
  name: string;
  rank: number | null;
  stack: StackFrame[];
  searches: Search[];
}

/** The same as LAUNCHES_PER_PAGE in src/query/route_launches.c. */
export const LAUNCHES_PER_PAGE = 500;

/** `grid`, `caller` and `arguments` are indices into `texts`. `arguments` is in step with `columns`, and may be shorter. */
export interface LaunchRow {
  rank: number | null;
  benchmark: boolean;
  grid: number;
  caller: number;
  arguments: number[];
}

/** Route `kernel/N/launches/PAGE`. */
export interface LaunchPageDocument {
  rows: LaunchRow[];
  columns: string[];
  texts: string[];
}

export const launchRoutes = {
  history: (id: number): Route<HistoryDocument> => `kernel/${id}/history`,
  page: (id: number, page: number): Route<LaunchPageDocument> => `kernel/${id}/launches/${page}`,
  tuning: (site: number): Route<TuningDocument> => `tuning/${site}`,
};
