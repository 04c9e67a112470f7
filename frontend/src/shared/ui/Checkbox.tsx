import { Check } from "lucide-react";
import type { ComponentProps } from "react";

/** A box to tick, drawn by the page since the system's own ignores the theme. Put it inside its label. */
export function Checkbox(props: ComponentProps<"input">) {
  return (
    <span className="relative mt-0.5 flex size-3.5 shrink-0 has-disabled:opacity-30">
      <input
        type="checkbox"
        className="peer size-full appearance-none rounded-sm border border-control bg-surface checked:border-accent checked:bg-accent"
        {...props}
      />
      <Check className="pointer-events-none invisible absolute inset-px size-3 stroke-3 text-on-accent peer-checked:visible" />
    </span>
  );
}
