import type { ComponentProps } from "react";

type SwitchProps = Omit<ComponentProps<"button">, "onChange"> & {
  label: string;
  on: boolean;
  onChange: (on: boolean) => void;
};

/** Turns something on or off at once. It is named by `label`. */
export function Switch({ label, on, onChange, ...rest }: SwitchProps) {
  return (
    <button
      type="button"
      role="switch"
      aria-checked={on}
      aria-label={label}
      title={label}
      className="flex h-4 w-7 shrink-0 rounded-full bg-control p-0.5 disabled:opacity-45 aria-checked:justify-end aria-checked:bg-accent"
      onClick={() => onChange(!on)}
      {...rest}
    >
      <span className="size-3 rounded-full bg-surface" />
    </button>
  );
}
