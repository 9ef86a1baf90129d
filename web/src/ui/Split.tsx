import { Fragment, type ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { clamp } from "./format";
import "./split.css";

export interface SplitPart {
  id: string;
  /** Its share of the width, until the user drags a divider. */
  weight: number;
  leastWidth?: number;
  content: ComponentChildren;
}

const leastWidthOf = (part: SplitPart) => part.leastWidth ?? 140;
const KEY_STEPS: Record<string, number | undefined> = { ArrowLeft: -40, ArrowRight: 40 };

/** Full-height columns with dividers to drag. A double click on a divider restores the widths. */
export function Split({ parts }: { parts: SplitPart[] }) {
  const [weights, setWeights] = useState<Record<string, number | undefined>>({});
  const weightOf = (part: SplitPart) => weights[part.id] ?? part.weight;
  const total = parts.reduce((sum, part) => sum + weightOf(part), 0);

  /** Moves the divider between two parts to `x`, leaving the other parts as they are. */
  function moveDivider(divider: Element, left: SplitPart, right: SplitPart, x: number) {
    const start = divider.previousElementSibling?.getBoundingClientRect().left ?? 0;
    const width = (divider.nextElementSibling?.getBoundingClientRect().right ?? 0) - start;
    const share = clamp(x - start, leastWidthOf(left), width - leastWidthOf(right)) / width;
    const both = weightOf(left) + weightOf(right);
    setWeights({ ...weights, [left.id]: both * share, [right.id]: both * (1 - share) });
  }

  const divider = (left: SplitPart, right: SplitPart) => (
    <div
      class="divider"
      role="separator"
      aria-orientation="vertical"
      aria-label="Resize panes"
      aria-valuenow={Math.round((100 * weightOf(left)) / (weightOf(left) + weightOf(right)))}
      tabIndex={0}
      onDblClick={() => setWeights({})}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) moveDivider(currentTarget, left, right, clientX);
      }}
      onKeyDown={(event) => {
        const step = KEY_STEPS[event.key];
        if (step === undefined) return;
        event.stopPropagation();
        moveDivider(event.currentTarget, left, right, event.currentTarget.getBoundingClientRect().left + step);
      }}
    />
  );

  return (
    <div class="split">
      {parts.map((part, index) => {
        const next = parts[index + 1];
        return (
          <Fragment key={part.id}>
            <div class="split-part" style={{ flexGrow: (100 * weightOf(part)) / total, minWidth: leastWidthOf(part) }}>
              {part.content}
            </div>
            {next && divider(part, next)}
          </Fragment>
        );
      })}
    </div>
  );
}
