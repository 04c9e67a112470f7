import type { ComponentProps } from "react";

/** A box to tick. Put it inside its label. */
export function Checkbox(props: ComponentProps<"input">) {
  return (
    <input
      type="checkbox"
      className="mt-0.5 size-3.5 shrink-0 accent-accent disabled:opacity-30"
      {...props}
    />
  );
}
