import type { KernelDocument, OpClass, StageName } from "../../data/kernel";
import { STAGES } from "../../data/stages";
import { Card } from "../../ui/Card";
import { Value } from "../../ui/Figure";
import { capitalised, formatCount } from "../../ui/format";
import { StageLink } from "../links";
import { WidthChips } from "./WidthsCard";

function ClassRow({ kernel, stage, ops }: { kernel: KernelDocument; stage: StageName; ops: OpClass }) {
  const label = capitalised(ops.label);
  const names = Object.entries(ops.by_name);
  return (
    <tr>
      <th scope="row">
        {ops.stage_line === null ? (
          label
        ) : (
          <StageLink kernel={kernel} stage={stage} line={ops.stage_line}>
            {label}
          </StageLink>
        )}
      </th>
      <td class="numeric">
        <Value of={ops.count} />
      </td>
      <td class="rest op-names">
        {names.map(([name, count]) => (
          <div key={name}>{names.length > 1 ? `${formatCount(count)} × ${name}` : name}</div>
        ))}
      </td>
      <td class="numeric">
        <WidthChips widths={ops.widths} />
      </td>
    </tr>
  );
}

export function OpClassCards({ kernel }: { kernel: KernelDocument }) {
  const stages = kernel.op_classes;
  return (
    <>
      {stages.map(({ stage, classes }, index) => {
        const absent = classes.filter(({ count }) => count === 0);
        const aloneInRow = index === stages.length - 1 && index % 2 === 0;
        return (
          <Card key={stage} title={`${STAGES[stage].label} ${STAGES[stage].unit}s`} wide={aloneInRow}>
            <table class="facts">
              <tbody>
                {classes
                  .filter(({ count }) => count !== 0)
                  .map((ops) => (
                    <ClassRow key={ops.key} kernel={kernel} stage={stage} ops={ops} />
                  ))}
              </tbody>
            </table>
            {absent.length > 0 && <p class="note">None of: {absent.map(({ label }) => label).join(", ")}.</p>}
          </Card>
        );
      })}
    </>
  );
}
