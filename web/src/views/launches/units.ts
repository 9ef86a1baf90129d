import type { RankCount } from "../../data/launches";
import type { Maybe } from "../../ui/format";

function scaled(value: Maybe<number>, units: string[]): string | null {
  if (typeof value !== "number") return null;
  const unit = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(value, 1)) / 3));
  const amount = value / 1000 ** unit;
  return `${amount.toFixed(unit > 0 && amount < 100 ? 1 : 0)} ${units[unit] ?? ""}`.trim();
}

export const formatLarge = (count: Maybe<number>) => scaled(count, ["", "k", "M", "G", "T", "P"]);

export const formatTime = (microseconds: Maybe<number>) => scaled(microseconds, ["µs", "ms", "s"]);

/** "0–3, 7, none"; null if no process had a rank. */
export function formatRanks(counts: RankCount[]): string | null {
  const ranks = counts.map(({ rank }) => rank);
  if (ranks.every((rank) => rank === null)) return null;
  const pieces = ranks.map((rank, index) => {
    if (rank === null) return ", none";
    if (ranks[index - 1] !== rank - 1) return `, ${rank}`;
    return ranks[index + 1] === rank + 1 ? "" : `–${rank}`;
  });
  return pieces.join("").slice(2);
}
