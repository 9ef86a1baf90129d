// Which lines belong together. The sources come from the program; this only looks them up.
import type { PackedFrame, PythonFile, StageDocument } from "../../data/kernel";
import type { PythonLine } from "./place";

/** What the selected line stands for. */
export interface Focus {
  /** The user's own line. */
  anchor: PythonLine;
  /** The whole call stack, innermost frame first, if an IR line was selected. */
  source: PackedFrame[] | null;
}

/** "exact" has the selected line's own source; "near" only shares its Python line. */
export type Closeness = "exact" | "near";

/** By line number, ascending. */
export type Partners = ReadonlyMap<number, Closeness>;

export const NO_PARTNERS: Partners = new Map();

/** Null for a line that has no source. */
export function focusOfStageLine(stage: StageDocument, line: number, files: PythonFile[]): Focus | null {
  const source = stage.sources[stage.line_sources[line - 1] ?? 0] ?? [];
  const frame = source.find(([file]) => !files[file]?.library) ?? source[0];
  return frame ? { anchor: { file: frame[0], line: frame[1] }, source } : null;
}

/** A stage that records no columns agrees with any column. */
function sameFrame([file, line, column]: PackedFrame, other: PackedFrame | undefined): boolean {
  return file === other?.[0] && line === other[1] && (column === other[2] || column < 0 || other[2] < 0);
}

function closeness(source: PackedFrame[], focus: Focus): Closeness | null {
  // Any frame counts, so that a call such as `tl.sum` finds the code that was inlined into it.
  if (!source.some(([file, line]) => file === focus.anchor.file && line === focus.anchor.line)) return null;
  const wanted = focus.source;
  if (!wanted) return "exact";
  return source.length === wanted.length && source.every((frame, i) => sameFrame(frame, wanted[i])) ? "exact" : "near";
}

export function stagePartners(stage: StageDocument, focus: Focus): Partners {
  const bySource = stage.sources.map((source) => closeness(source, focus));
  const partners = new Map<number, Closeness>();
  stage.line_sources.forEach((source, index) => {
    const found = bySource[source];
    if (found) partners.set(index + 1, found);
  });
  return partners;
}

/** The frames of the focus that lie in `file`, of which `chosen` is the one being looked at. */
export function pythonPartners(file: number, focus: Focus, chosen: PythonLine): Partners {
  const lines = (focus.source ?? []).filter((frame) => frame[0] === file).map((frame) => frame[1]);
  lines.sort((a, b) => a - b);
  return new Map(lines.map((line) => [line, chosen.file === file && chosen.line === line ? "exact" : "near"]));
}
