import { useMemo, useRef, useState } from "preact/hooks";
import type { KernelDocument } from "../../data/kernel";
import { routes } from "../../data/store";
import { useDocument } from "../../data/useDocument";
import { focusOfStageLine, type Focus } from "./partners";
import { parsePlace, type Place, type PythonLine } from "./place";

export interface Selection {
  selection: Place | null;
  focus: Focus | null;
  /** The Python file on show, and the frame of the focus that is being looked at. */
  file: number;
  frame: PythonLine | undefined;
  /** Looks at another file or frame, without changing the selection. */
  look: (file: number, frame?: PythonLine) => void;
  /** Treats the same line as newly selected, which brings its partners back into view. */
  reselect: () => void;
}

/** Resolves the URL's `line`. The Python pane follows the selection until the user looks elsewhere. */
export function useSelection(kernel: KernelDocument, line: string | undefined): Selection {
  const [repeats, setRepeats] = useState(0);
  const selection = useMemo(() => parsePlace(line, kernel), [line, kernel, repeats]);
  const stage = useDocument(
    selection && selection.pane !== "python" ? routes.stage(kernel.id, selection.pane) : null,
  ).data;
  const focus = useMemo((): Focus | null => {
    if (selection?.pane === "python") return { anchor: selection, source: null };
    return selection && stage ? focusOfStageLine(stage, selection.line, kernel.files) : null;
  }, [selection, stage]);

  const [choice, setChoice] = useState<{ during: Focus | null; file: number; frame: PythonLine | undefined }>();
  const lastFile = useRef(0);
  const chosen = choice?.during === focus ? choice : undefined;
  // With no focus the file stays as it is, so that passing over a line with no source does not switch it.
  if (focus) lastFile.current = chosen?.file ?? focus.anchor.file;

  return {
    selection,
    focus,
    file: lastFile.current,
    frame: chosen?.frame ?? focus?.anchor,
    reselect: () => setRepeats(repeats + 1),
    look(file, frame) {
      lastFile.current = file;
      setChoice({ during: focus, file, frame });
    },
  };
}
