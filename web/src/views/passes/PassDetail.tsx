// One pass: its diagnostic, its diff, the history of a clicked op, and its debug records.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useCommand } from "../../app/commands";
import { diffRoutes, type Side } from "../../data/diff";
import { passLabel, passRoutes, type Change, type Pass } from "../../data/passes";
import { isServed } from "../../data/served";
import { useDocument } from "../../data/useDocument";
import { Badge } from "../../ui/Badge";
import { Notice, Pending } from "../../ui/Notice";
import { DiffView } from "../diff/DiffView";
import { OpHistoryPanel } from "../diff/OpHistoryPanel";
import { Records } from "./Records";

interface PassDetailProps {
  pipeline: number;
  pass: Pass;
  step: number | undefined;
  /** Takes an index into the pipeline's passes. */
  onPass: (index: number) => void;
}

function NoDiff({ change, children }: { change: Change; children: ComponentChildren }) {
  return (
    <>
      <div class="toolbar">{children}</div>
      {change.changed === false ? (
        <Notice title="No change">{change.locations_changed && <p>Only source locations differ.</p>}</Notice>
      ) : (
        <Notice title={change.changed ? "Changed, but the log does not show how" : "The log does not tell"}>
          {change.ops === null ? (
            <p>It holds no dump of the IR after this pass.</p>
          ) : (
            <p>
              It holds no dump of the IR before this pass. For the first passes, give the compiler’s input with{" "}
              <code>--input</code>.
            </p>
          )}
        </Notice>
      )}
    </>
  );
}

export function PassDetail({ pipeline, pass, step, onPass }: PassDetailProps) {
  const index = pass.number - 1;
  const change = (step === undefined ? undefined : pass.steps[step]) ?? pass;
  const hasDiff = change.changed === true && change.added !== null;
  const { data, error } = useDocument(hasDiff ? passRoutes.diff(pipeline, index, step) : null);
  // The server starts to follow the ops now, so that a click on one need not wait.
  useDocument(isServed() ? diffRoutes.historyReady(pipeline) : null);
  // The history stays open while its links lead to other passes.
  const [picked, setPicked] = useState<{ pass: number; side: Side; line: number }>();
  const unpick = () => setPicked(undefined);
  useCommand("clear", unpick, picked !== undefined);

  const title = (
    <>
      <strong class="clipped" title={[pass.name, pass.options, `log line ${pass.log_line}`].filter(Boolean).join("\n")}>
        {passLabel(pass)}
        {change !== pass && `: ${change.name}`}
      </strong>
      {pass.estimated && (
        <span title="The log lacks a dump here, so this may hold another pass’s work or miss some.">
          <Badge tone="warn">estimated</Badge>
        </span>
      )}
    </>
  );
  const follows = step === undefined && pass.parent === null;
  return (
    <div class="panel pass-detail">
      {pass.failed && (
        <pre class="diagnostic" role="alert">
          {pass.diagnostic ?? "This pass failed, and the log holds no diagnostic."}
        </pre>
      )}
      <div class="panel pass-diff">
        {!hasDiff && <NoDiff change={change}>{title}</NoDiff>}
        {hasDiff && !data && <Pending error={error} />}
        {data && (
          <DiffView
            diff={data}
            picked={follows && picked?.pass === index ? picked : undefined}
            onPick={follows ? (side, line) => setPicked({ pass: index, side, line }) : undefined}
          >
            {title}
          </DiffView>
        )}
      </div>
      {picked && <OpHistoryPanel pipeline={pipeline} {...picked} onPass={onPass} onClose={unpick} />}
      {pass.records > 0 && <Records route={passRoutes.records(pipeline, index)} />}
    </div>
  );
}
