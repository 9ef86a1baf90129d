// Debug records, under the op that they concern.
import { useState } from "preact/hooks";
import type { LogRecord, RecordsDocument } from "../../data/passes";
import type { Route } from "../../data/store";
import { useDocument } from "../../data/useDocument";
import { baseName, plural } from "../../ui/format";
import { Pending } from "../../ui/Notice";
import { Select } from "../../ui/Select";

const placeOf = ({ file, line }: LogRecord) => (file === null || line === null ? null : `${baseName(file)}:${line}`);

function groupsOf(records: LogRecord[]): [LogRecord, ...LogRecord[]][] {
  const groups: [LogRecord, ...LogRecord[]][] = [];
  for (const record of records) {
    const last = groups.at(-1);
    if (last?.[0].group === record.group) last.push(record);
    else groups.push([record]);
  }
  return groups;
}

function Message({ record }: { record: LogRecord }) {
  const [first, ...rest] = record.message.split("\n");
  const head = (
    <>
      <span class="quiet">[{record.channel}]</span> {first}
    </>
  );
  if (rest.length <= 1 && !record.shortened)
    return <div class="record">{[head, ...rest.map((line) => `\n${line}`)]}</div>;
  return (
    <details class="record">
      <summary>{head}</summary>
      {rest.join("\n")}
      {record.shortened && <div class="quiet">irlens log --full prints the rest.</div>}
    </details>
  );
}

function Filter(props: { label: string; values: (string | null)[]; value: string; onChange: (to: string) => void }) {
  const distinct = [...new Set(props.values)].filter((value): value is string => value !== null);
  const sorted = distinct.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const options = [{ value: "", label: props.label }, ...sorted.map((value) => ({ value, label: value }))];
  return <Select label={props.label} options={options} value={props.value} onChange={props.onChange} />;
}

function RecordList({ records, omitted }: RecordsDocument) {
  const [channel, setChannel] = useState("");
  const [place, setPlace] = useState("");
  const shown = records.filter((each) => (!channel || each.channel === channel) && (!place || placeOf(each) === place));
  return (
    <>
      <div class="toolbar">
        <strong>{plural(shown.length, "debug record")}</strong>
        <span class="spacer" />
        <Filter
          label="All channels"
          values={records.map((each) => each.channel)}
          value={channel}
          onChange={setChannel}
        />
        <Filter label="All lines" values={records.map(placeOf)} value={place} onChange={setPlace} />
      </div>
      <div class="record-list" tabIndex={0} data-scrolls>
        {groupsOf(shown).map((group, index) => (
          <div key={index} class="record-group">
            {group[0].op !== null && (
              <h3>
                <span class={group[0].file === null ? "missing" : "record-place"}>
                  {placeOf(group[0]) ?? "line unknown"}
                </span>{" "}
                {group[0].op}
              </h3>
            )}
            {group.map((record, at) => (
              <Message key={at} record={record} />
            ))}
          </div>
        ))}
        {omitted > 0 && <p class="quiet">The page has no room for {plural(omitted, "more record")}; see irlens log.</p>}
      </div>
    </>
  );
}

export function Records({ route }: { route: Route<RecordsDocument> }) {
  const { data, error } = useDocument(route);
  return (
    <section class="panel records" aria-label="Debug records">
      {data ? <RecordList key={route} {...data} /> : <Pending error={error} />}
    </section>
  );
}
