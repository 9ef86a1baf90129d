import { href } from "../../app/address";
import type { KernelDocument } from "../../data/kernel";
import { layoutsRoute, type UsedLayout } from "../../data/layouts";
import { useDocument } from "../../data/useDocument";
import { Notice, Pending } from "../../ui/Notice";
import { SiteLink, SiteText, StageLink } from "../links";
import type { KernelViewProps } from "../view";
import { Contents, MEMORY } from "./Contents";
import { MemoryPage } from "./MemoryPage";
import { Scene } from "./Scene";
import { layoutsAddress, subjectAt, type Subject } from "./subject";

function Heading({ kernel, layouts, subject }: { kernel: KernelDocument; layouts: UsedLayout[]; subject: Subject }) {
  const op = subject.access ?? subject.conversion;
  const layout = layouts[subject.sides[0]?.layout.id ?? -1];
  return (
    <header>
      <h2>{subject.title}</h2>
      {op ? (
        <>
          {op.in_loop && <span class="quiet">in a loop</span>}
          <StageLink kernel={kernel} stage="ttgir" line={op.stage_line} />
          <SiteLink kernel={kernel} site={op} />
          <SiteText site={op} />
        </>
      ) : (
        <>
          {layout?.lines.map((line, index) => (
            <SiteLink key={index} kernel={kernel} site={{ ...line, source: [], text: null }} />
          ))}
          <span class="quiet">{Object.keys(layout?.ops ?? {}).join(", ")}</span>
        </>
      )}
    </header>
  );
}

export function LayoutsView({ kernel, address }: KernelViewProps) {
  const { data, error } = useDocument(layoutsRoute(kernel.id));
  if (!data) return <Pending error={error} />;
  const subject = subjectAt(data, address);
  if (!subject) {
    return (
      <Notice title="No layouts">
        <p>
          {kernel.stages.includes("ttgir")
            ? "No value in this kernel's TTGIR has one."
            : "Layouts are in the TTGIR, which this kernel lacks."}
        </p>
      </Notice>
    );
  }
  const showsMemory = address.layout === MEMORY.layout && data.shared_memory.buffers.length > 0;
  return (
    <div class="layouts-view">
      <Contents kernel={kernel} document={data} current={showsMemory ? MEMORY : subject.keys} />
      {showsMemory ? (
        <MemoryPage kernel={kernel} memory={data.shared_memory} />
      ) : (
        <article>
          <Heading kernel={kernel} layouts={data.layouts} subject={subject} />
          <Scene key={href(layoutsAddress(kernel, subject.keys))} subject={subject} />
        </article>
      )}
    </div>
  );
}
