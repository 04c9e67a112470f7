import type { ComponentProps } from "react";
import { cx } from "./cx";
import { Spinner } from "./Spinner";

const variants = {
  primary: "bg-accent text-on-accent hover:opacity-90",
  secondary: "border border-edge bg-surface text-ink hover:bg-fill",
  ghost: "text-soft hover:bg-ink/7 hover:text-ink",
  danger: "bg-danger text-on-accent hover:opacity-90",
};

const base =
  "inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md text-sm font-medium disabled:pointer-events-none disabled:opacity-45";

type ButtonProps = ComponentProps<"button"> & { variant?: keyof typeof variants };

/** A button with a text label. While `busy` it ignores clicks, but keeps the focus. */
export function Button({
  variant = "secondary",
  busy = false,
  className,
  children,
  onClick,
  ...rest
}: ButtonProps & { busy?: boolean }) {
  return (
    <button
      type="button"
      aria-disabled={busy || undefined}
      className={cx(base, "h-7.5 px-3", variants[variant], className)}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy && <Spinner />}
      {children}
    </button>
  );
}

/** A square button with an icon, named by `label`. */
export function IconButton({
  variant = "ghost",
  label,
  className,
  ...rest
}: ButtonProps & { label: string }) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={cx(base, "size-7.5", variants[variant], className)}
      {...rest}
    />
  );
}
