import { useState } from "preact/hooks";
import type { StackFrame } from "../../data/launches";
import { baseName, classes, plural } from "../../ui/format";

const FRAMES_SHOWN = 4;

export const placeOf = (frame: StackFrame) => `${baseName(frame.file)}:${frame.line}`;

/** Innermost first. At first it shows only the user's nearest frames. */
export function Stack({ frames }: { frames: StackFrame[] }) {
  const [whole, setWhole] = useState(false);
  const all = [...frames].reverse();
  const shown = whole ? all : all.filter((frame, index) => index === 0 || !frame.library).slice(0, FRAMES_SHOWN);
  return (
    <div class="stack">
      <ol class="code">
        {shown.map((frame, index) => (
          <li key={index} class={classes(index > 0 && "quiet")}>
            <span title={frame.file}>{placeOf(frame)}</span>
            <span class="quiet">{frame.function}</span>
            <span class="clipped" title={frame.text}>
              {frame.text}
            </span>
          </li>
        ))}
      </ol>
      {shown.length < all.length && (
        <button class="link more" onClick={() => setWhole(true)}>
          {plural(all.length - shown.length, "more frame")}
        </button>
      )}
    </div>
  );
}
