import { ChevronsDownUp, ChevronsUpDown } from "lucide-react";
import type { Nudge } from "@/shared/api";
import { count } from "@/shared/count";
import { offerTitle } from "./words";

interface StackBarProps {
  stacked: Nudge[];
  open: boolean;
  onToggle: () => void;
  onDismissAll: () => void;
}

const action = "flex h-7 items-center gap-1.5 rounded-md px-2.5 text-soft -outline-offset-2 hover:text-ink";

/** The edge of the stack, which shows from under the last nudge and names the ones in it. */
export function StackBar({ stacked, open, onToggle, onDismissAll }: StackBarProps) {
  const Icon = open ? ChevronsDownUp : ChevronsUpDown;
  return (
    <div className="mx-2 flex rounded-b-lg border border-t-0 border-line bg-panel text-xs">
      <button
        type="button"
        data-testid="nudge-stack"
        aria-expanded={open}
        className={`${action} min-w-0 flex-1`}
        onClick={onToggle}
      >
        <Icon className="size-3.5" />
        <span className="shrink-0 font-medium">
          {open ? "Show fewer" : count(stacked.length, "more offer")}
        </span>
        {!open && (
          <span className="truncate text-faint">
            {stacked.map(({ offer }) => offerTitle(offer)).join(", ")}
          </span>
        )}
      </button>
      <button
        type="button"
        data-testid="dismiss-all"
        className={`${action} shrink-0 font-medium`}
        onClick={onDismissAll}
      >
        Dismiss all
      </button>
    </div>
  );
}
