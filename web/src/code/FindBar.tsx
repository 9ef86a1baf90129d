import { Decoration } from "@codemirror/view";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useCommand } from "../app/commands";
import { IconButton } from "../ui/Icon";
import { occurrences } from "../ui/search";
import { Stepper } from "../ui/Stepper";
import type { Editor } from "./editor";
import { DECORATED_LENGTH, decorateLines } from "./extensions";
import { firstAtLeast } from "./listing";

const MATCH = Decoration.mark({ class: "match" });
const CURRENT_MATCH = Decoration.mark({ class: "match current" });

function matchMarks(query: string, current: number | undefined) {
  return decorateLines(({ text, from }) =>
    occurrences(text.slice(0, DECORATED_LENGTH), query).map((column) =>
      (from + column === current ? CURRENT_MATCH : MATCH).range(from + column, from + column + query.length),
    ),
  );
}

interface FindBarProps {
  editor: Editor;
  /** Whether the search key is meant for this pane. */
  active: boolean;
  onFound: (line: number) => void;
  onClose: () => void;
}

/** Searches the whole listing; the browser's own search sees only the lines that are drawn. */
export function FindBar({ editor, active, onFound, onClose }: FindBarProps) {
  const input = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState("");
  // A place in the text, not a match's number, so that typing on refines the match in view.
  const [from, setFrom] = useState(() => editor.offsetOfLine(editor.topLine()));
  const matches = useMemo(() => occurrences(editor.listing.text, query), [editor, query]);
  const index = firstAtLeast(matches, from) % Math.max(1, matches.length);
  const current = matches[index];

  const focus = () => {
    input.current?.focus();
    input.current?.select();
  };
  useLayoutEffect(focus, []);
  useCommand("find", focus, active);

  useLayoutEffect(() => {
    editor.configure("find", matchMarks(query, current));
    return () => editor.configure("find", []);
  }, [editor, query, current]);
  useLayoutEffect(() => {
    if (current === undefined) return;
    editor.centre(current);
    onFound(editor.lineAtOffset(current));
  }, [query, from]);

  const step = (direction: number) => setFrom(matches.at((index + direction) % matches.length) ?? from);
  return (
    <div class="find-bar" role="search">
      <input
        ref={input}
        aria-label="Search this pane"
        placeholder="Search"
        spellcheck={false}
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
        onKeyDown={({ key, shiftKey }) => {
          if (key === "Enter") step(shiftKey ? -1 : 1);
          if (key === "Escape") onClose();
        }}
      />
      {query !== "" && <Stepper noun="match" index={index} count={matches.length} onStep={step} />}
      <IconButton icon="close" label="Close search" shortcut="Esc" onClick={onClose} />
    </div>
  );
}
