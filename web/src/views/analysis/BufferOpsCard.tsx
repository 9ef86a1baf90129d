import type { GlobalLine, KernelDocument, Verdict } from "../../data/kernel";
import { STAGES } from "../../data/stages";
import { VerdictBadge } from "../../ui/Badge";
import { Card } from "../../ui/Card";
import { Value } from "../../ui/Figure";
import { plural } from "../../ui/format";
import { SiteLink, SiteText, StageLink } from "../links";

const COUNTED_STAGES = ["ttgir", "amdgcn"] as const;

/** A heading and its figure both come from the same key, so that one cannot end up over another's number. */
const COLUMNS = (["load", "store", "atomic"] as const).flatMap((kind) =>
  (["buffer", "global"] as const).map((side) => ({ kind, side })),
);

const MEANINGS: Record<Verdict, string> = {
  all: "Every access is a buffer op",
  some: "Some accesses stayed global",
  none: "No access is a buffer op",
};

function GlobalLines({ kernel, lines }: { kernel: KernelDocument; lines: GlobalLine[] }) {
  return (
    <table class="facts">
      <caption>Stayed global</caption>
      <tbody>
        {lines.map((site, index) => (
          <tr key={index}>
            <td>
              <SiteLink kernel={kernel} site={site} />
            </td>
            <td>
              <StageLink kernel={kernel} stage={site.stage} line={site.stage_line}>
                {plural(site.count, site.kind)}
              </StageLink>
            </td>
            <td class="rest clipped">
              <SiteText site={site} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function BufferOpsCard({ kernel }: { kernel: KernelDocument }) {
  const { buffer_ops: ops, global_lines: lines } = kernel;
  if (!ops) return null;
  const aside = (
    <>
      <VerdictBadge verdict={ops.verdict} />
      {ops.verdict && <span class="quiet">{MEANINGS[ops.verdict]}</span>}
    </>
  );
  return (
    <Card title="Buffer ops" aside={aside}>
      <table class="facts buffer-ops" aria-label="Buffer and global accesses">
        <thead>
          <tr>
            <th scope="col">Stage</th>
            {COLUMNS.map(({ kind, side }) => (
              <th scope="col" class="numeric" key={side + kind}>{`${side} ${kind}s`}</th>
            ))}
            <th scope="col" class="numeric">
              Verdict
            </th>
          </tr>
        </thead>
        <tbody>
          {COUNTED_STAGES.map((stage) => (
            <tr key={stage}>
              <th scope="row">{STAGES[stage].label}</th>
              {COLUMNS.map(({ kind, side }) => (
                <td class="numeric" key={side + kind}>
                  <Value of={ops[stage]?.[kind][side]} warnAboveZero={side === "global"} />
                </td>
              ))}
              <td class="numeric">
                <VerdictBadge verdict={ops[stage]?.verdict} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {lines && lines.length > 0 && <GlobalLines kernel={kernel} lines={lines} />}
    </Card>
  );
}
