import { AppWindow, X } from "lucide-react";
import { useState } from "react";
import { api } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { useServerTitle } from "@/shared/serverTitles";
import { Callout, CodeBlock, cx, useAction } from "@/shared/ui";

/** A chip for each App whose context goes to the model with the next message. */
export function AppContexts({ onRemoved }: { onRemoved: () => void }) {
  const contexts = useChats((state) => state.snapshot?.appContexts);
  const titleOf = useServerTitle();
  const [openId, setOpenId] = useState<number>();
  const { error, run } = useAction();
  if (!contexts?.length) return null;
  const opened = contexts.find(({ app }) => app.itemId === openId);

  return (
    <section aria-label="Context from Apps" className="mb-2 flex flex-col gap-2">
      {error && <Callout tone="danger">{error}</Callout>}
      {opened && (
        <div data-testid="app-context-text">
          <CodeBlock label={`Context from “${opened.app.title}”`} text={opened.text} compact />
        </div>
      )}
      <div className="flex max-h-16 flex-wrap items-center gap-1.5 overflow-y-auto px-1 py-0.5 text-xs">
        <span className="text-faint">
          {contexts.length === 1 ? "Context from the App" : "Context from Apps"}
        </span>
        {contexts.map(({ app }) => (
          <span
            key={app.itemId}
            data-testid="app-context"
            className={cx(
              "flex h-6 max-w-64 rounded-md border text-soft",
              app.itemId === openId ? "border-edge bg-fill" : "border-line",
            )}
          >
            <button
              type="button"
              data-testid="app-context-toggle"
              aria-expanded={app.itemId === openId}
              title={`Show the context that this App from ${titleOf(app.server)} gives the model`}
              className="flex min-w-0 items-center gap-1.5 rounded-md pl-1.5 hover:text-ink"
              onClick={() => setOpenId(app.itemId === openId ? undefined : app.itemId)}
            >
              <AppWindow className="size-3.5" />
              <span className="truncate">{app.title}</span>
            </button>
            <button
              type="button"
              data-testid="app-context-remove"
              aria-label={`Remove the context of “${app.title}”`}
              title="Remove"
              className="rounded-md px-1.5 hover:text-ink"
              onClick={() => run(() => api.SetAppContext(app.itemId, "").then(onRemoved))}
            >
              <X className="size-3" />
            </button>
          </span>
        ))}
      </div>
    </section>
  );
}
