import { useEffect, useRef } from "preact/hooks";
import { amend, href, useAddress } from "../../app/address";
import type { KernelDocument } from "../../data/kernel";
import { LAUNCHES_PER_PAGE, type Launches, type LaunchPageDocument, launchRoutes } from "../../data/launches";
import { useDocument } from "../../data/useDocument";
import { Card } from "../../ui/Card";
import { Value } from "../../ui/Figure";
import { clamp, formatCount, shortHash } from "../../ui/format";
import { IconButton } from "../../ui/Icon";
import { Pending } from "../../ui/Notice";

/** Divides LAUNCHES_PER_PAGE, so that the rows in view come from one document. */
const ROWS_SHOWN = 20;

export function LaunchLink({ id }: { id: number }) {
  return <a href={href({ ...useAddress(), launch: `${id}` })}>#{id}</a>;
}

interface RowsProps {
  page: LaunchPageDocument;
  launches: Launches;
  first: number;
  chosen: number | null;
}

/** Leaves out the arguments that the card above shows as constant. */
function Rows({ page: { rows, columns, texts }, launches, first, chosen }: RowsProps) {
  const varying = new Set(launches.arguments.filter(({ varies }) => varies).map(({ name }) => name));
  const shown = columns
    .map((name, index) => ({ name, index }))
    .filter(({ name }) => varying.has(name) || launches.read < launches.count);
  const hasRanks = launches.ranks.some(({ rank }) => rank !== null);
  const text = (index: number | undefined) => <Value of={texts[index ?? -1] || null} />;
  const start = first % LAUNCHES_PER_PAGE;
  return (
    <table class="facts" aria-label="Each launch">
      <thead>
        <tr>
          <th class="numeric">Launch</th>
          {hasRanks && <th class="numeric">Rank</th>}
          {["From", "Grid", ...shown.map(({ name }) => name)].map((name, index) => (
            <th key={index}>{name}</th>
          ))}
          <th class="rest" />
        </tr>
      </thead>
      <tbody>
        {rows.slice(start, start + ROWS_SHOWN).map((row, offset) => (
          <tr key={offset} aria-current={first + offset === chosen}>
            <td class="numeric">
              <LaunchLink id={first + offset} />
            </td>
            {hasRanks && (
              <td class="numeric">
                <Value of={row.rank?.toString()} />
              </td>
            )}
            {[row.caller, row.grid, ...shown.map(({ index }) => row.arguments[index])].map((id, index) => (
              <td key={index} class="code">
                {text(id)}
              </td>
            ))}
            <td class="quiet">{row.benchmark && "autotuner"}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface LaunchListProps {
  kernel: KernelDocument;
  launches: Launches;
  /** The address's `launch`. */
  chosen: string | undefined;
}

export function LaunchList({ kernel, launches, chosen }: LaunchListProps) {
  const id = clamp(Number.parseInt(chosen ?? "", 10) || 0, 0, launches.count - 1);
  const first = id - (id % ROWS_SHOWN);
  const last = Math.min(first + ROWS_SHOWN, launches.count) - 1;
  const { data, error } = useDocument(launchRoutes.page(kernel.id, Math.floor(id / LAUNCHES_PER_PAGE)));
  const command = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    if (chosen !== undefined) command.current?.closest("section")?.scrollIntoView({ block: "nearest" });
  }, [chosen, data]);

  const goTo = (launch: number | string) => amend({ launch: `${launch}` }, "replace");
  const pager = launches.count > ROWS_SHOWN && (
    <span class="pager">
      <output aria-label="Launches in view">
        {formatCount(first)}–{formatCount(last)} of {formatCount(launches.count)}
      </output>
      <IconButton icon="up" label="Earlier launches" disabled={first === 0} onClick={() => goTo(first - ROWS_SHOWN)} />
      <IconButton
        icon="down"
        label="Later launches"
        disabled={last === launches.count - 1}
        onClick={() => goTo(last + 1)}
      />
      <input
        inputMode="numeric"
        aria-label="Go to launch"
        placeholder="Go to launch"
        onChange={({ currentTarget }) => goTo(currentTarget.value.replace(/\D/g, ""))}
      />
    </span>
  );
  return (
    <Card title="Each launch" wide aside={pager}>
      {data ? (
        <Rows page={data} launches={launches} first={first} chosen={chosen === undefined ? null : id} />
      ) : (
        <Pending error={error} />
      )}
      <p class="note" ref={command}>
        For a script that repeats launch {id}:{" "}
        <code>
          irlens reproduce PATH --kernel {shortHash(kernel.hash)?.replace(/\W/g, "")} --launch-id {id}
        </code>
      </p>
    </Card>
  );
}
