import type { ComponentType } from "preact";
import type { KernelDocument } from "../../data/kernel";
import { Cards } from "../../ui/Card";
import type { KernelViewProps } from "../view";
import { BufferOpsCard } from "./BufferOpsCard";
import { LoopCards } from "./LoopCards";
import { MetadataCard } from "./MetadataCard";
import { OpClassCards } from "./OpClassCards";
import { ConfigCard, ResourcesCard } from "./SummaryCards";
import { WidthsCard } from "./WidthsCard";
import "./analysis.css";

/** In reading order. Each draws as many cards as the kernel calls for. */
const SECTIONS: ComponentType<{ kernel: KernelDocument }>[] = [
  ResourcesCard,
  ConfigCard,
  WidthsCard,
  BufferOpsCard,
  OpClassCards,
  LoopCards,
  MetadataCard,
];

export function AnalysisView({ kernel }: KernelViewProps) {
  return (
    <Cards>
      {SECTIONS.map((Section, index) => (
        <Section key={index} kernel={kernel} />
      ))}
    </Cards>
  );
}
