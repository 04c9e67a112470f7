import { Paperclip, Wrench } from "lucide-react";
import type { Findings, Match } from "@/shared/api";
import { shelfNotes, showMessage, useChats } from "@/shared/chats";
import { count } from "@/shared/count";
import { Callout, cx } from "@/shared/ui";
import { useSearch } from "./useSearch";

// The list is narrow, so long text before the match would push it out of sight.
const maxBeforeMatch = 24;

function Snippet({ parts }: { parts: string[] }) {
  return parts.map((source, index) => {
    const part = source.replace(/\*\*|`/g, "");
    if (index % 2 === 0) {
      const long = index === 0 && parts.length > 1 && part.length > maxBeforeMatch;
      return long ? `…${part.slice(-maxBeforeMatch).replace(/^\S*\s/, "")}` : part;
    }
    return (
      <mark key={index} className="bg-transparent font-semibold text-accent">
        {part}
      </mark>
    );
  });
}

function keyOf({ chatId, itemId, attachment }: Match): string {
  return `${chatId}/${itemId}/${attachment}`;
}

function MatchText({ title, shelf, itemId, source, attachment, snippet }: Match) {
  const SourceIcon = attachment ? Paperclip : Wrench;
  return (
    <>
      <span className="flex items-baseline gap-2">
        <span className="min-w-0 flex-1 truncate font-medium">{title}</span>
        {shelf && <span className="text-xs text-faint">{shelfNotes[shelf]}</span>}
      </span>
      {source && (
        <span className="flex items-center gap-1 text-xs text-faint">
          <SourceIcon role="img" aria-label={attachment ? "Attachment" : "Result of"} className="size-3" />
          <span className="truncate">{source}</span>
        </span>
      )}
      {itemId !== 0 && (
        <span dir="auto" className="line-clamp-2 text-xs text-soft wrap-anywhere">
          <Snippet parts={snippet} />
        </span>
      )}
    </>
  );
}

function statusOf({ matches, unindexed, problem }: Findings): string {
  if (unindexed > 0 && !problem) return `Searching… ${count(unindexed, "item")} to go`;
  return matches.length > 0 ? "Results" : "Nothing matches.";
}

/** What matches `query` in all chats, kept up to date. A click opens the chat at the word. */
export function SearchResults({ query, onOpen }: { query: string; onOpen: (id: string) => void }) {
  const { query: answered, findings, error } = useSearch(query);
  const foundKey = useChats(({ found }) => found && keyOf(found));
  if (error)
    return (
      <Callout tone="danger" className="m-2">
        {error}
      </Callout>
    );
  if (!findings) return null;
  return (
    <div className="overflow-y-auto px-2 pb-2">
      <p role="status" data-testid="search-status" className="px-2 pt-3 pb-1 text-xs font-medium text-faint">
        {statusOf(findings)}
      </p>
      {findings.problem && (
        <p className="px-2 pb-1 text-xs text-warning">
          Some tool results and attachments were not searched, as their index cannot be written:{" "}
          {findings.problem}
        </p>
      )}
      <ul aria-busy={answered !== query} className="flex flex-col gap-px">
        {findings.matches.map((match, index) => (
          <li key={keyOf(match)}>
            <button
              type="button"
              data-testid="match"
              data-stop
              tabIndex={index === 0 ? 0 : -1}
              title={`${match.title}, ${new Date(match.createdAt).toLocaleDateString()}`}
              className={cx(
                "block w-full rounded-md px-2 py-1.5 text-left focus-visible:-outline-offset-2",
                keyOf(match) === foundKey ? "bg-fill" : "hover:bg-fill/60",
              )}
              onClick={() => {
                showMessage({ ...match, query: answered });
                onOpen(match.chatId);
              }}
            >
              <MatchText {...match} />
            </button>
          </li>
        ))}
      </ul>
      {findings.more && (
        <p className="px-2 pt-2 text-xs text-faint">
          Only the newest matches are shown. Add a word to find older ones.
        </p>
      )}
    </div>
  );
}
