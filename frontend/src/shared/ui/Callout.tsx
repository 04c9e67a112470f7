import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ComponentProps } from "react";
import { cx } from "./cx";

const tones = {
  info: { Icon: Info, colours: "border-line bg-panel text-soft" },
  warning: { Icon: TriangleAlert, colours: "border-warning-line bg-warning-tint text-warning" },
  danger: { Icon: CircleAlert, colours: "border-danger-line bg-danger-tint text-danger" },
};

/** A note, a warning or an error. Errors are announced. */
export function Callout({
  tone = "info",
  className,
  children,
  ...rest
}: ComponentProps<"div"> & { tone?: keyof typeof tones }) {
  const { Icon, colours } = tones[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : undefined}
      className={cx("flex gap-2 rounded-md border px-3 py-2", colours, className)}
      {...rest}
    >
      <Icon className="mt-0.5" />
      <div className="min-w-0 flex-1 whitespace-pre-wrap wrap-anywhere">{children}</div>
    </div>
  );
}
