import { createContext } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import type { Route, Store } from "./store";

export const StoreContext = createContext<Store | null>(null);

/** Holds neither field while the document is on its way. */
export interface Loading<T> {
  data?: T;
  error?: string;
}

/** The document at `route`. It never gives the answer to an earlier route. */
export function useDocument<T>(route: Route<T> | null): Loading<T> {
  const store = useContext(StoreContext);
  const [answer, setAnswer] = useState<Loading<T> & { route?: string }>({});
  useLayoutEffect(() => {
    if (route === null) return;
    let wanted = true;
    store?.get(route).then(
      (data) => {
        if (wanted) setAnswer({ route, data });
      },
      (error: unknown) => {
        if (wanted) setAnswer({ route, error: error instanceof Error ? error.message : String(error) });
      },
    );
    return () => {
      wanted = false;
    };
  }, [store, route]);
  return answer.route === route ? answer : {};
}
