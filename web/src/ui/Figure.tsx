import type { ComponentChildren } from "preact";
import { classes, formatBytes, formatCount, type Maybe } from "./format";
import "./figure.css";

export function Missing() {
  return (
    <span class="missing" title="The inputs do not hold this figure">
      n/a
    </span>
  );
}

interface ValueProps {
  of: Maybe<number | string>;
  bytes?: boolean;
  /** For figures that should be zero, such as spills. */
  warnAboveZero?: boolean;
}

/** The one way in which a figure reaches the screen, so that an unknown one always reads n/a. */
export function Value({ of: value, bytes, warnAboveZero }: ValueProps) {
  if (typeof value === "string") return <>{value}</>;
  if (typeof value !== "number" || !Number.isFinite(value)) return <Missing />;
  return (
    <span
      class={classes(value === 0 && "quiet", warnAboveZero && value > 0 && "warn")}
      title={bytes ? `${formatCount(value)} bytes` : undefined}
    >
      {bytes ? formatBytes(value) : formatCount(value)}
    </span>
  );
}

/** A row of large, labelled figures. */
export function Figures({ children }: { children: ComponentChildren }) {
  return <dl class="figures">{children}</dl>;
}

export function Figure({ label, hint, ...value }: ValueProps & { label: string; hint?: string }) {
  return (
    <div title={hint}>
      <dt>{label}</dt>
      <dd>
        <Value {...value} />
      </dd>
    </div>
  );
}

/** A long list of names and values, in small type. */
export function Properties({ entries }: { entries: [name: string, value: Maybe<string>][] }) {
  return (
    <dl class="properties">
      {entries.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <Value of={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
