// The rows of the timeline, with runs of passes that did nothing folded into one.
import type { Change, Pass } from "../../data/passes";

export interface PassRow {
  kind: "pass";
  pass: Pass;
  /** An index into the pass's steps, if the row is one of them. */
  step?: number;
  change: Change;
}

export interface FoldRow {
  kind: "fold";
  first: number;
  count: number;
}

export type Row = PassRow | FoldRow;

const isQuiet = (pass: Pass) => pass.changed === false && !pass.failed && pass.records === 0;

/** `isOpen` says whether a quiet pass is shown all the same. */
export function listRows(passes: Pass[], isOpen: (pass: Pass) => boolean): Row[] {
  const rows: Row[] = [];
  for (const pass of passes) {
    const last = rows.at(-1);
    if (!isQuiet(pass) || isOpen(pass)) {
      rows.push({ kind: "pass", pass, change: pass });
      rows.push(...pass.steps.map((change, step): Row => ({ kind: "pass", pass, step, change })));
    } else if (last?.kind === "fold") last.count++;
    else rows.push({ kind: "fold", first: pass.number, count: 1 });
  }
  return rows;
}

/** Where a pipeline opens: on what went wrong, else on what was logged, else on the first change. */
export function firstOfInterest(passes: Pass[]): Pass | undefined {
  return (
    passes.find((pass) => pass.failed) ??
    passes.find((pass) => pass.records > 0) ??
    passes.find((pass) => pass.changed) ??
    passes[0]
  );
}
