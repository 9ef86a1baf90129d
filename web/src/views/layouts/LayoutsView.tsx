import type { ComponentChildren } from "preact";
import { href, type Address } from "../../app/address";
import type { KernelDocument } from "../../data/kernel";
import { layoutsRoute, type LayoutOp, type LayoutsDocument, type UsedLayout } from "../../data/layouts";
import { useDocument } from "../../data/useDocument";
import { Value } from "../../ui/Figure";
import { baseName } from "../../ui/format";
import { Notice, Pending } from "../../ui/Notice";
import { SiteLink, SiteText, StageLink } from "../analysis/links";
import type { KernelViewProps } from "../view";
import { AccessBadge, ConversionBadge } from "./costs";
import { MemoryPage } from "./MemoryPage";
import { Scene } from "./Scene";
import { opName, subjectAt, type Subject } from "./subject";

const MEMORY: Address = { layout: "memory" };

export const layoutsAddress = (kernel: KernelDocument, keys: Address): Address => ({
  kernel: String(kernel.id),
  view: "layouts",
  ...keys,
});

function Contents({
  kernel,
  document,
  current,
}: {
  kernel: KernelDocument;
  document: LayoutsDocument;
  current: Address;
}) {
  const { layouts, conversions, accesses, shared_memory: memory } = document;
  const item = (keys: Address, name: string, detail: string, aside?: ComponentChildren) => (
    <a key={href(keys)} href={href(layoutsAddress(kernel, keys))} aria-current={href(keys) === href(current)}>
      <span class="clipped">
        {name} <span class="quiet">{detail}</span>
      </span>
      {aside}
    </a>
  );
  const opItem = ({ stage_line, file, line, op, tensor }: LayoutOp, aside: ComponentChildren) =>
    item(
      { op: String(stage_line) },
      file === null || line === null ? `line ${stage_line}` : `${baseName(file)}:${line}`,
      `${opName(op).replace(/^local_|_layout$/, "")} ${tensor ?? ""}`,
      aside,
    );
  return (
    <nav class="layout-contents" aria-label="Layouts and their ops">
      {memory.buffers.length > 0 &&
        item(MEMORY, "Shared memory", "by line", <Value of={memory.compiler_bytes ?? memory.peak_bytes} bytes />)}
      {conversions.length > 0 && <h2>Conversions</h2>}
      {conversions.map((conversion) => opItem(conversion, <ConversionBadge conversion={conversion} />))}
      {accesses.length > 0 && <h2>Shared-memory loads and stores</h2>}
      {accesses.map((access) => opItem(access, <AccessBadge access={access} />))}
      <h2>Layouts</h2>
      {layouts
        .toSorted(
          (a, b) =>
            Number(!a.name.startsWith("#")) - Number(!b.name.startsWith("#")) ||
            a.name.localeCompare(b.name, "en", { numeric: true }),
        )
        .map(({ id, name, tensor }) => item({ layout: String(id) }, name, tensor))}
    </nav>
  );
}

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
  const showsMemory = address.layout === MEMORY.layout;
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
