// Finds the layouts in a line of IR.
import type { LayoutIndex } from "../../data/layouts";

export interface Span {
  from: number;
  to: number;
  layout: number;
}

const aliasesIn = (text: string) => [...text.matchAll(/#[\w$]+(?![\w$.<])/g)];

/** An alias on its own, as where it is defined, stands for the largest type that has it, or else that has it as a parent. */
function layoutOfAlias({ types, layouts }: LayoutIndex, alias: string): number | undefined {
  const size = (id: number) => layouts[id]?.grid?.places.length ?? 0;
  const exact = types.filter(({ encoding }) => encoding === alias);
  const holders =
    exact.length > 0 ? exact : types.filter(({ encoding }) => aliasesIn(encoding).some(([name]) => name === alias));
  return holders.map(({ layout }) => layout).sort((a, b) => size(b) - size(a))[0];
}

export function spansIn(document: LayoutIndex, text: string): Span[] {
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
