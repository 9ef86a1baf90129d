import type { ComponentChildren } from "preact";
import type { Verdict } from "../data/kernel";
import { Missing } from "./Figure";
import type { Maybe } from "./format";

export type Tone = "good" | "warn" | "bad" | "plain";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

const VERDICT_TONES: Record<Verdict, Tone> = { all: "good", some: "warn", none: "bad" };

export function VerdictBadge({ verdict }: { verdict: Maybe<Verdict> }) {
  return verdict ? <Badge tone={VERDICT_TONES[verdict]}>{verdict}</Badge> : <Missing />;
}
