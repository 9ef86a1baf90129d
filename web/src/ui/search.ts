/** Gives an item's text in lower case. It is made once, so that a key press in a filter over thousands is quick. */
export function searchText<Item extends object>(describe: (item: Item) => string): (item: Item) => string {
  const texts = new WeakMap<Item, string>();
  return (item) => {
    let text = texts.get(item);
    if (text === undefined) texts.set(item, (text = describe(item).toLowerCase()));
    return text;
  };
}

/** The items whose searchText holds each word of `filter`. */
export function withWords<Item>(items: Item[], filter: string, textOf: (item: Item) => string): Item[] {
  const words = filter.toLowerCase().match(/\S+/g) ?? [];
  return items.filter((item) => words.every((word) => textOf(item).includes(word)));
}

/** Case matters only if the query has a capital. */
export const queryPattern = (query: string) =>
  new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), /[A-Z]/.test(query) ? "g" : "gi");

/** Where `query` occurs. */
export const occurrences = (text: string, query: string): number[] =>
  query === "" ? [] : Array.from(text.matchAll(queryPattern(query)), (match) => match.index);
