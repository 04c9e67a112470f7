import { Check, Copy, RotateCcw } from "lucide-react";
import { useEffect, useState } from "react";
import { api, type Item } from "@/shared/api";
import { dollars } from "@/shared/dollars";
import { focusComposer } from "@/shared/focusComposer";
import { Button, Callout, cx, IconButton } from "@/shared/ui";
import { useRewind } from "./useRewind";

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

/** Copy and Retry, under the item that ends a turn. */
export function TurnActions({ item, canRetry }: { item: Item; canRetry: boolean }) {
  const { busy, error, dialog, start } = useRewind(
    "Retry anyway",
    (agreed) => api.Retry(item.chatId, agreed),
    focusComposer,
  );
  const showCopy = item.kind === "assistant" && item.text !== "";
  // A turn that ends with a successful tool call has no reply to retry, and a pause has its own button.
  const showRetry = canRetry && item.kind !== "paused" && !(item.call && item.status === "done");
  if (!showCopy && !showRetry) return null;
  return (
    <>
      <div className={cx("-mb-1.5 -ml-2 flex", !canRetry && shownOnHover, !showCopy && "mt-1")}>
        {showCopy && <CopyMessage text={item.text} />}
        {showRetry && (
          <Button
            variant="ghost"
            data-testid="retry"
            className="px-2! font-normal"
            busy={busy}
            onClick={start}
          >
            {!busy && <RotateCcw className="size-3.5" />}
            Retry
          </Button>
        )}
        {item.author && <Author author={item.author} />}
      </div>
      {dialog}
      {error && (
        <Callout tone="danger" className="mt-2">
          {error}
        </Callout>
      )}
    </>
  );
}
