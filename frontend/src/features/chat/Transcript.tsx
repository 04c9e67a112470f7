import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import {
  type ComponentType,
  type ReactNode,
  useCallback,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import type { Item } from "@/shared/api";
import { RowContext } from "@/shared/row";
import { IconButton, Spinner } from "@/shared/ui";
import { ItemView } from "./ItemView";
import { useHeldRows, withHeldRows } from "./keptRows";
import { isFinal } from "./reducer";
import { usePinnedToBottom } from "./usePinnedToBottom";

// An App's row is guessed at its own size, or opening a chat would start a screenful of Apps too many.
const estimateHeight = (item: Item | undefined) => (item?.call?.app ? 420 : 72);

interface RowProviderProps {
  id: number;
  inView: boolean;
  holdRow: (id: number) => () => void;
  children: ReactNode;
}

function RowProvider({ id, inView, holdRow, children }: RowProviderProps) {
  const hold = useCallback(() => holdRow(id), [holdRow, id]);
  const row = useMemo(() => ({ inView, hold }), [inView, hold]);
  return <RowContext value={row}>{children}</RowContext>;
}

interface TranscriptProps {
  items: Item[];
  running: boolean;
  /** Draws the App of a call that has one. */
  AppView: ComponentType<{ item: Item }>;
}

/** One chat's items as a virtual list. Mount one for each chat. */
export function Transcript({ items, running, AppView }: TranscriptProps) {
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const { held, hold } = useHeldRows();
  // Held here, because a row forgets its own state when it scrolls away.
  const [expanded, setExpanded] = useState<number[]>([]);
  const toggle = useCallback(
    (id: number) =>
      setExpanded((ids) => (ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id])),
    [],
  );

  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => items[index]?.id ?? index, [items]),
    estimateSize: (index) => estimateHeight(items[index]),
    initialOffset: () => items.reduce((total, item) => total + estimateHeight(item), 0),
    overscan: 4,
    paddingStart: 12,
    rangeExtractor: useCallback(
      (range: Range) => withHeldRows(defaultRangeExtractor(range), held, items),
      [held, items],
    ),
  });
  const { away, pin } = usePinnedToBottom(scroller, content);
  // At the end there is no place to keep, and the list's correction would read as the user scrolling up.
  list.shouldAdjustScrollPositionOnItemSizeChange = (row) => away && row.start < (list.scrollOffset ?? 0);

  // Whoever sends something wants to see what comes of it.
  const last = items.at(-1);
  const ownLastId = last?.kind === "user" || last?.call?.caller === "user" ? last.id : undefined;
  useLayoutEffect(() => {
    if (ownLastId !== undefined) pin();
  }, [ownLastId, pin]);

  const rows = list.getVirtualItems();
  const { startIndex = 0, endIndex = 0 } = list.range ?? {};
  return (
    <div className="app-area relative h-full">
      <section
        ref={scroller}
        aria-label="Transcript"
        data-testid="transcript"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
        tabIndex={0}
        className="h-full overflow-x-hidden overflow-y-auto [overflow-anchor:none] [scrollbar-gutter:stable_both-edges] focus-visible:-outline-offset-2"
      >
        <div ref={content} className="column pb-3">
          <div className="relative" style={{ height: list.getTotalSize() }}>
            {rows.map(({ key, index, start }) => {
              const item = items[index] as Item;
              return (
                <div
                  key={key}
                  ref={list.measureElement}
                  data-index={index}
                  className="absolute inset-x-0"
                  style={{ top: start }}
                >
                  <RowProvider
                    id={item.id}
                    inView={startIndex - 1 <= index && index <= endIndex + 1}
                    holdRow={hold}
                  >
                    <ItemView
                      item={item}
                      expanded={expanded.includes(item.id)}
                      onToggle={toggle}
                      AppView={AppView}
                    />
                  </RowProvider>
                </div>
              );
            })}
          </div>
          <div role="status" className="flex h-7 items-center gap-2 text-faint">
            {running && items.every(isFinal) && (
              <>
                <Spinner /> Working…
              </>
            )}
          </div>
        </div>
      </section>
      {away && (
        <IconButton
          label="Jump to the latest"
          variant="secondary"
          className="absolute bottom-3 left-1/2 -translate-x-1/2 shadow-popover"
          onClick={pin}
        >
          <ArrowDown />
        </IconButton>
      )}
    </div>
  );
}
