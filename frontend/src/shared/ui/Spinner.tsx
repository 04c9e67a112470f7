import { LoaderCircle } from "lucide-react";
import { cx } from "./cx";

/** Shows work in progress. It repaints without end, so it is not for waiting on the user. */
export function Spinner({ className }: { className?: string }) {
  return <LoaderCircle className={cx("size-3.5 motion-safe:spin-late", className)} />;
}
