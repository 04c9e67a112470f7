import { CirclePause, CirclePlay } from "lucide-react";
import { api, type Item } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { focusComposer } from "@/shared/focusComposer";
import { Button, Callout, useAction } from "@/shared/ui";

/** Where the agent reached its limit of steps, with the button that lets it go on. */
export function Pause({ item }: { item: Item }) {
  const isOpen = useChats(
    ({ snapshot }) =>
      item.status === "failed" &&
      snapshot?.items.findLast(({ kind }) => ["paused", "user", "installed"].includes(kind))?.id === item.id,
  );
  const { busy, error, run } = useAction();
  if (!isOpen) {
    const Icon = item.status === "done" ? CirclePlay : CirclePause;
    return (
      <p className="flex gap-1.5 text-xs text-soft">
        <Icon className="mt-px size-3.5 text-faint" />
        {item.text}
      </p>
    );
  }
  return (
    <>
      <div className="flex items-center gap-2 rounded-lg border border-line bg-panel py-2 pr-2 pl-2.5">
        <CirclePause className="text-faint" />
        <p className="min-w-0 flex-1 text-soft">{item.text} The model has more to do.</p>
        <Button
          variant="primary"
          data-testid="go-on"
          busy={busy}
          onClick={() => run(() => api.GoOn(item.chatId, item.id).then(focusComposer))}
        >
          Continue
        </Button>
      </div>
      {error && (
        <Callout tone="danger" className="mt-2">
          {error}
        </Callout>
      )}
    </>
  );
}
