import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Column, Sort } from "./columns";
import { Value } from "./Figure";
import { clamp, classes } from "./format";
import { Icon } from "./Icon";
import "./table.css";

/** Every row, the header too, has this height, so that the visible ones follow from the scroll position. */
const ROW_HEIGHT = 30;
/** Rows drawn past each edge, so that fast scrolling shows no gap. */
const OVERSCAN = 12;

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

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  /** Already sorted. */
  rows: Row[];
  sort: Sort | null;
  /** The index of the row that the keyboard is on; it is kept in view. */
  cursor: number;
  onSort: (sort: Sort) => void;
  onOpen: (row: Row) => void;
  /** Shown when there are no rows. */
  children: ComponentChildren;
}

/** A table that draws only the rows in view. */
export function Table<Row>({ label, columns, rows, sort, cursor, onSort, onOpen, children }: TableProps<Row>) {
  const scroller = useRef<HTMLDivElement>(null);
  const [first, end] = useVisibleRows(scroller);

  useLayoutEffect(() => {
    const element = scroller.current;
    const top = cursor * ROW_HEIGHT;
    if (element) element.scrollTop = clamp(element.scrollTop, top + 2 * ROW_HEIGHT - element.clientHeight, top);
  }, [cursor, rows]);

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
        {rows.slice(first, end).map((row, offset) => (
          <div
            role="row"
            key={first + offset}
            aria-rowindex={first + offset + 2}
            aria-current={first + offset === cursor}
            style={{ top: (first + offset) * ROW_HEIGHT }}
            onClick={(event) => {
              // A link in the row goes its own way, and dragging over text is for copying it.
              if (!(event.target as Element).closest("a") && !getSelection()?.toString()) onOpen(row);
            }}
          >
            {columns.map((column) => (
              <div role="cell" key={column.id} class={classes(column.numeric && "numeric", column.code && "code")}>
                {column.cell ? column.cell(row) : <Value of={column.value(row)} />}
              </div>
            ))}
          </div>
        ))}
      </div>
      {rows.length === 0 && children}
    </div>
  );
}
