import { Search, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import type { Shelf } from "@/shared/api";
import { loadChats } from "@/shared/chats";
import { errorText } from "@/shared/errors";
import { focusComposer } from "@/shared/focusComposer";
import { Button, Callout } from "@/shared/ui";
import { ChatRows } from "./ChatRows";
import { DeletedChats } from "./DeletedChats";
import { SearchResults } from "./SearchResults";
import { ShelfLinks } from "./ShelfLinks";
import { UndoNote } from "./UndoNote";
import { useChanges } from "./useChanges";

function moveWithArrows(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.nativeEvent.isComposing) return;
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-stop]")];
  const at = stops.indexOf(event.target as HTMLElement);
  if (at < 0) return;
  event.preventDefault();
  stops[at + step]?.focus();
}

/** The search field, `children`, and the chats, pinned first and then newest first. The arrow keys move among them. */
export function ChatList({ onOpen, children }: { onOpen: (id: string) => void; children: ReactNode }) {
  const list = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState("");
  const [error, setError] = useState("");
  const [shelf, setShelf] = useState<Shelf>("");

  // Asked for only now, so that a long list does not hold up the composer at the start.
  useEffect(() => void loadChats(), []);

  const onError = useCallback((cause: unknown) => setError(errorText(cause)), []);
  const changes = useChanges(onOpen, onError);

  function handleSearchKey(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || event.keyCode === 229) return;
    if (event.key === "Enter" && query.trim()) {
      event.preventDefault();
      list.current?.querySelector<HTMLElement>("[aria-busy=false] button")?.click();
    } else if (event.key === "Escape") {
      event.preventDefault();
      if (query) setQuery("");
      else focusComposer();
    }
  }

  return (
    <nav aria-label="Chats" className="group/list flex min-h-0 flex-1 flex-col" onKeyDown={moveWithArrows}>
      <label className="mx-2 flex h-7.5 shrink-0 items-center gap-2 rounded-md px-2 -outline-offset-2 outline-accent hover:bg-fill has-focus:bg-surface has-focus:outline-2">
        <Search className="text-soft" />
        <input
          id="chat-search"
          type="search"
          data-testid="chat-search"
          data-stop
          aria-label="Search chats"
          placeholder="Search"
          spellCheck={false}
          className="min-w-0 flex-1 appearance-none outline-none [&::-webkit-search-cancel-button]:hidden"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          onKeyDown={handleSearchKey}
        />
        {query && (
          <button
            type="button"
            aria-label="Clear the search"
            tabIndex={-1}
            className="text-faint hover:text-ink"
            onClick={() => setQuery("")}
          >
            <X className="size-3.5" />
          </button>
        )}
      </label>
      {!query.trim() && children}
      <div ref={list} className="flex min-h-0 flex-1 flex-col">
        {query.trim() ? (
          <SearchResults query={query} onOpen={onOpen} />
        ) : (
          <ChatRows
            shelf={shelf}
            onShelf={setShelf}
            onOpen={onOpen}
            onChange={changes.make}
            onError={onError}
          />
        )}
      </div>
      {error && (
        <Callout tone="danger" className="mx-2 mb-2">
          <p>{error}</p>
          <Button className="mt-2" onClick={() => setError("")}>
            Close
          </Button>
        </Callout>
      )}
      {changes.last && (
        <UndoNote
          key={changes.last.id}
          change={changes.last}
          onUndo={changes.undoLast}
          onClose={() => {
            changes.forget();
            focusComposer();
          }}
        />
      )}
      {!query.trim() && <ShelfLinks shown={shelf} onShow={setShelf} />}
      <DeletedChats onRestore={changes.restore} />
    </nav>
  );
}
