import { Fragment } from "preact";
import type { Access, Cause } from "../../data/accesses";
import type { KernelDocument, Source } from "../../data/kernel";
import { Badge } from "../../ui/Badge";
import { capitalised } from "../../ui/format";
import { Prose } from "../../ui/Prose";
import { SiteLink } from "../links";

/** The card's heading says all there is to say of the others. */
export const worthShowing = ({ cause }: Cause) => cause !== "scalar" && cause !== "rank";

function SourceLink({ kernel, source }: { kernel: KernelDocument; source: Source }) {
  const [frame] = source;
  return frame ? <SiteLink kernel={kernel} site={{ source, file: frame.file, line: frame.line, text: null }} /> : null;
}

function Chain({ kernel, cause: { chain } }: { kernel: KernelDocument; cause: Cause }) {
  if (chain.length < 2) return null;
  return (
    <details>
      <summary>How it reaches the access</summary>
      <table class="facts">
        <tbody>
          {chain.map(({ value, fact, source }, index) => (
            <tr key={index}>
              <td>
                <SourceLink kernel={kernel} source={source} />
              </td>
              <td class="rest clipped">
                <code title={value}>{value}</code>
              </td>
              <td class="quiet">{fact}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}

function Outcome({ fixed, bits }: { fixed: number | null; bits: number | null }) {
  if (fixed === null) return null;
  return fixed > (bits ?? 0) ? <Badge tone="good">→ {fixed} bits</Badge> : <Badge>not enough alone</Badge>;
}

interface ReasonsProps {
  kernel: KernelDocument;
  label: string;
  causes: Cause[];
  access: Access;
}

/** Rows for a description list. */
export function Reasons({ kernel, access, label, causes }: ReasonsProps) {
  return (
    <>
      {causes.filter(worthShowing).map((cause, index) => (
        <Fragment key={index}>
          <dt class="reason">{label}</dt>
          <dd>
            <Prose text={capitalised([cause.why, cause.observed].filter(Boolean).join("; "))} />{" "}
            {cause.source[0]?.line !== access.line && <SourceLink kernel={kernel} source={cause.source} />}
            <Chain kernel={kernel} cause={cause} />
          </dd>
          {cause.fix !== null && (
            <>
              <dt>Fix</dt>
              <dd>
                <Prose text={capitalised(cause.fix)} /> <Outcome fixed={cause.fixed_bits} bits={access.vector_bits} />
                {cause.promise !== null && (
                  <div class="warn">
                    <Prose text={`Only if ${cause.promise}. If not, the kernel is silently wrong.`} />
                  </div>
                )}
              </dd>
            </>
          )}
        </Fragment>
      ))}
    </>
  );
}
