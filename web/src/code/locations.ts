// Filters that hide location and debug information. It is half of most stages, and the links between panes show it better.
import type { LineFilter } from "./listing";

const MLIR_LOCATION_ALIAS = /^#[\w$.-]+ = loc\(/;
/** Strings are matched too, so that parentheses and "loc(" inside them are passed over. */
const MLIR_LOCATION_PARTS = /"(?:[^"\\]|\\.)*"| loc\(|[()]/g;

function withoutMlirLocations(line: string): string {
  if (!line.includes(" loc(")) return line;
  let kept = "";
  let keepFrom = 0;
  let depth = 0;
  for (const { 0: part, index } of line.matchAll(MLIR_LOCATION_PARTS)) {
    if (depth === 0) {
      if (part !== " loc(") continue;
      kept += line.slice(keepFrom, index);
      keepFrom = index;
      depth = 1;
    } else if (part === ")") {
      if (--depth === 0) keepFrom = index + 1;
    } else if (part.endsWith("(")) {
      depth++;
    }
  }
  // A location that never closes is kept: the file was cut, and that should show.
  return kept + line.slice(keepFrom);
}

export function hideMlirLocations(): LineFilter {
  return (line) => (MLIR_LOCATION_ALIAS.test(line) ? null : withoutMlirLocations(line));
}

const LLVM_DEBUG_LINE = /^(?:!\d+ = (?:distinct )?!DI|!llvm\.dbg\.|\s*#dbg_)/;

export function hideLlvmLocations(): LineFilter {
  return (line) => (LLVM_DEBUG_LINE.test(line) ? null : line.replace(/,? !dbg !\d+/g, ""));
}

const ASSEMBLY_DEBUG_LINE =
  /^\s*(?:\.(?:loc|file)\s|\.cfi_|(?:\$L__|\.L)(?:tmp|func_begin|func_end)\d+:\s*$|\/\/## File |\/\/ (?:begin|end) inline asm)/;
const SECTION_START = /^\s*\.(?:section|text|amdgpu_metadata)\b/;
const DEBUG_SECTION_START = /^\s*\.section\s+"?\.(?:nv_)?debug_/;

/** nvdisasm pads around the address by half a pane. */
const SASS_PADDING = /^\s+(\/\*[0-9a-f]{4,}\*\/)\s+(@\S+ )?/;

export function hideSassLocations(): LineFilter {
  const hide = hideAssemblyLocations();
  return (line) =>
    hide(line)?.replace(SASS_PADDING, (_, address: string, guard = "") => address + String(guard).padStart(7)) ?? null;
}

export function hideAssemblyLocations(): LineFilter {
  let inDebugSection = false;
  return (line) => {
    if (SECTION_START.test(line)) inDebugSection = DEBUG_SECTION_START.test(line);
    return inDebugSection || ASSEMBLY_DEBUG_LINE.test(line) ? null : line;
  };
}
