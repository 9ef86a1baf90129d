import { useRef } from "preact/hooks";
import { useAddress, type Address } from "../app/address";
import type { IndexDocument, KernelSummary } from "../data/kernel";
import { KERNEL_VIEWS, REPORT_VIEWS } from "../views";
import type { View } from "../views/view";

export interface Tab {
  label: string;
  current: boolean;
  address: Address;
}

export interface Navigation {
  /** With `view` always filled in, and `kernel` for a kernel's view. */
  address: Address;
  /** The kernel that is open, or was last. */
  kernel: KernelSummary | undefined;
  reportTabs: Tab[];
  kernelTabs: Tab[];
  kernelAddress: (id: number) => Address;
}

/** Where a kernel opens when the user asks for it. */
const CODE_VIEW = "code";

function shownViews<Props>(views: View<Props>[], index: IndexDocument, kernel?: KernelSummary): View<Props>[] {
  return views.filter(({ shown }) => shown?.(index, kernel) ?? true);
}

/** Fills in what the URL leaves out. A report with one kernel and no log opens on that kernel. */
export function complete(address: Address, index: IndexDocument): Address {
  const tabs = shownViews(REPORT_VIEWS, index);
  if (tabs.some(({ id }) => id === address.view)) return { ...address, kernel: undefined };
  const { kernels, logs } = index;
  const kernel = address.kernel ?? (kernels.length === 1 && logs === 0 ? String(kernels[0]?.id) : undefined);
  if (kernel === undefined) {
    return { ...address, view: (tabs.find(({ opens }) => opens?.(index)) ?? tabs[0] ?? REPORT_VIEWS[0]).id };
  }
  const views = shownViews(
    KERNEL_VIEWS,
    index,
    kernels.find(({ id }) => String(id) === kernel),
  );
  const view =
    views.find(({ id }) => id === address.view)?.id ??
    (Object.keys(address).length > 0 ? CODE_VIEW : KERNEL_VIEWS[0].id);
  return { ...address, kernel, view };
}

/** Where the user is, and where each tab leads: back to the filter or line that it was left on. */
export function useNavigation(index: IndexDocument): Navigation {
  const address = complete(useAddress(), index);
  const visited = useRef({
    views: new Map<string | undefined, Address>(),
    kernel: undefined as Address | undefined,
  }).current;
  visited.views.set(address.view, address);
  if (KERNEL_VIEWS.some(({ id }) => id === address.view)) visited.kernel = address;

  const kernel = index.kernels.find(({ id }) => String(id) === visited.kernel?.kernel);
  const tab = ({ id, label }: { id: string; label: string }, kernelId?: string): Tab => {
    const last = visited.views.get(id);
    const to = last && last.kernel === kernelId ? last : { kernel: kernelId, view: id };
    return { label, current: id === address.view, address: to };
  };
  return {
    address,
    kernel,
    reportTabs: shownViews(REPORT_VIEWS, index).map((view) => tab(view)),
    kernelTabs: kernel ? shownViews(KERNEL_VIEWS, index, kernel).map((view) => tab(view, String(kernel.id))) : [],
    kernelAddress: (id) => ({ kernel: String(id), view: visited.kernel?.view ?? CODE_VIEW }),
  };
}
