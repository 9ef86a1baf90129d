// Two kernels: what matters, then each stage's diff.
import { amend, href } from "../../app/address";
import { diffRoutes, type Comparison, type Comparisons, type Highlight } from "../../data/diff";
import type { KernelSummary } from "../../data/kernel";
import { STAGES } from "../../data/stages";
import { useDocument } from "../../data/useDocument";
import { baseName, plural, shortHash } from "../../ui/format";
import { Notice, Pending } from "../../ui/Notice";
import { Select } from "../../ui/Select";
import { Toggle } from "../../ui/Toggle";
import type { ReportViewProps } from "../view";
import { DiffView } from "./DiffView";
import "./compare.css";

const TONES = { worse: "bad", better: "good", neutral: "" } as const;

function Highlights({ highlights }: { highlights: Highlight[] }) {
  if (highlights.length === 0) return null;
  return (
    <ul class="highlights" aria-label="What matters">
      {highlights.map(({ message, effect, file, line, text }, index) => (
        <li key={index} class={file ? "on-line" : undefined}>
          {file && (
            <span class="quiet">
              {baseName(file)}:{line}
            </span>
          )}
          <span class={TONES[effect]}>{message}</span>
          {text && <code class="quiet clipped">{text}</code>}
        </li>
      ))}
    </ul>
  );
}

/** The stage that says most about a difference: TTGIR if that differs, else the first that does. */
function openingStage({ stages }: Comparison) {
  const changed = stages.filter(({ same }) => !same);
  return changed.find(({ stage }) => stage === "ttgir") ?? changed[0] ?? stages[0];
}

function Stages({ comparison, wanted }: { comparison: Comparison; wanted: string | undefined }) {
  const shown = comparison.stages.find(({ stage }) => stage === wanted) ?? openingStage(comparison);
  if (!shown) return <Notice title="They have no stage in common" />;
  return (
    <DiffView diff={shown}>
      <span class="toggles">
        {comparison.stages.map(({ stage, same }) => (
          <Toggle key={stage} on={stage === shown.stage} onToggle={() => amend({ stage })}>
            {STAGES[stage].label}
            {same && " (same)"}
          </Toggle>
        ))}
      </span>
    </DiffView>
  );
}

function labelOf({ name, target, hash, origin, config: { tile, num_warps, num_stages } }: KernelSummary) {
  const counts = [num_warps && plural(num_warps, "warp"), num_stages && plural(num_stages, "stage")];
  return [name, target, tile, ...counts, shortHash(hash) ?? origin].filter(Boolean).join(" · ");
}

function Compare({ index, address, lastKernel, kernelAddress, offer }: ReportViewProps & { offer: Comparisons }) {
  const ids = index.kernels.map(({ id }) => id);
  const firsts = offer.any ? ids : [...new Set(offer.pairs.map(([first]) => first))];
  const secondsOf = (id: number) => (offer.any ? ids : offer.pairs.flatMap(([a, b]) => (a === id ? b : [])));
  const usual = offer.pairs.find((pair) => pair.some((id) => id === lastKernel)) ?? offer.pairs[0] ?? ids;
  const pick = (choices: number[], wanted: string | undefined, otherwise: number | undefined) =>
    choices.find((id) => String(id) === wanted) ?? choices.find((id) => id === otherwise) ?? choices[0];
  const first = pick(firsts, address.first, usual[0]);
  const second = first === undefined ? undefined : pick(secondsOf(first), address.second, usual[1]);
  const paired = first !== undefined && second !== undefined;
  const { data, error } = useDocument(paired ? diffRoutes.compare(first, second) : null);
  if (!paired)
    return (
      <Notice title="No two kernels here share a name">
        <p>
          Compare any two with <code>irlens diff A B -o diff.html</code>, or under <code>irlens serve</code>.
        </p>
      </Notice>
    );

  const labels = new Map(index.kernels.map((kernel) => [kernel.id, labelOf(kernel)]));
  const chooser = (key: "first" | "second", sign: string, choices: number[], id: number) => (
    <span class={`compared ${key}`}>
      <strong>{sign}</strong>
      <Select
        label={`The ${key} kernel`}
        options={choices.map((value) => ({ value, label: labels.get(value) ?? "" }))}
        value={id}
        onChange={(value) => amend({ first: String(first), second: String(second), [key]: String(value) })}
      />
      <a href={href(kernelAddress(id))}>Open</a>
    </span>
  );
  return (
    <div class="compare">
      <div class="toolbar">
        {chooser("first", "−", firsts, first)}
        {chooser("second", "+", secondsOf(first), second)}
      </div>
      {data ? (
        <>
          <Highlights highlights={data.highlights} />
          <Stages comparison={data} wanted={address.stage} />
        </>
      ) : (
        <Pending error={error} />
      )}
    </div>
  );
}

export function CompareView(props: ReportViewProps) {
  const { data, error } = useDocument(diffRoutes.comparisons);
  return data ? <Compare {...props} offer={data} /> : <Pending error={error} />;
}
