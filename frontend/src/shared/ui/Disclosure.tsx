import { ChevronRight } from "lucide-react";
import type { ComponentProps } from "react";
import { cx } from "./cx";

/** The button that shows or hides a part. */
export function Disclosure({ open, children, ...rest }: ComponentProps<"button"> & { open: boolean }) {
  return (
    <button
      type="button"
      aria-expanded={open}
      className="flex h-6 w-fit items-center gap-1 rounded-sm text-xs text-soft hover:text-ink aria-expanded:text-ink"
      {...rest}
    >
      <ChevronRight className={cx("size-3", open && "rotate-90")} />
      {children}
    </button>
  );
}
