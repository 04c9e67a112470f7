import { ChevronRight, CircleAlert } from "lucide-react";
import { cx } from "@/shared/ui";
import { summarize } from "./foldSummary";
import type { Fold } from "./rows";

/** The line that stands for a run of calls, and shows or hides them. */
export function FoldRow({ fold, onToggle }: { fold: Fold; onToggle: () => void }) {
  const { text, failed, unfinished } = summarize(fold.members);
  return (
    <div className="py-1.5">
      <button
        type="button"
        data-testid="fold"
        aria-expanded={fold.open}
        className="flex min-h-9 w-full items-center gap-2 rounded-lg border border-line bg-panel py-1.5 pr-3 pl-2.5 text-left text-soft hover:text-ink"
        onClick={onToggle}
      >
        <ChevronRight className={cx("size-3.5 text-faint", fold.open && "rotate-90")} />
        <span className="min-w-0 flex-1">{text}</span>
        {unfinished && <span className="shrink-0 text-xs text-faint">{unfinished}</span>}
        {failed > 0 && (
          <span className="flex shrink-0 items-center gap-1 text-xs text-danger">
            <CircleAlert className="size-3.5" />
            {failed} failed
          </span>
        )}
      </button>
    </div>
  );
}
