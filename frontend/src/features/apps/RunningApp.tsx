import { useRef, useState } from "react";
import { useServerTitle } from "@/shared/serverTitles";
import { Callout, cx, Spinner, useAction } from "@/shared/ui";
import { AppInspector } from "./AppInspector";
import { AppPrompts } from "./AppPrompts";
import { AppStage } from "./AppStage";
import { AppToolbar } from "./AppToolbar";
import { DeviceConsent } from "./DeviceConsent";
import { PinButton } from "./PinButton";
import { StorageNotice } from "./StorageNotice";
import { type AppOptions, useAppSession } from "./useAppSession";

/** One load of an App, from its first byte to its teardown. */
export function RunningApp(options: AppOptions) {
  const { item } = options;
  const iframe = useRef<HTMLIFrameElement>(null);
  const { ready, frame, height, mode, modes, chooseMode, restart } = useAppSession(options, iframe);
  const [inspecting, setInspecting] = useState(false);
  const pinning = useAction();
  const titleOf = useServerTitle();
  const title = `${item.call?.title} (App from ${titleOf(item.call?.server)})`;

  return (
    <div data-testid="app-view" data-state={ready ? "ready" : "loading"} aria-busy={!ready}>
      <AppStage
        mode={mode}
        title={title}
        bordered={frame?.prefersBorder ?? true}
        height={height}
        onPutBack={() => chooseMode("inline")}
        toolbar={
          <AppToolbar
            modes={modes.filter((other) => other !== mode)}
            onMode={chooseMode}
            inspecting={inspecting}
            onInspect={() => setInspecting(!inspecting)}
          >
            <PinButton item={item} run={pinning.run} />
          </AppToolbar>
        }
        panels={
          <>
            {pinning.error && <Callout tone="danger">{pinning.error}</Callout>}
            <AppPrompts itemId={item.id} />
            {frame?.asks?.length ? (
              <DeviceConsent item={item} devices={frame.asks} onAllowed={restart} />
            ) : null}
            {frame?.storage && <StorageNotice storageId={frame.storage.id} onCleared={restart} />}
            {frame?.blocked?.length && mode === "inline" ? (
              <p className="wrap-anywhere line-clamp-2 text-faint text-xs">
                Dowser does not let this App reach {frame.blocked.join(", ")}.
              </p>
            ) : null}
            {inspecting && frame && <AppInspector itemId={item.id} frame={frame} />}
          </>
        }
      >
        {/* A loading App is unseen, yet each of its changes would repaint the window, so it waits to one side.
            One pixel stays in place, because web views slow down a frame that is wholly out of sight. */}
        <div className={cx("size-full", !ready && "overflow-hidden")}>
          <iframe
            ref={iframe}
            data-testid="app-frame"
            title={title}
            sandbox="allow-scripts allow-same-origin allow-forms"
            referrerPolicy="no-referrer"
            inert={!ready}
            className={cx("block size-full", !ready && "relative left-[calc(100%-1px)] opacity-0")}
          />
        </div>
        {!ready && (
          <p
            role="status"
            className="appear-late absolute inset-0 flex items-center justify-center gap-2 text-faint"
          >
            <Spinner />
            Loading the App…
          </p>
        )}
      </AppStage>
    </div>
  );
}
