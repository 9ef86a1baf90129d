// What a table's columns are, and how rows are sorted and filtered by them.
import type { ComponentChildren } from "preact";
import type { Maybe } from "./format";

export interface Column<Row> {
  /** Names the column in filters and in the URL. */
  id: string;
  label: string;
  hint?: string;
  /** The least width in pixels, and the column's share of what is left over. */
  width: number;
  grow?: number;
  numeric?: boolean;
  code?: boolean;
  /** What the column is sorted and filtered by, and shown as unless there is a `cell`. */
  value: (row: Row) => Maybe<number | string>;
  cell?: (row: Row) => ComponentChildren;
}

export interface Sort {
  column: string;
  descending: boolean;
}

/** "registers" is ascending, "-registers" descending. */
export function parseSort(text: string | undefined): Sort | null {
  return text ? { column: text.replace(/^-/, ""), descending: text.startsWith("-") } : null;
}

export const formatSort = (sort: Sort) => `${sort.descending ? "-" : ""}${sort.column}`;

/** Puts sm90 before sm100. */
const collator = new Intl.Collator("en", { numeric: true });

/** Unknown values come last in both directions: they are neither small nor large. */
export function sortRows<Row>(rows: Row[], columns: Column<Row>[], sort: Sort | null): Row[] {
  const column = columns.find(({ id }) => id === sort?.column);
  if (!sort || !column) return rows;
  const sign = sort.descending ? -1 : 1;
  return rows
    .map((row) => ({ row, value: column.value(row) ?? null }))
    .sort(({ value: a }, { value: b }) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(`${a}`, `${b}`));
    })
    .map(({ row }) => row);
}

const COMPARISONS: Record<string, (value: number, limit: number) => boolean> = {
  "<": (value, limit) => value < limit,
  "<=": (value, limit) => value <= limit,
  ">": (value, limit) => value > limit,
  ">=": (value, limit) => value >= limit,
  "=": (value, limit) => value === limit,
  ":": (value, limit) => value === limit,
};

/** Its id, or the start of it: "regs" is "registers". */
function columnNamed<Row>(columns: Column<Row>[], name: string) {
  return (
    columns.find(({ id }) => id === name) ??
    columns.find(({ id }) => name.length > 2 && id.startsWith(name.replace(/s$/, "")))
  );
}

// term ::= column-id (`<` | `<=` | `>` | `>=` | `=` | `:`) operand | word
function parseTerm<Row>(term: string, columns: Column<Row>[], words: (row: Row) => string): (row: Row) => boolean {
  const [, id, operator = "", operand = ""] = /^(\w+)([<>]=?|[=:])(.*)$/.exec(term) ?? [];
  const column = id ? columnNamed(columns, id) : undefined;
  const compare = COMPARISONS[operator];
  if (!column || !compare) return (row) => words(row).includes(term);
  // Half-typed, so it should not yet empty the table.
  if (operand === "") return () => true;
  return (row) => {
    const value = column.value(row) ?? null;
    if (value === null) return false;
    if (typeof value === "number")
      return compare(value, operand.endsWith("k") ? 1024 * Number(operand.slice(0, -1)) : Number(operand));
    if (operator === ":") return value.toLowerCase().includes(operand);
    return compare(collator.compare(value.toLowerCase(), operand), 0);
  };
}

/** The rows that pass every term of `filter`. A bare word is looked for in `words(row)`, a searchText. */
export function filterRows<Row>(rows: Row[], columns: Column<Row>[], filter: string, words: (row: Row) => string) {
  const terms =
    filter
      .toLowerCase()
      .replace(/\s*([<>]=?|=)\s*/g, "$1")
      .match(/\S+/g) ?? [];
  const tests = terms.map((term) => parseTerm(term, columns, words));
  return rows.filter((row) => tests.every((passes) => passes(row)));
}
