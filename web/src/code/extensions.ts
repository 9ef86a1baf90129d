// CodeMirror extensions that any code pane can use. They work on the lines in view, so a long file costs no more than a short one.
import type { Extension, Line, Range } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import type { Language } from "./languages";
import { lineAt, type Listing } from "./listing";
import { tokensOf } from "./tokens";

/** Decorates each line as it comes into view. */
export function decorateLines(decorate: (line: Line) => Range<Decoration>[]): Extension {
  const compute = ({ state, viewport }: EditorView) => {
    const ranges: Range<Decoration>[] = [];
    const last = state.doc.lineAt(viewport.to).number;
    for (let n = state.doc.lineAt(viewport.from).number; n <= last; n++) ranges.push(...decorate(state.doc.line(n)));
    return Decoration.set(ranges, true);
  };
  return ViewPlugin.define(
    (view) => ({
      decorations: compute(view),
      update(update: ViewUpdate) {
        if (update.viewportChanged) this.decorations = compute(update.view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
}

/** A dense constant can run to megabytes. Past this many characters a line stays plain. */
export const DECORATED_LENGTH = 8000;

export function syntaxColours(listing: Listing, language: Language): Extension {
  const colour = (text: string, offset: number) =>
    tokensOf(text, language).map((token) =>
      Decoration.mark({ class: token.class }).range(offset + token.from, offset + token.to),
    );
  if (language.multiline) return EditorView.decorations.of(Decoration.set(colour(listing.text, 0)));
  return decorateLines((line) => colour(line.text.slice(0, DECORATED_LENGTH), line.from));
}

/** The file's line numbers, which skip where the listing leaves lines out. */
export function trueLineNumbers(listing: Listing): Extension {
  return lineNumbers({ formatNumber: (row) => String(lineAt(listing, row - 1)) });
}

/** Gives each line its number as `data-line`, and the classes that `classOf` names for it. */
export function lineClasses(listing: Listing, classOf: (line: number) => string): Extension {
  return decorateLines(({ number, from }) => {
    const line = lineAt(listing, number - 1);
    return [Decoration.line({ class: classOf(line), attributes: { "data-line": String(line) } }).range(from)];
  });
}

/** Deeper than this, a hanging indent would leave a narrow pane no room for text. */
const DEEPEST_HANG = 16;
/** CodeMirror's default. Hanging by a multiple of it leaves the tab stops where they were. */
const TAB_WIDTH = 4;

/** Wraps long lines, and indents each continuation past its line's start so that nesting stays readable. */
export const hangingWrap: Extension = [
  EditorView.lineWrapping,
  decorateLines(({ text, from }) => {
    const indent = text.startsWith("\t") ? TAB_WIDTH : text.search(/[^ ]|$/);
    const hang = Math.min(indent + TAB_WIDTH, DEEPEST_HANG);
    return [Decoration.line({ attributes: { style: `--hang: ${hang}ch` } }).range(from)];
  }),
];
