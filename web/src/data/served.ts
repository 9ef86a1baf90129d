import type { Route, Store } from "./store";

/** What `irlens serve` says of itself. */
export interface ServerStatus {
  /** Rises whenever the documents have been replaced. */
  edition: number;
  loading: boolean;
  /** The documents cover only the start of the inputs. */
  preview: boolean;
  watching: boolean;
  bytes_read: number;
  /** Of the step after reading; `total` is 0 until then. */
  done: number;
  total: number;
}

export const isServed = () => document.getElementById("served") !== null;

async function fetchJson(path: string): Promise<unknown> {
  const response = await fetch(path).catch((cause: unknown) => {
    throw new Error("The server does not answer. Is `irlens serve` still running?", { cause });
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const fetchStatus = () => fetchJson("status") as Promise<ServerStatus>;

export function servedStore(): Store {
  return {
    get: <T>(route: Route<T>) => fetchJson(`data/${route.split("/").map(encodeURIComponent).join("/")}`) as Promise<T>,
  };
}
