import type { KernelDocument } from "../../data/kernel";
import { Card } from "../../ui/Card";
import { Properties } from "../../ui/Figure";

const asText = (value: unknown) => (typeof value === "string" && value !== "" ? value : JSON.stringify(value));

export function MetadataCard({ kernel: { hash, origin, metadata } }: { kernel: KernelDocument }) {
  const entries = Object.entries(metadata ?? {}).map(([name, value]): [string, string] => [name, asText(value)]);
  return (
    <Card title="Metadata" wide>
      <Properties
        entries={[
          ["Read from", origin],
          ["Hash", hash],
        ]}
      />
      {metadata ? (
        <details>
          <summary>Options and facts recorded by Triton ({entries.length})</summary>
          <Properties entries={entries.sort(([a], [b]) => a.localeCompare(b))} />
        </details>
      ) : (
        <p class="note">The inputs hold no metadata from Triton for this kernel.</p>
      )}
    </Card>
  );
}
