import { useCallback } from "react";
import { api, type Pin } from "@/shared/api";
import { useServerTitle } from "@/shared/serverTitles";
import { Button, Callout, useAction } from "@/shared/ui";
import { useData } from "@/shared/useData";

/** Why a pinned App cannot reach its server: "off", "removed" or "replaced". Otherwise undefined. */
export function useBrokenLink(pin: Pin): string | undefined {
  const { data } = useData(
    useCallback(() => api.PinLink(pin.id), [pin]),
    "servers",
  );
  return data === "linked" ? undefined : data;
}

interface ServerNoticeProps {
  pin: Pin;
  link: string;
  onLinked: () => void;
}

/** Says why a pinned App can only show its last result, and offers the way back. */
export function ServerNotice({ pin, link, onLinked }: ServerNoticeProps) {
  const server = useServerTitle()(pin.server);
  const { busy, error, run } = useAction();
  const notice = {
    off: {
      cause: "is switched off",
      action: "Switch it on",
      act: () => api.SetServerEnabled(pin.server, true),
    },
    replaced: {
      cause: "was replaced or changed after you pinned this App",
      action: "Use this server",
      act: () => api.LinkPin(pin.id),
    },
  }[link];

  return (
    <Callout tone="warning" role="status" data-testid="pin-server" data-link={link}>
      <div className="flex flex-wrap items-start gap-x-4 gap-y-3">
        <p className="min-w-48 flex-1">
          The server “{server}” {notice?.cause ?? "was removed"}, so the App only shows its last result.{" "}
          {error}
        </p>
        {notice && (
          <Button className="-my-1" busy={busy} onClick={() => run(() => notice.act().then(onLinked))}>
            {notice.action}
          </Button>
        )}
      </div>
    </Callout>
  );
}
