import { usePreference } from "../../app/preferences";
import type { KernelDocument } from "../../data/kernel";
import type { PaneId } from "./place";

/** A narrower window opens with two panes. */
const NARROWEST_FOR_THREE = 1000;

/** Python, the IR that has the layouts, and the last stage: three panes still read well on a laptop. */
function defaultPanes({ stages, files }: KernelDocument): (PaneId | undefined)[] {
  const middle = (["ttgir", "ttir"] as const).find((stage) => stages.includes(stage)) ?? stages[0];
  const panes = [files.length > 0 ? ("python" as const) : undefined, middle, stages.at(-1)];
  return panes.filter(Boolean).slice(0, innerWidth < NARROWEST_FOR_THREE ? 2 : 3);
}

export interface ShownPanes {
  all: PaneId[];
  shown: PaneId[];
  /** Remembers the choice, and returns it as the URL's `panes`. */
  remember: (panes: PaneId[]) => string;
}

/** The panes that the URL names, else those last chosen for a kernel with the same stages; and always `needed`. */
export function useShownPanes(
  kernel: KernelDocument,
  named: string | undefined,
  needed: PaneId | undefined,
): ShownPanes {
  const [remembered, store] = usePreference(`panes.${kernel.stages.join(",")}`);
  const all: PaneId[] = ["python", ...kernel.stages];
  const chosen = all.filter((pane) => (named ?? remembered)?.split(",").includes(pane));
  const wanted = chosen.length > 0 ? chosen : defaultPanes(kernel);
  return {
    all,
    shown: all.filter((pane) => pane === needed || wanted.includes(pane)),
    remember(panes) {
      store(panes.join(","));
      return panes.join(",");
    },
  };
}
