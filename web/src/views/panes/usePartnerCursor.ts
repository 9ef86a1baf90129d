import { useMemo, useState } from "preact/hooks";
import { hasLine, rowOf, type Listing } from "../../code/listing";
import type { Partners } from "./partners";

export interface PartnerCursor {
  /** The partners that the listing shows. */
  lines: number[];
  index: number;
  /** A new object after each step, even one that comes round to the same line; undefined before the first. */
  stepped: { line: number } | undefined;
  /** Both wrap around. A block is a run of partners on adjacent rows. */
  step: (direction: number) => void;
  stepBlock: (direction: number) => void;
}

/** Which partner a pane is on: at first the selected line if it is here, else the first exact partner. */
export function usePartnerCursor(listing: Listing, partners: Partners, selected: number | undefined): PartnerCursor {
  const lines = useMemo(() => [...partners.keys()].filter((line) => hasLine(listing, line)), [listing, partners]);
  const [last, setLast] = useState<{ partners: Partners; line: number }>();
  const stepped = last?.partners === partners ? last : undefined;
  const wanted = stepped?.line ?? selected;
  const index = Math.max(
    0,
    lines.findIndex((line) => (wanted === undefined ? partners.get(line) === "exact" : line === wanted)),
  );

  function stepUntil(direction: number, accept: (index: number) => boolean) {
    for (let distance = 1; distance <= lines.length; distance++) {
      const next = (index + direction * distance + lines.length) % lines.length;
      const line = lines[next];
      if (line !== undefined && accept(next)) {
        setLast({ partners, line });
        return;
      }
    }
  }
  const startsBlock = (i: number) => i === 0 || rowOf(listing, lines[i] ?? 0) > rowOf(listing, lines[i - 1] ?? 0) + 1;

  return {
    lines,
    index,
    stepped,
    step: (direction) => stepUntil(direction, () => true),
    stepBlock: (direction) => stepUntil(direction, startsBlock),
  };
}
