import { useMemo, useState } from "preact/hooks";
import { amend, go } from "../../app/address";
import { useCommand, useMovement } from "../../app/commands";
import type { KernelSummary } from "../../data/kernel";
import { isServed } from "../../data/served";
import { filterRows, formatSort, parseSort, sortRows } from "../../ui/columns";
import { countKept, FilterField } from "../../ui/Filter";
import { clamp } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { searchText } from "../../ui/search";
import { Table } from "../../ui/Table";
import type { ReportViewProps } from "../view";
import { constantsText, kernelColumns } from "./columns";

/** What a bare word in the filter is looked for in. */
const words = searchText((kernel: KernelSummary) => {
  const { name, hash, target, vendor, triton_version, config } = kernel;
  return [name, hash, target, vendor, triton_version, config.tile, constantsText(kernel)].join(" ");
});

export function KernelsView({ index, address, lastKernel, kernelAddress }: ReportViewProps) {
  const { kernels } = index;
  const filter = address.filter ?? "";
  const sort = parseSort(address.sort);
  const columns = useMemo(() => kernelColumns(kernels, kernelAddress), [kernels]);
  const sorted = useMemo(() => sortRows(kernels, columns, sort), [columns, address.sort]);
  const rows = useMemo(() => filterRows(sorted, columns, filter, words), [sorted, filter]);

  // Coming back from a kernel lands on its row; a new order or filter starts from the top.
  // The cursor is on a kernel, so that it stays there while a server adds rows.
  const listing = [address.sort, filter].join(" ");
  const [moved, setMoved] = useState({ listing, to: lastKernel });
  const reveal = moved.listing === listing ? moved : listing;
  const cursor =
    reveal === moved
      ? Math.max(
          0,
          rows.findIndex(({ id }) => id === moved.to),
        )
      : 0;
  const open = (kernel: KernelSummary | undefined) => {
    if (kernel) go(kernelAddress(kernel.id));
  };

  useMovement((by) => setMoved({ listing, to: rows[clamp(cursor + by, 0, rows.length - 1)]?.id }));
  useCommand("open", () => open(rows[cursor]));
  useCommand("clear", () => amend({ filter: undefined }, "replace"));

  return (
    <>
      <div class="toolbar">
        <FilterField
          label="Filter kernels"
          example="matmul gfx942 spills>0 load<128 buffer:some"
          value={filter}
          onEnter={() => open(rows[cursor])}
        />
        <output aria-label="Kernels shown">{countKept(rows.length, kernels.length, "kernel")}</output>
      </div>
      <Table
        label="Kernels"
        columns={columns}
        rows={rows}
        sort={sort}
        cursor={cursor}
        reveal={reveal}
        onSort={(to) => amend({ sort: formatSort(to) }, "replace")}
        onOpen={open}
      >
        <Notice title={kernels.length > 0 ? "No kernel matches the filter" : "The inputs hold no kernels"}>
          {kernels.length > 0 && <p>Use words, or compare a column: {columns.map(({ id }) => id).join(", ")}.</p>}
          {kernels.length === 0 && isServed() && (
            <p>
              Under <code>--watch</code>, new compiles appear here.
            </p>
          )}
        </Notice>
      </Table>
      <footer class="status-bar">
        <span class="clipped" title={index.inputs.join("\n")}>
          irlens {index.version} read {index.inputs.join(", ")}
        </span>
        <span class="spacer" />
        {kernels.some(({ vendor }) => vendor === "nvidia") && (
          <span>On NVIDIA, Spills shows stack bytes only: Triton does not keep the spill counts of ptxas.</span>
        )}
      </footer>
    </>
  );
}
