import { highlightSelectionMatches } from "@codemirror/search";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { clamp } from "../ui/format";
import { syntaxColours, trueLineNumbers } from "./extensions";
import type { Language } from "./languages";
import { lineAt, rowOf, type Listing } from "./listing";

/** Lines kept visible around one that the keyboard moves to. */
const FOLLOW_MARGIN = 3;

/** A read-only CodeMirror view of a listing, addressed by the file's line numbers. */
export class Editor {
  readonly view: EditorView;
  private readonly slots = { marks: new Compartment(), find: new Compartment(), extra: new Compartment() };

  constructor(
    readonly listing: Listing,
    language: Language,
    label: string,
    parent: Element,
  ) {
    const extensions = [
      EditorState.lineSeparator.of("\n"),
      EditorState.readOnly.of(true),
      EditorView.editable.of(false),
      EditorView.contentAttributes.of({ tabindex: "0", "aria-label": label }),
      trueLineNumbers(listing),
      syntaxColours(listing, language),
      highlightSelectionMatches({ minSelectionLength: 2, wholeWords: true }),
      Object.values(this.slots).map((slot) => slot.of([])),
    ];
    this.view = new EditorView({ parent, state: EditorState.create({ doc: listing.text, extensions }) });
  }

  configure(slot: keyof Editor["slots"], extension: Extension) {
    this.view.dispatch({ effects: this.slots[slot].reconfigure(extension) });
  }

  lineAtOffset(offset: number): number {
    return lineAt(this.listing, this.view.state.doc.lineAt(offset).number - 1);
  }

  offsetOfLine(line: number): number {
    return this.view.state.doc.line(rowOf(this.listing, line) + 1).from;
  }

  /** The line at a height in the window. */
  lineAtY(y: number): number {
    return this.lineAtOffset(this.view.lineBlockAtHeight(y - this.view.documentTop).from);
  }

  topLine(): number {
    return this.lineAtY(this.view.scrollDOM.getBoundingClientRect().top + 1);
  }

  top(offset: number) {
    this.view.dispatch({ effects: EditorView.scrollIntoView(offset, { y: "start", yMargin: 0 }) });
  }

  centre(offset: number) {
    this.view.dispatch({ effects: EditorView.scrollIntoView(offset, { y: "center", xMargin: 120 }) });
  }

  /** Scrolls no more than it takes to show a line close by, so that text stays put under the pointer. */
  follow(offset: number) {
    const { scrollDOM, defaultLineHeight } = this.view;
    const { top, bottom } = this.view.lineBlockAt(offset);
    const { scrollTop, clientHeight } = scrollDOM;
    if (top >= scrollTop && bottom <= scrollTop + clientHeight) return;
    const margin = FOLLOW_MARGIN * defaultLineHeight;
    const wanted = clamp(scrollTop, bottom + margin - clientHeight, top - margin);
    if (Math.abs(wanted - scrollTop) > 3 * margin) this.centre(offset);
    else scrollDOM.scrollTop = wanted;
  }
}
