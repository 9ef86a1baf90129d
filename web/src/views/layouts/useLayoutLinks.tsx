// Makes each layout in a TTGIR pane a link that opens its grid.
import { Prec } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { useMemo, useState } from "preact/hooks";
import { href } from "../../app/address";
import { DECORATED_LENGTH, decorateLines } from "../../code/extensions";
import { lineAt, type Listing } from "../../code/listing";
import type { KernelDocument } from "../../data/kernel";
import { layoutsRoute, type LayoutsDocument } from "../../data/layouts";
import { useDocument } from "../../data/useDocument";
import { Dialog } from "../../ui/Dialog";
import { isCopying } from "../../ui/pointer";
import { Scene } from "./Scene";
import { spansIn } from "./spans";
import { layoutsAddress, layoutSubject, opSubject, type Subject } from "./subject";

function linkExtension(document: LayoutsDocument, listing: Listing, open: (subject: Subject | undefined) => void) {
  return [
    // Outermost, so that a link is one element however its text is coloured.
    Prec.lowest(
      decorateLines((line) =>
        spansIn(document, line.text.slice(0, DECORATED_LENGTH)).map(({ from, to, layout }) => {
          const attributes = { "data-layout": String(layout), title: "Show this layout" };
          return Decoration.mark({ class: "layout-link", attributes }).range(line.from + from, line.from + to);
        }),
      ),
    ),
    EditorView.domEventHandlers({
      click(event, view) {
        const link = (event.target as Element).closest<HTMLElement>(".layout-link");
        if (!link || isCopying()) return;
        const line = lineAt(listing, view.state.doc.lineAt(view.posAtDOM(link)).number - 1);
        open(opSubject(document, line) ?? layoutSubject(document, Number(link.dataset.layout)));
      },
    }),
  ];
}

/** Without a listing, it does nothing. */
export function useLayoutLinks(kernel: KernelDocument, listing: Listing | undefined) {
  const { data } = useDocument(listing ? layoutsRoute(kernel.id) : null);
  const [subject, setSubject] = useState<Subject>();
  const extension = useMemo(() => data && listing && linkExtension(data, listing, setSubject), [data, listing]);
  const dialog = subject && (
    <Dialog title={subject.title} onClose={() => setSubject(undefined)}>
      <Scene subject={subject} />
      <a href={href(layoutsAddress(kernel, subject.keys))}>Open in the Layouts tab</a>
    </Dialog>
  );
  return { extension, dialog };
}
