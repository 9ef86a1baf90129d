import { formatCount, plural } from "./format";
import { IconButton } from "./Icon";

interface StepperProps {
  /** What is being stepped through, such as "match". */
  noun: string;
  /** Below 0 before the first step. */
  index: number;
  count: number;
  onStep: (direction: number, event: MouseEvent) => void;
}

/** "3 of 17", with previous and next. */
export function Stepper({ noun, index, count, onStep }: StepperProps) {
  const position = index < 0 ? plural(count, noun) : `${formatCount(index + 1)} of ${formatCount(count)}`;
  return (
    <span class="stepper">
      <output aria-label={`Current ${noun}`}>{count === 0 ? `no ${noun}` : position}</output>
      <IconButton icon="up" label={`Previous ${noun}`} disabled={count === 0} onClick={(event) => onStep(-1, event)} />
      <IconButton icon="down" label={`Next ${noun}`} disabled={count === 0} onClick={(event) => onStep(1, event)} />
    </span>
  );
}
