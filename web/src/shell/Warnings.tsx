import { useState } from "preact/hooks";
import { Dialog } from "../ui/Dialog";
import { plural } from "../ui/format";
import { Icon } from "../ui/Icon";

/** One line that stays in view: a report that lacks part of its input must not pass for a whole one. */
export function Warnings({ warnings }: { warnings: string[] }) {
  const [open, setOpen] = useState(false);
  if (warnings.length === 0) return null;
  const count = plural(warnings.length, "warning");
  return (
    <>
      <button class="warnings" title="Show all warnings" onClick={() => setOpen(true)}>
        <Icon name="warning" />
        <strong>{count}</strong>
        <span class="clipped">{warnings[0]}</span>
      </button>
      {open && (
        <Dialog title={count} onClose={() => setOpen(false)}>
          <ul class="warning-list">
            {warnings.map((warning, index) => (
              <li key={index}>{warning}</li>
            ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}
