import type { Language } from "./languages";

export interface Token {
  from: number;
  to: number;
  class: string;
}

const patterns = new Map<Language, RegExp>();

/** The coloured parts of a text, in order. */
export function tokensOf(text: string, language: Language): Token[] {
  const { rules } = language;
  const pattern = patterns.get(language) ?? new RegExp(rules.map(([, rule]) => `(${rule.source})`).join("|"), "gm");
  patterns.set(language, pattern);
  return [...text.matchAll(pattern)].flatMap((match) => {
    // The one group that took part equals the whole match.
    const kind = rules[match.indexOf(match[0], 1) - 1]?.[0] ?? "plain";
    return kind === "plain" ? [] : { from: match.index, to: match.index + match[0].length, class: `tok-${kind}` };
  });
}
