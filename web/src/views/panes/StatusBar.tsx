import type { KernelDocument, PackedFrame } from "../../data/kernel";
import { STAGES } from "../../data/stages";
import { baseName, formatCount } from "../../ui/format";
import type { Focus } from "./partners";
import type { Place, PythonLine } from "./place";

interface CallStackProps {
  kernel: KernelDocument;
  source: PackedFrame[];
  frame: PythonLine | undefined;
  onFrame: (frame: PythonLine) => void;
}

/** Outermost call first, as in a Python traceback. */
function CallStack({ kernel, source, frame, onFrame }: CallStackProps) {
  return (
    <ol class="call-stack" aria-label="Call stack">
      {[...source].reverse().map(([file, line, column], depth) => {
        const path = kernel.files[file]?.path ?? "";
        return (
          <li key={depth}>
            <button
              aria-current={frame?.file === file && frame.line === line}
              title={`${path}:${line}${column < 0 ? "" : `:${column}`}`}
              onClick={() => onFrame({ file, line })}
            >
              {baseName(path)}:{line}
            </button>
          </li>
        );
      })}
    </ol>
  );
}

function PythonStatus({ kernel, file, line }: PythonLine & { kernel: KernelDocument }) {
  const facts = kernel.files[file];
  const became = kernel.stages.flatMap((stage) => {
    const count = facts?.counts[stage]?.[line];
    return count ? `${formatCount(count)} ${STAGES[stage].label}` : [];
  });
  return (
    <>
      <strong title={facts?.path}>
        {baseName(facts?.path ?? "")}:{line}
      </strong>
      <span>{became.length > 0 ? `became ${became.join(" · ")}` : "became no code in this kernel"}</span>
    </>
  );
}

interface StatusBarProps extends Omit<CallStackProps, "source"> {
  selection: Place | null;
  focus: Focus | null;
}

/** Says what is selected: what a Python line became, or where an IR line came from. */
export function StatusBar({ selection, focus, ...stack }: StatusBarProps) {
  function content() {
    if (!selection) return <span>Click a line in any pane to see its partners in the others.</span>;
    if (selection.pane === "python") return <PythonStatus kernel={stack.kernel} {...selection} />;
    const name = (
      <strong>
        {STAGES[selection.pane].label} line {selection.line}
      </strong>
    );
    if (!focus?.source) return [name, <span>has no source location</span>];
    return (
      <>
        {name}
        <span>from</span>
        <CallStack source={focus.source} {...stack} />
        <span class="spacer" />
        <span class="legend exact">same expression</span>
        <span class="legend near">same Python line</span>
      </>
    );
  }
  return <footer class="status-bar">{content()}</footer>;
}
