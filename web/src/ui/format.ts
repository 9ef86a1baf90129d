/** A figure that the inputs may not hold. */
export type Maybe<T> = T | null | undefined;

const grouped = new Intl.NumberFormat("en-US");

export const formatCount = (count: number) => grouped.format(count);

export const plural = (count: number, noun: string) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

export function formatBytes(bytes: number): string {
  const unit = Math.max(
    0,
    BYTE_UNITS.findLastIndex((_, power) => bytes >= 1024 ** power),
  );
  return `${Number((bytes / 1024 ** unit).toFixed(1))} ${BYTE_UNITS[unit] ?? ""}`;
}

export const baseName = (path: string) => path.slice(path.search(/[^/\\]*$/));

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Enough of a hash to tell kernels apart, and to pass to `--kernel`. */
export const shortHash = (hash: Maybe<string>) => hash?.slice(0, 8);

export const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

/** Joins the class names that apply. */
export const classes = (...names: Maybe<string | false>[]) => names.filter(Boolean).join(" ");
