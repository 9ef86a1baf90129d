// Opens the grid of a layout in IR that is not in a code pane, such as a diff's lines.
import { useState } from "preact/hooks";
import type { LayoutIndex } from "../../data/layouts";
import { Dialog } from "../../ui/Dialog";
import { isCopying } from "../../ui/pointer";
import { Scene } from "./Scene";
import { spansIn } from "./spans";
import { layoutSubject, type Subject } from "./subject";

export interface TextLink {
  from: number;
  to: number;
  attributes: { title: string; onClick: (event: MouseEvent) => void };
}

export type FindLinks = (index: LayoutIndex | undefined, text: string) => TextLink[];

export function useLayoutDialog() {
  const [subject, setSubject] = useState<Subject>();
  const findLinks: FindLinks = (index, text) =>
    (index ? spansIn(index, text) : []).map(({ from, to, layout }) => {
      const onClick = (event: MouseEvent) => {
        if (!index || isCopying()) return;
        event.stopPropagation();
        setSubject(layoutSubject(index, layout));
      };
      return { from, to, attributes: { title: "Show this layout", onClick } };
    });
  const dialog = subject && (
    <Dialog title={subject.title} onClose={() => setSubject(undefined)}>
      <Scene subject={subject} />
    </Dialog>
  );
  return { findLinks, dialog };
}
