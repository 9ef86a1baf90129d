import type { KernelDocument } from "../../data/kernel";
import type { SharedMemory } from "../../data/layouts";
import { Card, Cards } from "../../ui/Card";
import { Figure, Figures, Value } from "../../ui/Figure";
import { SiteLink, SiteText, StageLink } from "../links";
import { opName } from "./subject";

/** Where a kernel's shared memory goes, by Python line and by buffer. */
export function MemoryPage({ kernel, memory }: { kernel: KernelDocument; memory: SharedMemory }) {
  return (
    <Cards>
      <Card title="Shared memory" wide>
        <Figures>
          <Figure label="Triton allocated" of={memory.compiler_bytes} bytes />
          <Figure label="Live at the peak (estimate)" of={memory.peak_bytes} bytes />
        </Figures>
        <p class="note">Buffers that are not live together share room, and alignment can leave gaps.</p>
      </Card>
      <Card title="By Python line" wide>
        <table class="facts">
          <thead>
            <tr>
              <th scope="col">Line</th>
              <th scope="col" class="numeric">
                Bytes
              </th>
              <th scope="col" class="numeric">
                At the peak
              </th>
              <th scope="col">Source</th>
            </tr>
          </thead>
          <tbody>
            {memory.lines.map((line, index) => (
              <tr key={index}>
                <td>
                  <SiteLink kernel={kernel} site={line} />
                </td>
                <td class="numeric">
                  <Value of={line.bytes} bytes />
                </td>
                <td class="numeric">
                  <Value of={line.bytes_at_peak} bytes />
                </td>
                <td class="rest clipped">
                  <SiteText site={line} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Card>
      <Card title="By buffer" wide>
        <table class="facts">
          <tbody>
            {memory.buffers.map((buffer, index) => (
              <tr key={index}>
                <td>
                  <SiteLink kernel={kernel} site={buffer} />
                </td>
                <td>
                  <StageLink kernel={kernel} stage="ttgir" line={buffer.stage_line}>
                    {opName(buffer.op)}
                  </StageLink>
                </td>
                <td class="code">{buffer.tensor}</td>
                <td class="numeric">
                  {buffer.estimated && "about "}
                  <Value of={buffer.bytes} bytes />
                </td>
                <td class="rest quiet">{buffer.at_peak ? `${buffer.kind}, live at the peak` : buffer.kind}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Card>
    </Cards>
  );
}
