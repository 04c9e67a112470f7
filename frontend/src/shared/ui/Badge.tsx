import type { ReactNode } from "react";
import { cx } from "./cx";

const tones = {
  neutral: "bg-fill text-soft",
  accent: "bg-accent-tint text-accent",
  warning: "bg-warning-tint text-warning",
};

/** A short label beside a title. */
export function Badge({ tone = "neutral", children }: { tone?: keyof typeof tones; children: ReactNode }) {
  return (
    <span
      className={cx(
        "inline-flex h-5 shrink-0 items-center gap-1 rounded-sm px-1.5 text-xs font-medium",
        tones[tone],
      )}
    >
      {children}
    </span>
  );
}
