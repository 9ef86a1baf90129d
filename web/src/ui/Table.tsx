import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Column, Sort } from "./columns";
import { Value } from "./Figure";
import { clamp, classes } from "./format";
import { Icon } from "./Icon";
import { isCopying } from "./pointer";
import "./table.css";

/** Every row, the header too, has this height, so that the visible ones follow from the scroll position. */
const ROW_HEIGHT = 30;
/** Rows drawn past each edge, so that fast scrolling shows no gap. */
const OVERSCAN = 5;

function useVisibleRows(scroller: RefObject<HTMLElement>): [first: number, end: number] {
  const [first, setFirst] = useState(0);
  const [count, setCount] = useState(0);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const measure = () => {
      setFirst(Math.floor(element.scrollTop / ROW_HEIGHT));
      setCount(Math.ceil(element.clientHeight / ROW_HEIGHT));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    measure();
    return () => observer.disconnect();
  }, [scroller]);
  return [Math.max(0, first - OVERSCAN), first + count + OVERSCAN];
}

/** What to subtract from a row's index to get its key. After a jump, the new rows take over the old ones' elements. */
function useKeyOffset(first: number, end: number): number {
  const last = useRef({ first, offset: 0 }).current;
  if (Math.abs(first - last.first) > (end - first) / 2) last.offset += first - last.first;
  last.first = first;
  return last.offset;
}

interface HeaderProps<Row> {
  column: Column<Row>;
  sort: Sort | null;
  onSort: (sort: Sort) => void;
}

function Header<Row>({ column, sort, onSort }: HeaderProps<Row>) {
  const sorted = sort?.column === column.id;
  // The first click puts the largest figures on top, and names in alphabetical order.
  const descending = sorted ? !sort.descending : column.numeric === true;
  return (
    <div
      role="columnheader"
      class={classes(column.numeric && "numeric")}
      aria-sort={sorted ? (sort.descending ? "descending" : "ascending") : undefined}
    >
      <button
        title={`${column.hint ?? column.label}\nIn a filter: ${column.id}`}
        onClick={() => onSort({ column: column.id, descending })}
      >
        {column.label}
        {sorted && <Icon name={sort.descending ? "down" : "up"} />}
      </button>
    </div>
  );
}

interface TableRowProps<Row> {
  row: Row;
  index: number;
  columns: Column<Row>[];
  current: boolean;
  onOpen: (row: Row) => void;
}

function TableRow<Row>({ row, index, columns, current, onOpen }: TableRowProps<Row>) {
  // Preact passes over elements that it has seen, so scrolling costs only the rows that come into view.
  const cells = useMemo(
    () =>
      columns.map((column) => (
        <div role="cell" key={column.id} class={classes(column.numeric && "numeric", column.code && "code")}>
          {column.cell ? column.cell(row) : <Value of={column.value(row)} />}
        </div>
      )),
    [row, columns],
  );
  return (
    <div
      role="row"
      aria-rowindex={index + 2}
      aria-current={current}
      style={{ top: index * ROW_HEIGHT }}
      onClick={(event) => {
        // A link in the row goes its own way.
        if (!(event.target as Element).closest("a") && !isCopying()) onOpen(row);
      }}
    >
      {cells}
    </div>
  );
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  /** Already sorted. */
  rows: Row[];
  sort: Sort | null;
  /** The index of the row that the keyboard is on. */
  cursor: number;
  /** Each new value brings that row into view. */
  reveal: unknown;
  onSort: (sort: Sort) => void;
  onOpen: (row: Row) => void;
  /** Shown when there are no rows. */
  children: ComponentChildren;
}

/** A table that draws only the rows in view. */
export function Table<Row>(props: TableProps<Row>) {
  const { label, columns, rows, sort, cursor, reveal, onSort, onOpen, children } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const [first, end] = useVisibleRows(scroller);
  const keyOffset = useKeyOffset(first, end);

  useLayoutEffect(() => {
    const element = scroller.current;
    const top = cursor * ROW_HEIGHT;
    if (element) element.scrollTop = clamp(element.scrollTop, top + 2 * ROW_HEIGHT - element.clientHeight, top);
  }, [reveal]);

  const style = {
    "--row-height": `${ROW_HEIGHT}px`,
    "--columns": columns.map(({ width, grow = 1 }) => `minmax(${width}px, ${width * grow}fr)`).join(" "),
    "--least-width": `${columns.reduce((sum, { width }) => sum + width, 0)}px`,
  };
  return (
    <div class="table" role="table" aria-label={label} aria-rowcount={rows.length + 1} style={style} ref={scroller}>
      <div role="row" class="table-head">
        {columns.map((column) => (
          <Header key={column.id} column={column} sort={sort} onSort={onSort} />
        ))}
      </div>
      <div role="rowgroup" style={{ height: rows.length * ROW_HEIGHT }}>
        {rows.slice(first, end).map((row, offset) => {
          const index = first + offset;
          return <TableRow key={index - keyOffset} current={index === cursor} {...{ row, index, columns, onOpen }} />;
        })}
      </div>
      {rows.length === 0 && children}
    </div>
  );
}
