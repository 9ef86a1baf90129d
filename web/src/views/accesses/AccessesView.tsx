import { amend } from "../../app/address";
import { accessesRoute } from "../../data/accesses";
import { useDocument } from "../../data/useDocument";
import { Cards } from "../../ui/Card";
import { plural } from "../../ui/format";
import { Notice, Pending } from "../../ui/Notice";
import { Toggle } from "../../ui/Toggle";
import { SiteLink } from "../links";
import type { KernelViewProps } from "../view";
import { AccessCard } from "./AccessCard";
import "./accesses.css";

export function AccessesView({ kernel, address }: KernelViewProps) {
  const { data, error } = useDocument(accessesRoute(kernel.id));
  if (!data) return <Pending error={error} />;
  if (data.accesses.length + data.unknown_ops.length === 0)
    return (
      <Notice title="No accesses to explain">
        <p>The reasons are read from TTIR or TTGIR, and this kernel has no load, store or atomic in either.</p>
      </Notice>
    );
  const onlyNarrow = address.only === "narrow";
  const narrow = data.accesses.filter((access) => access.narrow);
  const total = data.accesses.length;
  return (
    <Cards>
      <div class="accesses">
        <header>
          <h2>{`${total === 1 ? "1 access" : `${total} accesses`}, ${narrow.length} narrow`}</h2>
          <span class="quiet">
            By the rules of Triton {data.triton_version}
            {data.assumed.length > 0 &&
              `; ${plural(data.assumed.length, "default")} assumed: ${data.assumed.join(", ")}`}
          </span>
          <span class="spacer" />
          <Toggle on={onlyNarrow} onToggle={() => amend({ only: onlyNarrow ? undefined : "narrow" })}>
            Only narrow
          </Toggle>
        </header>
        {(onlyNarrow ? narrow : data.accesses).map((access) => (
          <AccessCard key={`${kernel.id} ${access.ir_line}`} kernel={kernel} access={access} />
        ))}
        {data.unknown_ops.map((site, index) => (
          <p key={index} class="warn">
            <SiteLink kernel={kernel} site={site} /> <code>{site.op}</code> may access memory, and irlens has no rule
            for it.
          </p>
        ))}
      </div>
    </Cards>
  );
}
