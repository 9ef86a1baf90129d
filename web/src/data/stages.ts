import type { StageName } from "./kernel";

interface StageFacts {
  label: string;
  /** What a line of code holds in this stage. */
  unit: "op" | "instruction";
}

export const STAGES: Record<StageName, StageFacts> = {
  source: { label: "Source IR", unit: "op" },
  glir: { label: "Gluon IR", unit: "op" },
  ttir: { label: "TTIR", unit: "op" },
  ttgir: { label: "TTGIR", unit: "op" },
  mlir: { label: "MLIR", unit: "op" },
  llir: { label: "LLVM IR", unit: "instruction" },
  ptx: { label: "PTX", unit: "instruction" },
  amdgcn: { label: "AMDGCN", unit: "instruction" },
  sass: { label: "SASS", unit: "instruction" },
};
