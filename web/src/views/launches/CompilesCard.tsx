import type { Compiles } from "../../data/launches";
import { Card } from "../../ui/Card";
import { Figure, Figures } from "../../ui/Figure";
import { Stack } from "./Stack";
import { formatRanks, formatTime } from "./units";

/** A bar as long as `value` is of `most`. */
export function Bar({ value, most }: { value: number; most: number }) {
  return <div class="share" style={{ width: `${most > 0 ? (100 * value) / most : 0}%` }} />;
}

export function CompilesCard({ compiles }: { compiles: Compiles }) {
  const ranks = formatRanks(compiles.ranks);
  const longest = Math.max(...compiles.phases.map(({ microseconds }) => microseconds));
  return (
    <Card title="Compilation">
      <Figures>
        <Figure label="Time" hint="Of the first compile that was no cache hit" of={formatTime(compiles.microseconds)} />
        <Figure label="Compiles" of={compiles.count - compiles.cache_hits} />
        <Figure label="Cache hits" of={compiles.cache_hits} />
        {ranks && <Figure label="On rank" of={ranks} />}
        {compiles.torch_frame && (
          <Figure label="torch.compile frame" hint="Frame and recompile number" of={compiles.torch_frame.name} />
        )}
      </Figures>
      {compiles.phases.length > 0 && (
        <table class="facts" aria-label="Compile time">
          <tbody>
            {compiles.phases.map(({ name, microseconds }, index) => (
              <tr key={index}>
                <th>{name}</th>
                <td class="numeric">{formatTime(microseconds)}</td>
                <td class="rest">
                  <Bar value={microseconds} most={longest} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Stack frames={compiles.stack} />
    </Card>
  );
}
