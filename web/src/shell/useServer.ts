// Follows `irlens serve` from one edition of the documents to the next.
import { useEffect, useState } from "preact/hooks";
import { currentAddress, go } from "../app/address";
import type { IndexDocument, KernelSummary } from "../data/kernel";
import { fetchStatus, servedStore, type ServerStatus } from "../data/served";
import { cached, routes, type Store } from "../data/store";
import { messageOf } from "../data/useDocument";
import { complete } from "./useNavigation";

const POLL_MS = 250;
/** After a failure, such as a tunnel that has dropped. */
const RETRY_MS = 2000;

/** The keys of the URL that hold a kernel's number. */
const KERNEL_KEYS = ["kernel", "first", "second"];

export interface Edition {
  number: number;
  preview: boolean;
  store: Store;
  index: IndexDocument;
  /** Rises when kernels get other numbers, which happens only when some are deleted. */
  numbering: number;
  /** The latest batch of kernels that `--watch` has found. */
  arrivals: KernelSummary[];
}

const identity = ({ hash, origin, name, target }: KernelSummary) => hash ?? [origin, name, target].join(" ");

const idsOf = ({ kernels }: IndexDocument) => new Map(kernels.map((kernel) => [identity(kernel), kernel.id]));

/** Makes the URL go on naming the same tab and kernels. Returns whether any kernel has moved. */
function followKernels(before: IndexDocument, after: IndexDocument): boolean {
  const ids = idsOf(after);
  const moves = new Map(before.kernels.map((kernel) => [String(kernel.id), ids.get(identity(kernel)) ?? kernel.id]));
  const address = complete(currentAddress(), before);
  const keys = KERNEL_KEYS.map((key) => [key, moves.get(address[key] ?? "")?.toString() ?? address[key]] as const);
  go({ ...address, ...Object.fromEntries(keys) }, "replace");
  return [...moves].some(([from, to]) => from !== String(to));
}

async function openEdition({ edition: number, preview }: ServerStatus, last: Edition | undefined): Promise<Edition> {
  const store = cached(servedStore());
  const index = await store.get(routes.index);
  if (!last || last.preview) return { number, preview, store, index, numbering: 0, arrivals: [] };
  const known = idsOf(last.index);
  const added = index.kernels.filter((kernel) => !known.has(identity(kernel)));
  const hasMoved = followKernels(last.index, index);
  const stillThere = !hasMoved && index.kernels.length === last.index.kernels.length;
  const arrivals = added.length === 0 && stillThere ? last.arrivals : added;
  return { number, preview, store, index, numbering: last.numbering + Number(hasMoved), arrivals };
}

export function useServer() {
  const [state, setState] = useState<{ edition?: Edition; status?: ServerStatus; error?: string }>({});
  useEffect(() => {
    let edition: Edition | undefined;
    const poll = async () => {
      try {
        const status = await fetchStatus();
        if (status.edition !== edition?.number) edition = await openEdition(status, edition);
        setState({ edition, status });
        if (status.loading || status.watching) setTimeout(() => void poll(), POLL_MS);
      } catch (error) {
        setState({ edition, error: messageOf(error) });
        setTimeout(() => void poll(), RETRY_MS);
      }
    };
    void poll();
  }, []);
  return state;
}
