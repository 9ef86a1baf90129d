// The documents that src/query/route_passes.c writes.
import type { DiffDocument } from "./diff";
import type { Route } from "./store";

/** A number of ops that matter to speed, such as layout conversions, before and after a pass. */
export interface Movement {
  kind: string;
  label: string;
  before: number;
  after: number;
}

/** What a pass, or a step inside it, did. Null is what the log does not tell. */
export interface Change {
  name: string;
  changed: boolean | null;
  added: number | null;
  removed: number | null;
  modified: number | null;
  moved: number | null;
  locations_changed: boolean;
  /** The size of the IR afterwards. */
  ops: number | null;
  movements: Movement[];
}

export interface Pass extends Change {
  /** From 1. */
  number: number;
  argument: string | null;
  options: string | null;
  /** The function that it ran on. */
  symbol: string | null;
  /** The number of the pass that ran this one. */
  parent: number | null;
  log_line: number;
  /** The diff may hold another pass's work, or miss some of this one's. */
  estimated: boolean;
  failed: boolean;
  diagnostic: string | null;
  steps: Change[];
  /** How many debug records it printed. */
  records: number;
}

export interface Pipeline {
  id: number;
  kernel: string | null;
  hash: string | null;
  target: string | null;
  log: string;
  several_functions: boolean;
  passes: Pass[];
}

export interface PassesDocument {
  pipelines: Pipeline[];
  /** How many debug records belong to no pass in them. */
  records: number;
}

export interface LogRecord {
  channel: string;
  message: string;
  shortened?: true;
  pass: string | null;
  /** The Python line of the op that it concerns. */
  file: string | null;
  line: number | null;
  log_line: number;
  /** The log line of the record that names that op. */
  group: number | null;
  op: string | null;
}

export interface RecordsDocument {
  records: LogRecord[];
  omitted: number;
}

/** Passes and steps count from 0 here. */
export const passRoutes = {
  index: "passes/index" as Route<PassesDocument>,
  diff: (pipeline: number, pass: number, step?: number): Route<DiffDocument> =>
    `passes/diff/${pipeline}/${pass}${step === undefined ? "" : `/${step}`}`,
  records: (pipeline: number, pass: number): Route<RecordsDocument> => `passes/records/${pipeline}/${pass}`,
  looseRecords: "passes/records" as Route<RecordsDocument>,
};

export const passLabel = (pass: Pass) => pass.argument ?? pass.name;
