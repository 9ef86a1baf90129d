import { useMemo } from "preact/hooks";
import { lineAt, rowOf, type Listing } from "./listing";

/** The ruler's resolution. Ticks that fall together are drawn once, however many lines are marked. */
const SLOTS = 250;

export type Marks = ReadonlyMap<number, string>;

interface RulerProps {
  listing: Listing;
  marks: Marks;
  onJump: (line: number) => void;
}

/** A strip beside the scrollbar that shows where the marked lines are in the whole listing. */
export function Ruler({ listing, marks, onJump }: RulerProps) {
  const rows = listing.numbers.length;
  const ticks = useMemo(() => {
    const distinct = new Map<string, { slot: number; mark: string }>();
    for (const [line, mark] of marks) {
      const slot = Math.floor((rowOf(listing, line) * SLOTS) / rows);
      distinct.set(`${slot} ${mark}`, { slot, mark });
    }
    const height = `${100 / Math.min(rows, SLOTS)}%`;
    return Array.from(distinct, ([key, { slot, mark }]) => (
      <i key={key} class={mark} style={{ top: `${(100 * slot) / SLOTS}%`, height }} />
    ));
  }, [listing, marks]);

  return (
    <div
      class="ruler"
      aria-hidden="true"
      style={{ "--rows": rows }}
      onClick={({ currentTarget, clientY }) => {
        const { top, height } = currentTarget.getBoundingClientRect();
        onJump(lineAt(listing, Math.floor(((clientY - top) / height) * rows)));
      }}
    >
      {ticks}
    </div>
  );
}
