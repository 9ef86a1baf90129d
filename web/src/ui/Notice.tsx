import type { ComponentChildren } from "preact";
import { Prose } from "./Prose";

/** Stands where content would be, and says why there is none. */
export function Notice({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="notice" role="status">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Stands for a document that has not arrived. */
export function Pending({ error }: { error: string | undefined }) {
  if (error === undefined) return <div class="notice loading">Loading…</div>;
  return (
    <Notice title="Could not load this">
      <p>
        <Prose text={error} />
      </p>
    </Notice>
  );
}
