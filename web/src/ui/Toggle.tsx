import type { ComponentChildren } from "preact";

interface ToggleProps {
  on: boolean;
  title?: string;
  onToggle: () => void;
  children: ComponentChildren;
}

export function Toggle({ on, title, onToggle, children }: ToggleProps) {
  return (
    <button class="toggle" aria-pressed={on} title={title} onClick={onToggle}>
      {children}
    </button>
  );
}
