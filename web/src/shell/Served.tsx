// The page under `irlens serve`: it follows the server from one edition of the documents to the next.
import { useEffect, useState } from "preact/hooks";
import { amend, currentAddress } from "../app/address";
import type { IndexDocument } from "../data/kernel";
import { fetchStatus, servedStore, type ServerStatus } from "../data/served";
import { cached, routes, type Store } from "../data/store";
import { StoreContext } from "../data/useDocument";
import { formatCount } from "../ui/format";
import { Pending } from "../ui/Notice";
import { App } from "./App";

const LOADING_POLL_MS = 200;
const WATCHING_POLL_MS = 700;

interface Edition {
  number: number;
  store: Store;
  index: IndexDocument;
}

/** New compiles renumber the kernels, and the URL must go on naming the one that is open. */
function followKernel(before: IndexDocument, after: IndexDocument) {
  const { kernel } = currentAddress();
  const open = before.kernels.find(({ id }) =>
    kernel === undefined ? before.kernels.length === 1 : String(id) === kernel,
  );
  const moved = after.kernels.find(
    ({ hash, origin, name, target }) =>
      open &&
      hash === open.hash &&
      (hash !== null || (origin === open.origin && name === open.name && target === open.target)),
  );
  if (moved && kernel !== undefined) amend({ kernel: String(moved.id) }, "replace");
}

function useServer() {
  const [state, setState] = useState<{ edition?: Edition; status?: ServerStatus; error?: string }>({});
  useEffect(() => {
    let edition: Edition | undefined;
    const poll = async () => {
      const status = await fetchStatus();
      if (status.edition !== edition?.number) {
        const store = cached(servedStore());
        const index = await store.get(routes.index);
        if (edition) followKernel(edition.index, index);
        edition = { number: status.edition, store, index };
      }
      setState({ edition, status });
      if (status.loading || status.watching) setTimeout(start, status.loading ? LOADING_POLL_MS : WATCHING_POLL_MS);
    };
    const start = () =>
      void poll().catch((error: unknown) =>
        setState({ edition, error: error instanceof Error ? error.message : String(error) }),
      );
    start();
  }, []);
  return state;
}

function progressText({ preview, bytes_read, done, total }: ServerStatus): string {
  const step =
    total > 0
      ? `Analysing ${formatCount(done)} of ${formatCount(total)}`
      : `Reading, ${formatCount(Math.round(bytes_read / 1e6))} MB`;
  return preview ? `${step}. Until then this is only the start of the input.` : step;
}

export function Served() {
  const { edition, status, error } = useServer();
  if (!edition) return <Pending error={error} />;
  return (
    <StoreContext.Provider value={edition.store}>
      <App key={edition.number} />
      {(error ?? status?.loading) && (
        <div class="server-status" role="status">
          {status && <progress max={status.total || undefined} value={status.total ? status.done : undefined} />}
          {status ? progressText(status) : error}
        </div>
      )}
    </StoreContext.Provider>
  );
}
