import { STAGE_LANGUAGES, type Language } from "../../code/languages";
import { tokensOf } from "../../code/tokens";
import type { DiffDocument } from "../../data/diff";
import type { TextLink } from "../layouts/useLayoutDialog";
import { piecesOf } from "./items";

type Syntax = DiffDocument["syntax"];

const LANGUAGES: Record<Syntax, Language> = {
  ...STAGE_LANGUAGES,
  llvm: STAGE_LANGUAGES.llir,
  machine: STAGE_LANGUAGES.llir,
};

/** The colour class of each character. */
function coloursOf(text: string, syntax: Syntax): string[] {
  const colours = new Array<string>(text.length).fill("");
  for (const token of tokensOf(text, LANGUAGES[syntax])) colours.fill(token.class, token.from, token.to);
  return colours;
}

interface MarkedTextProps {
  text: string[];
  syntax: Syntax;
  linksIn?: (line: string) => TextLink[];
}

/** A line in its language's colours, with every second piece marked. */
export function MarkedText({ text, syntax, linksIn }: MarkedTextProps) {
  const pieces = piecesOf(text);
  const colours = coloursOf(pieces.join(""), syntax);
  const links = linksIn?.(pieces.join("")) ?? [];
  for (const { from, to } of links) for (let at = from; at < to; at++) colours[at] = `${colours[at] ?? ""} layout-link`;
  let offset = 0;
  const parts = pieces.map((piece, index) => {
    const runs = [];
    for (let start = 0, end = 1; start < piece.length; start = end++) {
      const colour = colours[offset + start];
      while (end < piece.length && colours[offset + end] === colour) end++;
      const link = links.find(({ from, to }) => from <= offset + start && offset + start < to);
      runs.push(
        <span class={colour} {...link?.attributes}>
          {piece.slice(start, end)}
        </span>,
      );
    }
    offset += piece.length;
    return index % 2 ? <mark>{runs}</mark> : runs;
  });
  return <>{parts}</>;
}
