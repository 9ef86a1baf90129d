import type { KernelDocument, Resources } from "../../data/kernel";
import { Card } from "../../ui/Card";
import { Figure, Figures, Properties } from "../../ui/Figure";

interface ResourceFigure {
  key: keyof Resources;
  label: string;
  hint: string;
  bytes?: boolean;
  warnAboveZero?: boolean;
}

const SPILL_BYTES = { bytes: true, warnAboveZero: true };

/** A kernel shows the rows whose keys its vendor has. */
const RESOURCES: ResourceFigure[] = [
  { key: "registers", label: "Registers", hint: "Per thread, from the cubin" },
  { key: "vgpr_count", label: "VGPRs", hint: "Vector registers per thread" },
  { key: "agpr_count", label: "AGPRs", hint: "Accumulator registers per thread" },
  { key: "sgpr_count", label: "SGPRs", hint: "Scalar registers per wave" },
  { key: "vgpr_spill_count", label: "VGPR spills", hint: "Vector registers spilled", warnAboveZero: true },
  { key: "sgpr_spill_count", label: "SGPR spills", hint: "Scalar registers spilled", warnAboveZero: true },
  { key: "private_segment_fixed_size", label: "Scratch", hint: "Private memory per thread", ...SPILL_BYTES },
  { key: "stack_bytes", label: "Stack", hint: "Per thread; spilled registers go here", ...SPILL_BYTES },
  { key: "spill_store_bytes", label: "Spill stores", hint: "Only ptxas -v reports this", ...SPILL_BYTES },
  { key: "spill_load_bytes", label: "Spill loads", hint: "Only ptxas -v reports this", ...SPILL_BYTES },
  { key: "shared_bytes", label: "Shared", hint: "Shared memory (LDS) per block", bytes: true },
];

export function ResourcesCard({ kernel: { resources } }: { kernel: KernelDocument }) {
  return (
    <Card title="Resources">
      <Figures>
        {RESOURCES.filter(({ key }) => key in resources).map(({ key, ...figure }) => (
          <Figure key={key} of={resources[key]} {...figure} />
        ))}
      </Figures>
      {resources.spill_store_bytes === null && (
        <p class="note">Triton does not keep the spill counts of ptxas. Spilled registers show as stack.</p>
      )}
    </Card>
  );
}

export function ConfigCard({ kernel }: { kernel: KernelDocument }) {
  const { config } = kernel;
  const constants = Object.entries(config.constants);
  return (
    <Card title="Configuration">
      <Figures>
        <Figure label="Target" of={kernel.target} />
        <Figure label="Tile" hint="M×N×K of the first dot, else the shape of the largest load" of={config.tile} />
        <Figure label="Warps" of={config.num_warps} />
        <Figure label="Stages" of={config.num_stages} />
        <Figure label="CTAs" of={config.num_ctas} />
        <Figure label="Triton" of={kernel.triton_version} />
        <Figure label="Launches" hint="Only traces record launches" of={kernel.launches} />
      </Figures>
      {constants.length > 0 && <Properties entries={constants} />}
    </Card>
  );
}
