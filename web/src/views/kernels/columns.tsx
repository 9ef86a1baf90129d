import { href, type Address } from "../../app/address";
import type { KernelSummary, Resources, Widths } from "../../data/kernel";
import { VerdictBadge } from "../../ui/Badge";
import type { Column } from "../../ui/columns";
import { Missing, Value } from "../../ui/Figure";
import { formatCount, shortHash } from "../../ui/format";

type KernelColumn = Column<KernelSummary> & {
  /** Left out of a report in which no kernel has a value. */
  optional?: boolean;
};

export const constantsText = ({ config }: KernelSummary) =>
  Object.entries(config.constants)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");

function spillUnit({ vgpr_spill_count: vgprs, sgpr_spill_count: sgprs }: Resources): string {
  if (typeof vgprs !== "number") return "B stack";
  if (!sgprs) return "VGPRs";
  return vgprs > 0 ? "V+SGPRs" : "SGPRs";
}

function SpillsCell({ kernel: { spills, resources } }: { kernel: KernelSummary }) {
  if (spills === null) return <Missing />;
  return <span class={spills > 0 ? "warn" : "quiet"}>{`${formatCount(spills)} ${spillUnit(resources)}`}</span>;
}

function widthColumn(id: string, label: string, kind: Exclude<keyof Widths, "stage">, what: string): KernelColumn {
  return {
    id,
    label,
    hint: `Bits per ${what} instruction. Sorted and filtered by the narrowest.`,
    width: 88,
    numeric: true,
    value: ({ widths }) => widths?.[kind].at(-1)?.bits,
    cell({ widths }) {
      const found = widths?.[kind];
      if (!found) return <Missing />;
      if (found.length === 0) return <span class="quiet">none</span>;
      const title = found.map(({ bits, count }) => `${formatCount(count)} × ${bits} bits`).join("\n");
      const bits = found.map((width) => width.bits);
      return (
        <span title={title}>{bits.length > 2 ? `${Math.max(...bits)} to ${Math.min(...bits)}` : bits.join(", ")}</span>
      );
    },
  };
}

const FACT_COLUMNS: KernelColumn[] = [
  { id: "hash", label: "Hash", width: 80, code: true, value: ({ hash }) => shortHash(hash) },
  { id: "target", label: "Target", width: 74, value: ({ target }) => target },
  { id: "triton", label: "Triton", width: 62, value: (kernel) => kernel.triton_version },
  {
    id: "tile",
    label: "Tile",
    hint: "M×N×K of the first dot, else the shape of the largest load",
    width: 100,
    value: ({ config }) => config.tile,
  },
  { id: "warps", label: "Warps", width: 62, numeric: true, value: ({ config }) => config.num_warps },
  { id: "stages", label: "Stages", width: 66, numeric: true, value: ({ config }) => config.num_stages },
  {
    id: "registers",
    label: "Registers",
    hint: "Registers per thread; VGPRs on AMD",
    width: 84,
    numeric: true,
    value: ({ registers }) => registers,
  },
  {
    id: "spills",
    label: "Spills",
    hint: "AMD: spilled registers. NVIDIA: bytes of stack per thread.",
    width: 108,
    numeric: true,
    value: ({ spills }) => spills,
    cell: (kernel) => <SpillsCell kernel={kernel} />,
  },
  {
    id: "shared",
    label: "Shared",
    hint: "Shared memory (LDS) per block. Filtered in bytes.",
    width: 82,
    numeric: true,
    value: ({ resources }) => resources.shared_bytes,
    cell: ({ resources }) => <Value of={resources.shared_bytes} bytes />,
  },
  widthColumn("load", "Load bits", "load", "global load"),
  widthColumn("store", "Store bits", "store", "global store"),
  { ...widthColumn("async", "Async bits", "async_copy", "async copy"), optional: true },
  {
    id: "buffer",
    label: "Buffer ops",
    hint: "AMD only: whether all, some or none of the accesses are buffer ops",
    width: 104,
    optional: true,
    value: (kernel) => kernel.buffer_ops?.verdict,
    cell: ({ vendor, buffer_ops }) =>
      vendor === null || vendor === "amd" ? (
        <VerdictBadge verdict={buffer_ops?.verdict} />
      ) : (
        <span class="quiet">–</span>
      ),
  },
  { id: "launches", label: "Launches", width: 84, numeric: true, optional: true, value: ({ launches }) => launches },
  {
    id: "constants",
    label: "Constants",
    hint: "Compile-time arguments; only traces record them",
    width: 200,
    grow: 2,
    code: true,
    optional: true,
    value: (kernel) => constantsText(kernel) || null,
    cell: (kernel) =>
      constantsText(kernel) ? <span title={constantsText(kernel)}>{constantsText(kernel)}</span> : <Missing />,
  },
];

export function kernelColumns(kernels: KernelSummary[], addressOf: (id: number) => Address): Column<KernelSummary>[] {
  const name: KernelColumn = {
    id: "name",
    label: "Kernel",
    width: 170,
    grow: 1.6,
    code: true,
    value: (kernel) => kernel.name,
    cell: (kernel) => (
      <a href={href(addressOf(kernel.id))} title={`${kernel.name}\n${kernel.origin}`} tabIndex={-1}>
        {kernel.name}
      </a>
    ),
  };
  const hasValue = (column: KernelColumn) => kernels.some((kernel) => (column.value(kernel) ?? null) !== null);
  return [name, ...FACT_COLUMNS.filter((column) => !column.optional || hasValue(column))];
}
