// The Passes tab. Its keys in the URL are `compile` and `pass`, which count from 1, and `step`.
import { amend, type Address } from "../../app/address";
import { passRoutes, type PassesDocument, type Pipeline } from "../../data/passes";
import { useDocument } from "../../data/useDocument";
import { baseName, plural, shortHash } from "../../ui/format";
import { Notice, Pending } from "../../ui/Notice";
import { Select } from "../../ui/Select";
import { Split } from "../../ui/Split";
import type { ReportViewProps, View } from "../view";
import { PassDetail } from "./PassDetail";
import { Records } from "./Records";
import { firstOfInterest } from "./rows";
import { Timeline } from "./Timeline";
import "./passes.css";

/** The value of `pass` for the debug records that belong to no pass. */
const LOOSE = "records";

const nameOf = ({ kernel, log, target, hash }: Pipeline) =>
  [kernel ?? baseName(log), target, shortHash(hash)].filter(Boolean).join(" ");

function Compile({ log, pipeline, address }: { log: PassesDocument; pipeline: Pipeline; address: Address }) {
  const { passes } = pipeline;
  const pass = address.pass === LOOSE ? undefined : (passes[Number(address.pass) - 1] ?? firstOfInterest(passes));
  const step = pass?.steps[Number(address.step) - 1] ? Number(address.step) - 1 : undefined;
  const choose = (number: number | string, chosenStep?: number, byKey = false) =>
    amend(
      { pass: String(number), step: chosenStep === undefined ? undefined : String(chosenStep + 1) },
      byKey ? "replace" : "push",
    );
  const several = log.pipelines.length > 1;
  const timeline = (
    <Timeline {...{ pipeline, pass, step }} onChoose={({ number }, to, byKey) => choose(number, to, byKey)}>
      <div class="toolbar">
        {several ? (
          <Select
            label="Compile"
            options={log.pipelines.map((each) => ({ value: each.id, label: `${each.id + 1}: ${nameOf(each)}` }))}
            value={pipeline.id}
            onChange={(id) => amend({ compile: String(id + 1), pass: undefined, step: undefined })}
          />
        ) : (
          <strong class="clipped">{nameOf(pipeline)}</strong>
        )}
        <span class="spacer" />
        {log.records > 0 && (
          <button class="link" onClick={() => choose(LOOSE)}>
            {plural(log.records, "other record")}
          </button>
        )}
      </div>
    </Timeline>
  );
  const detail = pass ? (
    <PassDetail pipeline={pipeline.id} {...{ pass, step }} onPass={(index) => choose(index + 1)} />
  ) : (
    <Records route={passRoutes.looseRecords} />
  );
  return (
    <Split
      parts={[
        { id: "timeline", weight: 1, leastWidth: 260, content: timeline },
        { id: "detail", weight: 3, content: detail },
      ]}
    />
  );
}

function PassesView({ address }: ReportViewProps) {
  const { data, error } = useDocument(passRoutes.index);
  if (!data) return <Pending error={error} />;
  const pipeline = data.pipelines.find(({ id }) => String(id + 1) === address.compile) ?? data.pipelines[0];
  if (pipeline) return <Compile key={pipeline.id} log={data} {...{ pipeline, address }} />;
  if (data.records > 0) return <Records route={passRoutes.looseRecords} />;
  return (
    <Notice title="No passes">
      <p>The log holds no pass dump of this kernel, and no debug record.</p>
    </Notice>
  );
}

export const passesView: View<ReportViewProps> = {
  id: "passes",
  label: "Passes",
  Component: PassesView,
  shown: (index) => index.logs > 0,
};
