import { ChevronRight, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type ServerStatus } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { Badge, Button, Callout, cx, IconButton, useAction } from "@/shared/ui";
import ConfirmDialog from "@/shared/ui/ConfirmDialog";

const states = {
  idle: { label: "Not connected", dot: "bg-control" },
  connecting: { label: "Connecting…", dot: "bg-warning" },
  ready: { label: "Connected", dot: "bg-success" },
  failed: { label: "Failed", dot: "bg-danger" },
};

/** One installed server: where it is, how it is doing and what it offers. */
export function ServerRow({ status: { server, state, error, tools } }: { status: ServerStatus }) {
  const reconnect = useAction();
  const [removing, setRemoving] = useState(false);
  const address = server.url || [server.command, ...(server.args ?? [])].join(" ");
  const problem = error ? errorText(error) : reconnect.error;

  return (
    <li data-testid="server-row" data-state={state} className="flex flex-col gap-1.5 p-3">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <h4 className="truncate font-semibold">{server.name}</h4>
            {server.demo && <Badge tone="accent">Demo</Badge>}
            <span role="status" className="flex shrink-0 items-center gap-1.5 text-xs text-soft">
              <span className={cx("size-1.5 rounded-full", states[state].dot)} />
              {states[state].label}
            </span>
          </div>
          <p title={address} className="truncate font-mono text-xs text-faint">
            {address}
          </p>
        </div>
        {(state === "failed" || state === "idle") && (
          <Button
            data-testid="server-retry"
            busy={reconnect.busy}
            onClick={() => reconnect.run(() => api.Reconnect(server.name))}
          >
            {state === "failed" ? "Retry" : "Connect"}
          </Button>
        )}
        <IconButton
          label={`Remove ${server.name}`}
          data-testid="server-remove"
          onClick={() => setRemoving(true)}
        >
          <Trash2 className="size-3.5" />
        </IconButton>
      </div>
      {!server.allChats && (
        <p className="text-xs text-faint wrap-anywhere">
          Found on {server.source}. Active in the chats that installed it.
        </p>
      )}
      {problem && (
        <Callout tone="danger" className="max-h-40 overflow-y-auto">
          {problem}
        </Callout>
      )}
      {tools.length > 0 && (
        <details className="group text-xs">
          <summary className="flex w-fit list-none items-center gap-1 rounded-sm text-soft hover:text-ink [&::-webkit-details-marker]:hidden">
            <ChevronRight className="size-3 group-open:rotate-90" />
            {tools.length === 1 ? "1 tool" : `${tools.length} tools`}
          </summary>
          <ul className="mt-1.5 flex flex-col gap-1.5 pl-4">
            {tools.map((tool) => (
              <li key={tool.catalogName} title={tool.description} className="truncate text-faint">
                <span className="mr-2 font-mono text-ink">{tool.name}</span>
                {tool.description}
              </li>
            ))}
          </ul>
        </details>
      )}
      {removing && (
        <ConfirmDialog
          title={`Remove ${server.name}?`}
          description="Its tools leave every chat, and its saved secrets are deleted."
          verb="Remove"
          onConfirm={() => api.RemoveServer(server.name)}
          onClose={() => setRemoving(false)}
        />
      )}
    </li>
  );
}
