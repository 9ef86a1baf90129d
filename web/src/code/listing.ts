/** Text as it is shown. Lines may have been left out; those that remain keep their numbers in the file. */
export interface Listing {
  text: string;
  /** For each row on screen, its line number. Ascending, and never empty. */
  numbers: number[];
}

/** Gives a line as it should be shown, or null to leave it out. Called on each line in order. */
export type LineFilter = (line: string) => string | null;

export function makeListing(text: string, firstLine = 1, filter: LineFilter = (line) => line): Listing {
  const rows: string[] = [];
  const numbers: number[] = [];
  text
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .forEach((line, index) => {
      const shown = filter(line);
      if (shown === null) return;
      rows.push(shown);
      numbers.push(firstLine + index);
    });
  return { text: rows.join("\n"), numbers: numbers.length > 0 ? numbers : [firstLine] };
}

/** The index of the first of `ascending` that is at least `value`; its length if there is none. */
export function firstAtLeast(ascending: number[], value: number): number {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ascending[middle] ?? value) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The row, from 0, that shows `line`; the next row if that line was left out. */
export const rowOf = ({ numbers }: Listing, line: number) => Math.min(firstAtLeast(numbers, line), numbers.length - 1);

/** The line number of a row; past either end, that of the nearest row. */
export const lineAt = ({ numbers }: Listing, row: number) =>
  numbers[Math.max(0, Math.min(row, numbers.length - 1))] ?? 1;

export const hasLine = (listing: Listing, line: number) => lineAt(listing, rowOf(listing, line)) === line;
