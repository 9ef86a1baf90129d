// What src/query/findings_json.c writes. Texts have the user's names and code in `backticks`.
import type { Site, Source, StageName } from "./kernel";
import type { Route } from "./store";

export type FindingKind =
  | "narrow_access"
  | "no_buffer_op"
  | "no_block_io"
  | "order_mismatch"
  | "spills"
  | "bank_conflicts"
  | "shared_conversion"
  | "not_pipelined";

export type Severity = "high" | "medium" | "low";

/** One op that a finding is about. */
export interface FindingPlace extends Site {
  what: string;
  /** Whether `file` is the one that defines the kernel. */
  in_kernel_file: boolean;
  stage: StageName | null;
  stage_line: number | null;
}

export interface FindingCause {
  cause: string;
  value: string | null;
  source: Source;
  why: string;
  /** What a trace recorded of `value`. */
  observed: string | null;
  fix: string | null;
  /** What the fix asserts, unchecked. */
  promise: string | null;
  limit_bits: number | null;
  fixed_bits: number | null;
}

export interface Finding {
  kind: FindingKind;
  severity: Severity;
  title: string;
  estimated: boolean;
  impact: number;
  loop_depth: number;
  kernel: string;
  kernel_id: number;
  hash: string | null;
  target: string | null;
  /** Kernels of this name and target that have the finding. */
  variants: number;
  layout: string | null;
  pass: string;
  /** Where a pass log shows that pass, from 0. */
  pipeline: number | null;
  pass_run: number | null;
  /** With every fix applied. */
  fixed_bits: number | null;
  places: FindingPlace[];
  causes: FindingCause[];
}

export interface FindingsDocument {
  /** The most costly first. */
  findings: Finding[];
  /** Kernels with enough in their files to judge by. */
  judged_kernels: number;
}

export const findingsRoutes = {
  all: "findings" as Route<FindingsDocument>,
  kernel: (id: number): Route<FindingsDocument> => `kernel/${id}/findings`,
};
