/** A figure that the inputs may not hold. */
export type Maybe<T> = T | null | undefined;

const grouped = new Intl.NumberFormat("en-US");

export const formatCount = (count: number) => grouped.format(count);

export const plural = (count: number, noun: string) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export function formatBytes(bytes: number): string {
  return bytes < 1024 ? `${bytes} B` : `${Number((bytes / 1024).toFixed(1))} KiB`;
}

export const baseName = (path: string) => path.slice(path.search(/[^/\\]*$/));

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Enough of a hash to tell kernels apart, and to pass to `--kernel`. */
export const shortHash = (hash: Maybe<string>) => hash?.slice(0, 8);

export const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

/** Joins the class names that apply. */
export const classes = (...names: Maybe<string | false>[]) => names.filter(Boolean).join(" ");
