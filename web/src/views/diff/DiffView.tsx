// A diff, side by side or unified. It fills a flex column.
import type { ComponentChildren } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { direction, useCommand } from "../../app/commands";
import { usePreference } from "../../app/preferences";
import type { DiffCounts, DiffDocument, Side } from "../../data/diff";
import { formatCount, plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { SearchField } from "../../ui/SearchField";
import { Stepper } from "../../ui/Stepper";
import { Toggle } from "../../ui/Toggle";
import { DiffRows, type PickedLine } from "./DiffRows";
import { listItems, stopsOf } from "./items";
import "./diff.css";

interface DiffViewProps {
  diff: DiffDocument;
  /** The line to show as selected. */
  picked?: PickedLine;
  /** Takes a click on a line, with the line's number in its own text. */
  onPick?: (side: Side, line: number) => void;
  /** Whether the keys that move through rows scroll it. Otherwise only the arrows do, while it has the focus. */
  scrollsOnKeys?: boolean;
  /** Stands at the start of the toolbar. */
  children?: ComponentChildren;
}

const COUNTS = [
  ["added", "good"],
  ["removed", "bad"],
  ["modified", "warn"],
  ["moved", "quiet"],
] as const;

export function OpCounts({ counts }: { counts: DiffCounts }) {
  return (
    <span class="diff-counts">
      {COUNTS.filter(([key]) => counts[key] > 0).map(([key, tone]) => (
        <span key={key} class={tone}>
          {formatCount(counts[key])} {key}
        </span>
      ))}
    </span>
  );
}

/** In a narrower window, a diff is unified until the user chooses. */
const NARROWEST_SPLIT = 1200;

function Changes({ diff, picked, onPick, scrollsOnKeys = false, children }: DiffViewProps) {
  const [layout, setLayout] = usePreference("diff-layout");
  const split = layout === null ? innerWidth >= NARROWEST_SPLIT : layout === "split";
  const [opened, setOpened] = useState<ReadonlySet<number>>(new Set());
  const [query, setQuery] = useState("");
  const searching = query !== "";
  const items = useMemo(
    () => listItems(diff, split, (row) => searching || opened.has(row)),
    [diff, split, opened, searching],
  );
  const stops = useMemo(() => stopsOf(items, query), [items, query]);

  const [chosen, setChosen] = useState({ stops, index: -1 });
  const index = chosen.stops === stops ? chosen.index : searching ? 0 : -1;
  const target = useMemo(() => {
    const item = stops[index];
    return item === undefined ? undefined : { item };
  }, [stops, chosen, index]);
  const step = (by: number) =>
    setChosen({ stops, index: (Math.max(index, by < 0 ? 0 : -1) + by + stops.length) % stops.length });

  const field = useRef<HTMLInputElement>(null);
  useCommand("change", (key) => step(direction(key)), stops.length > 0);
  useCommand("find", () => field.current?.select());
  const onKeyDown = ({ key, shiftKey }: KeyboardEvent) => {
    if (key === "Enter" && stops.length) step(shiftKey ? -1 : 1);
    if (key !== "Escape") return;
    setQuery("");
    field.current?.blur();
  };

  return (
    <>
      <div class="toolbar">
        {children}
        <OpCounts counts={diff} />
        <span class="diff-tools">
          <SearchField
            inputRef={field}
            label="Search the diff"
            placeholder="Search"
            value={query}
            onChange={setQuery}
            onKeyDown={onKeyDown}
          />
          <Stepper noun={searching ? "match" : "change"} index={index} count={stops.length} onStep={step} />
          <span class="toggles">
            <Toggle on={split} onToggle={() => setLayout("split")}>
              Side by side
            </Toggle>
            <Toggle on={!split} onToggle={() => setLayout("unified")}>
              Unified
            </Toggle>
          </span>
        </span>
      </div>
      <DiffRows
        {...{ diff, items, split, target, query, scrollsOnKeys, picked, onPick }}
        onUnfold={(row) => setOpened(new Set(opened).add(row))}
      />
      {diff.omitted > 0 && (
        <div class="status-bar">
          The page has no room for {plural(diff.omitted, "more changed line")}. The command line prints them all.
        </div>
      )}
    </>
  );
}

function NoChange({ diff, children }: DiffViewProps) {
  return (
    <>
      {children && <div class="toolbar">{children}</div>}
      <Notice title="No change">
        <p>
          {diff.locations_differ
            ? "Only source locations differ."
            : "The two mean the same. The names of values, labels and aliases do not count."}
        </p>
      </Notice>
    </>
  );
}

export function DiffView(props: DiffViewProps) {
  // Folds and the scroll position belong to one diff.
  const shown = useRef({ diff: props.diff, key: 0 });
  if (shown.current.diff !== props.diff) shown.current = { diff: props.diff, key: shown.current.key + 1 };
  const Body = props.diff.same ? NoChange : Changes;
  return (
    <section class="panel diff" aria-label="Diff">
      <Body key={shown.current.key} {...props} />
    </section>
  );
}
