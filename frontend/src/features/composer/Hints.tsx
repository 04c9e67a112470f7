import { cx } from "@/shared/ui";

/** One way to go on with what is being typed. */
export interface Hint {
  /** What choosing it enters. */
  value: string;
  name: string;
  usage?: string;
  description?: string;
}

interface HintsProps {
  id: string;
  label: string;
  hints: Hint[];
  chosen: number;
  note: string;
  onPick: (hint: Hint) => void;
}

const scrollTo = (option: HTMLElement | null) => option?.scrollIntoView({ block: "nearest" });

/** The list above the composer. The focus stays in the text, and an option's ID is `id` with its index. */
export function Hints({ id, label, hints, chosen, note, onPick }: HintsProps) {
  return (
    <div
      data-testid="hints"
      className="absolute bottom-full left-0 z-10 mb-2 flex max-h-[min(18rem,40vh)] w-full flex-col divide-y divide-line rounded-lg border border-edge bg-surface shadow-popover"
    >
      {hints.length > 0 && (
        <div id={id} role="listbox" aria-label={label} className="overflow-y-auto p-1">
          {hints.map((hint, index) => (
            <div
              key={hint.value}
              id={id + index}
              ref={index === chosen ? scrollTo : undefined}
              role="option"
              tabIndex={-1}
              aria-selected={index === chosen}
              className={cx(
                "flex h-8 cursor-default items-center gap-2 rounded-md px-2 hover:bg-fill",
                index === chosen && "bg-fill",
              )}
              onMouseDown={(event) => {
                event.preventDefault();
                onPick(hint);
              }}
            >
              <span className="max-w-2/3 shrink-0 truncate font-medium">{hint.name}</span>
              <span className="truncate font-mono text-xs text-soft">{hint.usage}</span>
              <span className="min-w-0 flex-1 truncate text-right text-soft">{hint.description}</span>
            </div>
          ))}
        </div>
      )}
      {note && (
        <p role="status" className="px-3 py-2 text-xs text-faint wrap-anywhere">
          {note}
        </p>
      )}
    </div>
  );
}
