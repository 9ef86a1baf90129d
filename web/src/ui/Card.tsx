import type { ComponentChildren } from "preact";
import { classes } from "./format";
import "./card.css";

interface CardProps {
  title: string;
  /** Shown beside the title. */
  aside?: ComponentChildren;
  /** Takes a whole row of the grid. */
  wide?: boolean;
  children: ComponentChildren;
}

export function Card({ title, aside, wide, children }: CardProps) {
  return (
    <section class={classes("card", wide && "wide")} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** A scrolling page of cards. It takes the focus, so that the arrow keys scroll it. */
export function Cards({ children }: { children: ComponentChildren }) {
  return (
    <div class="cards-page" tabIndex={-1} ref={focusOnMount}>
      <div class="cards">{children}</div>
    </div>
  );
}

function focusOnMount(element: HTMLElement | null) {
  // A ref is set before its element joins the document.
  queueMicrotask(() => element?.focus());
}
