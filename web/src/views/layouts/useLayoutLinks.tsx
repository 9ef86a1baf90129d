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
import { layoutsAddress } from "./LayoutsView";
import { Scene } from "./Scene";
import { layoutSubject, opSubject, type Subject } from "./subject";

interface Span {
  from: number;
  to: number;
  layout: number;
}

const aliasesIn = (text: string) => [...text.matchAll(/#[\w$]+(?![\w$.<])/g)];

/** An alias on its own, as where it is defined, stands for the largest type that has it, or else that has it as a parent. */
function layoutOfAlias({ types, layouts }: LayoutsDocument, alias: string): number | undefined {
  const size = (id: number) => layouts[id]?.grid?.places.length ?? 0;
  const exact = types.filter(({ encoding }) => encoding === alias);
  const holders =
    exact.length > 0 ? exact : types.filter(({ encoding }) => aliasesIn(encoding).some(([name]) => name === alias));
  return holders.map(({ layout }) => layout).sort((a, b) => size(b) - size(a))[0];
}

function spansIn(document: LayoutsDocument, text: string): Span[] {
  const spans: Span[] = [];
  for (const { tensor, encoding, rest, layout } of document.types) {
    const head = `<${tensor}, `;
    const type = `${head}${encoding}${rest && `, ${rest}`}>`;
    for (let at = text.indexOf(type); at >= 0; at = text.indexOf(type, at + 1))
      spans.push({ from: at + head.length, to: at + head.length + encoding.length, layout });
  }
  for (const { 0: alias, index } of aliasesIn(text)) {
    const layout = spans.some(({ from, to }) => from <= index && index < to)
      ? undefined
      : layoutOfAlias(document, alias);
    const isDefinition = index === 0 && text.startsWith(" = ", alias.length);
    if (layout !== undefined)
      spans.push({ from: index, to: isDefinition ? text.length : index + alias.length, layout });
  }
  return spans;
}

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
        // A drag over text is for copying it.
        if (!link || getSelection()?.toString()) return;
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
