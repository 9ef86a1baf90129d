import type { Extension } from "@codemirror/state";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isCopying } from "../ui/pointer";
import { Editor } from "./editor";
import { hangingWrap, lineClasses } from "./extensions";
import { FindBar } from "./FindBar";
import type { Language } from "./languages";
import type { Listing } from "./listing";
import { Ruler, type Marks } from "./Ruler";
import "./code.css";

/** A request to scroll to a line. Each new object is acted on once. */
export interface Reveal {
  line: number;
  how: "centre" | "follow" | "top";
}

export interface CodePaneProps {
  label: string;
  listing: Listing;
  language: Language;
  /** A class for each marked line, by line number. */
  marks: Marks;
  /** The line that the keyboard is on. */
  cursor?: number | undefined;
  reveal?: Reveal | undefined;
  wrap?: boolean;
  /** More gutters, decorations or event handlers. Keep its identity stable between renders. */
  extension?: Extension | undefined;
  /** Present while the search bar is open. */
  find?: { active: boolean; onFound: (line: number) => void; onClose: () => void } | undefined;
  onLineClick: (line: number) => void;
}

/** Read-only, coloured code that fills its parent. It knows nothing of kernels or of other panes. */
export function CodePane(props: CodePaneProps) {
  const { label, listing, language, marks, cursor, reveal, wrap, extension, find, onLineClick } = props;
  const host = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<Editor>();
  /** Where the last editor was scrolled to, so that showing more or less of one file keeps the place. */
  const topLine = useRef<number>();
  /** Whether the lines have been laid out anew since the last reveal, which leaves the eye no place to keep. */
  const reflowed = useRef(true);

  useLayoutEffect(() => {
    if (!host.current) return;
    const created = new Editor(listing, language, label, host.current);
    if (topLine.current !== undefined) created.top(created.offsetOfLine(topLine.current));
    setEditor(created);
    return () => {
      topLine.current = created.topLine();
      created.view.destroy();
    };
  }, [listing, language, label]);

  useLayoutEffect(() => {
    const classOf = (line: number) => `${marks.get(line) ?? ""}${line === cursor ? " cursor" : ""}`;
    editor?.configure("marks", lineClasses(editor.listing, classOf));
  }, [editor, marks, cursor]);

  useLayoutEffect(() => {
    editor?.configure("extra", [wrap ? hangingWrap : [], extension ?? []]);
  }, [editor, wrap, extension]);

  useLayoutEffect(() => {
    reflowed.current = true;
  }, [editor, wrap]);

  useLayoutEffect(() => {
    if (editor?.listing !== listing) return;
    if (reveal)
      editor[reflowed.current && reveal.how === "follow" ? "centre" : reveal.how](editor.offsetOfLine(reveal.line));
    reflowed.current = false;
  }, [editor, wrap, reveal]);

  function onClick({ target, clientY }: MouseEvent) {
    if (!editor || isCopying()) return;
    if ((target as Element).closest(".cm-line, .cm-gutterElement")) onLineClick(editor.lineAtY(clientY));
  }

  return (
    <div class="code-pane">
      {editor && find && <FindBar editor={editor} {...find} />}
      <div class="code-body" key="body">
        <div class="code-host" ref={host} onClick={onClick} />
        <Ruler listing={listing} marks={marks} onJump={(line) => editor?.centre(editor.offsetOfLine(line))} />
      </div>
    </div>
  );
}
