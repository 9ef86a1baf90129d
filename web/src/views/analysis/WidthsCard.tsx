import type { KernelDocument, Width } from "../../data/kernel";
import { STAGES } from "../../data/stages";
import { Card } from "../../ui/Card";
import { Missing } from "../../ui/Figure";
import { formatCount } from "../../ui/format";

const KINDS = [
  ["load", "Loads"],
  ["store", "Stores"],
  ["atomic", "Atomics"],
  ["async_copy", "Async copies"],
] as const;

export function WidthChips({ widths }: { widths: Width[] }) {
  return (
    <span class="chips">
      {widths.map(({ bits, count }) => (
        <span class="chip" key={bits}>
          {formatCount(count)} × <strong>{bits}</strong> bits
        </span>
      ))}
    </span>
  );
}

export function WidthsCard({ kernel: { widths, buffer_ops } }: { kernel: KernelDocument }) {
  const aside = widths && <span class="quiet">global memory instructions in the {STAGES[widths.stage].label}</span>;
  const cell = (found: Width[] | undefined) => {
    if (!found) return <Missing />;
    return found.length > 0 ? <WidthChips widths={found} /> : <span class="quiet">none</span>;
  };
  return (
    // It shares its row with the buffer ops, where there are any.
    <Card title="Access widths" aside={aside} wide={!buffer_ops}>
      <table class="facts">
        <tbody>
          {KINDS.map(([kind, label]) => (
            <tr key={kind}>
              <th scope="row">{label}</th>
              <td class="rest">{cell(widths?.[kind])}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {!widths && <p class="note">Widths are read from PTX, AMDGCN or SASS, and the inputs hold none of them.</p>}
    </Card>
  );
}
