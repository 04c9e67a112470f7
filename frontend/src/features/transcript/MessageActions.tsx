import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { api, type Item } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { dollars } from "@/shared/dollars";
import { focusComposer } from "@/shared/focusComposer";
import { Callout, cx, IconButton } from "@/shared/ui";
import { RetryButtons, useRetry } from "./Retry";
import { useShowVersion, VersionSwitcher } from "./VersionSwitcher";

/** Shows a message's buttons only under the pointer or the keyboard's focus. */
export const shownOnHover = "opacity-0 group-hover/item:opacity-100 has-focus-visible:opacity-100";

/** Copies a message as it was written. */
export function CopyMessage({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <IconButton
      label={copied ? "Copied" : "Copy the message"}
      data-testid="copy-message"
      onClick={() => api.Copy(text).then(() => setCopied(true))}
    >
      {copied ? <Check className="size-3.5" /> : <Copy className="size-3.5" />}
    </IconButton>
  );
}

/** The model that wrote a reply, and what its turn cost. */
function Author({ author: { provider, model, turnCost } }: { author: NonNullable<Item["author"]> }) {
  return (
    <p
      data-testid="reply-model"
      title={`${model} from ${provider}`}
      className="ml-2 flex min-w-0 self-center whitespace-pre text-xs text-faint"
    >
      <span className="truncate">{model}</span>
      {turnCost !== undefined && <span className="tabular-nums"> · {dollars(turnCost)}</span>}
    </p>
  );
}

/** A turn with a reply of this many characters, or of more items than these, may have pushed its message out of view. */
const longTurn = { characters: 600, items: 3 };

/** The chat's last message, if it has versions and its own switcher is likely to be out of view. */
function farMessage(items: Item[]): Item | undefined {
  const at = items.findLastIndex(({ kind }) => kind === "user");
  if (!items[at]?.versions) return undefined;
  const turn = items.slice(at + 1);
  const isLong = turn.length > longTurn.items || turn.some(({ text }) => text.length > longTurn.characters);
  return isLong ? items[at] : undefined;
}

/** Copy, Retry and the way to other versions, under the item that ends a turn. */
export function TurnActions({ item, canRetry }: { item: Item; canRetry: boolean }) {
  const { busy, error, dialog, retry } = useRetry(item.chatId);
  const versions = useShowVersion();
  const message = useChats(({ snapshot }) => (canRetry && snapshot ? farMessage(snapshot.items) : undefined));
  const showCopy = item.kind === "assistant" && item.text !== "";
  // A turn that ends with a successful tool call has no reply to retry, and a pause has its own button.
  const showRetry = canRetry && item.kind !== "paused" && !(item.call && item.status === "done");
  if (!showCopy && !showRetry) return null;
  return (
    <>
      <div className={cx("-mb-1.5 -ml-2 flex", !canRetry && shownOnHover, !showCopy && "mt-1")}>
        {showCopy && <CopyMessage text={item.text} />}
        {showRetry && <RetryButtons item={item} busy={busy} onRetry={retry} />}
        {item.author && <Author author={item.author} />}
        {message && (
          <VersionSwitcher
            message={message}
            busy={versions.busy}
            onShow={(id) => versions.show(id).then(focusComposer)}
          />
        )}
      </div>
      {dialog}
      {(error || versions.error) && (
        <Callout tone="danger" className="mt-2">
          {error || versions.error}
        </Callout>
      )}
    </>
  );
}
