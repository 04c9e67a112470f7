import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import {
  type ComponentType,
  type ReactNode,
  useCallback,
  useDeferredValue,
  useLayoutEffect,
  useMemo,
  useRef,
} from "react";
import type { Item } from "@/shared/api";
import { useChats } from "@/shared/chats";
import type { Found } from "@/shared/found";
import { RowContext } from "@/shared/row";
import { Button, Callout, cx, IconButton } from "@/shared/ui";
import { FoldRow } from "./FoldRow";
import { FoundWords } from "./FoundWords";
import { useHeldRows, withHeldRows } from "./heldRows";
import { ItemView } from "./ItemView";
import { isAboveReader } from "./isAboveReader";
import { keyOf, type Row, rowsOf } from "./rows";
import { TurnStatus } from "./TurnStatus";
import { useEarlier } from "./useEarlier";
import { useOpenRows } from "./useOpenRows";
import { useOwnMessages } from "./useOwnMessages";
import { usePinnedToBottom } from "./usePinnedToBottom";

// Apps and long replies get a tall estimate, so that opening a chat mounts no more of them than fit.
function estimateHeight(row: Row | undefined): number {
  if (!row || !("item" in row)) return 48;
  const { item } = row;
  if (item.call?.app) return 420;
  return 72 + (item.kind === "assistant" ? Math.floor(item.text.length / 4) : 0);
}

// The page before is asked for this many rows before the user gets there.
const rowsAhead = 20;

interface RowProviderProps {
  id: number;
  inView: boolean;
  found: Found | undefined;
  holdRow: (id: number) => () => void;
  children: ReactNode;
}

function RowProvider({ id, inView, found, holdRow, children }: RowProviderProps) {
  const hold = useCallback(() => holdRow(id), [holdRow, id]);
  const row = useMemo(() => ({ inView, hold, found }), [inView, hold, found]);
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
  const { expanded, unfolded, reveal, toggleItem, toggleFold } = useOpenRows();
  const rows = useMemo(() => rowsOf(items, unfolded), [items, unfolded]);
  // The rows just out of view may be long replies, so a chat opens without them. They follow in the background.
  const overscan = useDeferredValue(4, 0);

  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => (rows[index] ? keyOf(rows[index]) : index), [rows]),
    estimateSize: (index) => estimateHeight(rows[index]),
    initialOffset: () => rows.reduce((total, row) => total + estimateHeight(row), 0),
    // The rows in view stay put when a page is added above. Following the end is usePinnedToBottom's job.
    anchorTo: "end",
    scrollEndThreshold: -1,
    overscan,
    paddingStart: 12,
    rangeExtractor: useCallback(
      (range: Range) => withHeldRows(defaultRangeExtractor(range), held, rows),
      [held, rows],
    ),
  });
  const { away, pinned, pin, release } = usePinnedToBottom(scroller, content, rows.at(-1)?.id);
  // At the end there is no place to keep, and the list's correction would read as the user scrolling up.
  list.shouldAdjustScrollPositionOnItemSizeChange = (row) => !pinned.current && isAboveReader(row, list);

  useOwnMessages(items, pin, (itemId) => {
    release();
    const index = rows.findIndex(({ id }) => id === itemId);
    if (index >= 0 && index < (list.range?.startIndex ?? 0)) list.scrollToIndex(index, { align: "start" });
    // The end may still be in view, which only a scroll or a change of size would show.
    requestAnimationFrame(() => scroller.current?.dispatchEvent(new Event("scroll")));
  });

  const mounted = list.getVirtualItems();
  const { startIndex = 0, endIndex = 0 } = list.range ?? {};
  const canRewind = useChats(({ snapshot }) => !snapshot?.chat.setup.agent) && !running;
  const found = useChats(({ found, activeId }) => (found?.chatId === activeId ? found : null));
  const earlier = useEarlier(list.range !== null && startIndex < rowsAhead, found?.itemId);

  useLayoutEffect(() => {
    if (!found) return;
    reveal(found);
    // Its row must be drawn before the word in it can be scrolled to.
    return hold(found.itemId);
  }, [found, reveal, hold]);
  const foundIndex = found ? rows.findIndex(({ id }) => id === found.itemId) : -1;
  const leftFound = useRef<Found>(undefined);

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
            {mounted.map(({ key, index, start }) => {
              const row = rows[index] as Row;
              return (
                <div
                  key={key}
                  ref={list.measureElement}
                  data-index={index}
                  data-found={index === foundIndex || undefined}
                  className={cx(
                    "absolute inset-x-0",
                    "item" in row && row.inFold && "ml-4 border-l border-line pl-3",
                    index === foundIndex && "-mx-2.5 rounded-lg bg-accent-tint px-2.5",
                  )}
                  style={{ top: start }}
                >
                  {found && index === foundIndex && (
                    <FoundWords found={found} left={leftFound} onScroll={release} />
                  )}
                  {"item" in row ? (
                    <RowProvider
                      id={row.id}
                      inView={startIndex - 1 <= index && index <= endIndex + 1}
                      found={(index === foundIndex && found) || undefined}
                      holdRow={hold}
                    >
                      <ItemView
                        item={row.item}
                        expanded={expanded.includes(row.id)}
                        onToggle={toggleItem}
                        endsTurn={row.next ? ["user", "undone"].includes(row.next.kind) : !running}
                        canEdit={canRewind}
                        canRetry={canRewind && !row.next}
                        AppView={AppView}
                      />
                    </RowProvider>
                  ) : (
                    <FoldRow
                      fold={row}
                      onToggle={() => {
                        // At the end of the chat, the rows that open would push this one out of view.
                        if (!row.open) release();
                        toggleFold(row);
                      }}
                    />
                  )}
                </div>
              );
            })}
          </div>
          <div role="status" className="flex h-7 items-center gap-2 text-faint">
            {running && <TurnStatus items={items} />}
          </div>
        </div>
      </section>
      {earlier.error && (
        <div className="column absolute inset-x-0 top-3">
          <Callout tone="danger">
            <p>Earlier messages cannot be read. {earlier.error}</p>
            <Button className="mt-2" onClick={earlier.retry}>
              Try again
            </Button>
          </Callout>
        </div>
      )}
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
