import { useRef, useState } from "react";
import type { Item } from "@/shared/api";
import { Button, cx, Spinner } from "@/shared/ui";
import { useAppSession } from "./useAppSession";

/** A finished tool call's App, in its sandbox. Moving this element in the page would reload the App. */
export function McpAppView({ item }: { item: Item }) {
  const [attempt, setAttempt] = useState(0);
  return <Attempt key={`${item.id}/${attempt}`} item={item} onRetry={() => setAttempt(attempt + 1)} />;
}

function Attempt({ item, onRetry }: { item: Item; onRetry: () => void }) {
  const iframe = useRef<HTMLIFrameElement>(null);
  const { status, frame, height } = useAppSession(item, iframe);

  if (status.state === "failed") {
    return (
      <div
        data-testid="app-view"
        data-state="failed"
        role="alert"
        className="flex items-center gap-4 rounded-lg border border-danger-line bg-danger-tint px-4 py-3 text-sm"
      >
        <div className="min-w-0 flex-1">
          <p className="font-medium text-danger">{status.step}</p>
          <p className="wrap-anywhere line-clamp-4 text-soft">{status.cause}</p>
        </div>
        <Button onClick={onRetry}>Retry</Button>
      </div>
    );
  }

  const loading = status.state === "loading";
  const bordered = frame?.prefersBorder ?? true;
  return (
    <div data-testid="app-view" data-state={status.state} aria-busy={loading}>
      <div className={cx("relative", bordered && "overflow-hidden rounded-lg border border-line bg-surface")}>
        <iframe
          ref={iframe}
          data-testid="app-frame"
          title={`${item.call?.title} (App from ${item.call?.server})`}
          sandbox="allow-scripts allow-same-origin allow-forms"
          referrerPolicy="no-referrer"
          inert={loading}
          className={cx("block w-full", loading && "opacity-0")}
          style={{ height }}
        />
        {loading && (
          <p
            role="status"
            className="absolute inset-0 flex items-center justify-center gap-2 text-faint text-sm"
          >
            <Spinner />
            Loading the App…
          </p>
        )}
      </div>
      {frame?.blocked && (
        <p className="wrap-anywhere mt-1.5 line-clamp-2 text-faint text-xs">
          Dowser does not let this App reach {frame.blocked.join(", ")}.
        </p>
      )}
    </div>
  );
}
