import { ChevronLeft } from "lucide-react";
import { Fragment, type KeyboardEvent, type MouseEvent, useCallback, useLayoutEffect, useRef } from "react";
import type { Chat, Shelf } from "@/shared/api";
import { loadChats, shelfOf, useChats } from "@/shared/chats";
import { focusComposer } from "@/shared/focusComposer";
import { Button, Callout } from "@/shared/ui";
import { ChatRow, type RowSignal } from "./ChatRow";
import { dateGroup, useToday } from "./dates";
import { ListEnd } from "./ListEnd";
import { SelectionBar } from "./SelectionBar";
import { shelves } from "./shelves";
import type { Change } from "./useChanges";
import { pageSize, useFollowing } from "./useFollowing";
import { useSelection } from "./useSelection";

/** A function that never changes and calls the newest `handler`, so that memoised rows are not drawn again. */
function useStable<A extends unknown[]>(handler: (...args: A) => void): (...args: A) => void {
  const newest = useRef(handler);
  useLayoutEffect(() => {
    newest.current = handler;
  });
  return useCallback((...args) => newest.current(...args), []);
}

function ShelfHeading({ shelf, onBack }: { shelf: Shelf; onBack: () => void }) {
  return (
    <div className="shrink-0 px-2 pt-2">
      <button
        type="button"
        data-testid="shelf-back"
        data-stop
        title="Back to your chats"
        className="flex h-7.5 w-full items-center gap-2 rounded-md px-2 font-medium hover:bg-fill focus-visible:-outline-offset-2"
        onClick={onBack}
      >
        <ChevronLeft className="text-soft" />
        {shelves[shelf].name}
      </button>
      <p className="px-2 pb-1 text-xs text-faint">{shelves[shelf].about}</p>
    </div>
  );
}

interface ChatRowsProps {
  shelf: Shelf;
  onShelf: (shelf: Shelf) => void;
  onOpen: (id: string) => void;
  onChange: (chats: Chat[], action: Change["action"]) => void;
  onError: (cause: unknown) => void;
}

/** The chats of one list, pinned first and then by date. Several can be selected, as in a file manager. */
export function ChatRows({ shelf, onShelf, onOpen, onChange, onError }: ChatRowsProps) {
  const chats = useChats((state) => state.chats);
  const error = useChats((state) => state.chatsError);
  const activeId = useChats((state) => state.activeId);
  const waiting = useChats((state) => state.waiting);
  const unread = useChats((state) => state.unread);
  const scroller = useRef<HTMLDivElement>(null);
  const today = useToday();

  const members = chats?.filter((chat) => shelfOf(chat) === shelf) ?? [];
  const isPinned = (chat: Chat) => chat.pinned && !shelf;
  const pinned = members.filter(isPinned);
  const dated = members.filter((chat) => !isPinned(chat));
  const { from, to, show } = useFollowing(scroller, dated, shelf, onShelf);
  const shown = [...pinned, ...dated.slice(from, to)];
  const headings = shown.map((chat) => (isPinned(chat) ? "Pinned" : dateGroup(chat.updatedAt, today)));
  const tabStop = shown.find(({ id }) => id === activeId) ?? shown[0];
  const selection = useSelection([...pinned, ...dated]);
  const amount = selection.chats.length;

  function signalOf({ id, running, unsaved }: Chat): RowSignal | undefined {
    if (waiting.some(({ chatId }) => chatId === id)) return "waiting";
    if (running) return "running";
    if (unsaved) return "unsaved";
    return unread.includes(id) ? "unread" : undefined;
  }

  function change(changed: Chat[], action: Change["action"]) {
    selection.clear();
    onChange(changed, action);
  }
  const changeFromMenu = useStable((chat: Chat, action: Change["action"]) =>
    change(selection.has(chat.id) ? selection.chats : [chat], action),
  );

  const handleClick = useStable(({ id }: Chat, event: MouseEvent) => {
    if (event.shiftKey) return selection.extend(id, activeId);
    if (event.ctrlKey || event.metaKey) return event.detail < 2 && selection.toggle(id);
    selection.clear();
    onOpen(id);
  });

  function handleKey(event: KeyboardEvent) {
    const { key, shiftKey, metaKey } = event;
    const withCommand = metaKey || event.ctrlKey;
    const index = shown.findIndex(({ id }) => id === (event.target as HTMLElement).dataset.chat);
    const chat = shown[index];
    if (!chat) return;
    if (shiftKey && (key === "ArrowDown" || key === "ArrowUp")) {
      const next = shown[index + (key === "ArrowDown" ? 1 : -1)] ?? chat;
      selection.extend(next.id, chat.id);
      scroller.current?.querySelector<HTMLElement>(`[data-chat="${next.id}"]`)?.focus();
    } else if (key === " " && (withCommand || shiftKey)) selection.toggle(chat.id);
    else if (key.toLowerCase() === "a" && withCommand) selection.selectAll();
    else if (key === "Escape" && amount > 0) selection.clear();
    else if (key === "Delete" || (key === "Backspace" && metaKey))
      change(amount > 0 ? selection.chats : [chat], "delete");
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  // One list for all groups, so that a row keeps the focus when it moves to another.
  return (
    <>
      {shelf && (
        <ShelfHeading
          shelf={shelf}
          onBack={() => {
            onShelf("");
            focusComposer();
          }}
        />
      )}
      <div
        ref={scroller}
        data-testid="chat-rows"
        className="min-h-0 flex-1 scroll-py-9 overflow-y-auto px-2 pb-2"
      >
        {error && (
          <Callout tone="danger">
            <p>{error}</p>
            <Button className="mt-2" onClick={loadChats}>
              Try again
            </Button>
          </Callout>
        )}
        {chats && members.length === 0 && <p className="px-2 pt-3 text-faint">{shelves[shelf].empty}</p>}
        <ul className="flex flex-col gap-px" onKeyDown={handleKey}>
          {shown.map((chat, index) => (
            <Fragment key={chat.id}>
              {from > 0 && index === pinned.length && (
                <li>
                  <Button
                    variant="ghost"
                    data-testid="newer-chats"
                    className="w-full"
                    onClick={() => show(from - pageSize, to)}
                  >
                    Show newer chats
                  </Button>
                </li>
              )}
              {headings[index] !== headings[index - 1] && (
                <li data-testid="chat-group" className="px-2 pt-3 pb-1 text-xs font-medium text-faint">
                  {headings[index]}
                </li>
              )}
              <ChatRow
                chat={chat}
                active={chat.id === activeId}
                tabStop={chat === tabStop}
                signal={signalOf(chat)}
                selected={amount > 0 ? selection.has(chat.id) : undefined}
                amount={selection.has(chat.id) ? amount : 1}
                onClick={handleClick}
                onChange={changeFromMenu}
                onError={onError}
              />
            </Fragment>
          ))}
        </ul>
        {dated.length > to && (
          <ListEnd key={to} scroller={scroller} onNear={() => show(from, to + Math.min(to, pageSize))} />
        )}
      </div>
      {amount > 0 && (
        <SelectionBar
          amount={amount}
          shelf={shelf}
          onChange={(action) => change(selection.chats, action)}
          onClear={() => {
            selection.clear();
            focusComposer();
          }}
        />
      )}
    </>
  );
}
