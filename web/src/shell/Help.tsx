import { COMMANDS, type Command } from "../app/commands";
import { Dialog } from "../ui/Dialog";

const KEY_NAMES: Record<string, string | undefined> = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  PageUp: "PgUp",
  PageDown: "PgDn",
  Escape: "Esc",
  "Ctrl+f": "Ctrl F",
};

/** Of a long run, such as the digits, only the ends. */
function Keys({ keys }: { keys: string[] }) {
  const caps = keys.map((key) => <kbd key={key}>{KEY_NAMES[key] ?? key}</kbd>);
  return <>{caps.length > 3 ? [caps[0], "… ", caps.at(-1)] : caps}</>;
}

export function Help({ onClose }: { onClose: () => void }) {
  const commands: Command[] = Object.values(COMMANDS);
  const groups = [...new Set(commands.map(({ group }) => group))];
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <div class="help">
        {groups.map((name) => (
          <section key={name}>
            <h3>{name}</h3>
            <dl>
              {commands
                .filter(({ group }) => group === name)
                .map(({ keys, label }) => (
                  <div key={label}>
                    <dt>
                      <Keys keys={keys} />
                    </dt>
                    <dd>{label}</dd>
                  </div>
                ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
