import { use, useEffect, useState } from "react";
import { type AppState, api, type Item } from "@/shared/api";
import { RowContext } from "@/shared/row";
import { AppNotice } from "./AppNotice";
import { useDisplayMode } from "./displayMode";
import { noteWorthKeeping, useMayRun } from "./liveApps";
import { RunningApp } from "./RunningApp";
import { useAppHeight } from "./useAppHeight";
import type { Ending } from "./useAppSession";

/** A tool call's App, in its sandbox. Moving this element in the page would reload the App. */
export function McpAppView({ item, state }: { item: Item; state?: AppState }) {
  const { inView, hold } = use(RowContext);
  const mode = useDisplayMode(item.id);
  const mayRun = useMayRun(item.id, inView || mode !== "inline");
  const height = useAppHeight(item.id);
  const [attempt, setAttempt] = useState(0);
  const [ending, setEnding] = useState<Ending | undefined>({ reason: "unloaded" });
  if (mayRun && ending?.reason === "unloaded") {
    setAttempt(attempt + 1);
    setEnding(undefined);
  }
  const restart = () => setEnding({ reason: "unloaded" });

  // The row stays mounted after the App must stop, so that the App can be told before its frame is removed.
  const running = !ending && !state?.paused;
  useEffect(() => (running ? hold() : undefined), [running, hold]);

  // An App offers the model no tools before its handshake, or once it has ended.
  useEffect(() => noteWorthKeeping(item.id, { starting: running, toolsFrom: undefined }), [item.id, running]);

  if (state?.paused) {
    return (
      <AppNotice
        item={item}
        state="paused"
        title="This App is paused"
        detail="It stopped responding and held up the window."
        action="Resume"
        onAction={() => api.ResumeApp(item.id)}
      />
    );
  }
  switch (ending?.reason) {
    case "failed":
      return (
        <AppNotice
          item={item}
          state="failed"
          title={ending.step}
          detail={ending.cause}
          action="Retry"
          onAction={restart}
        />
      );
    case "closed":
      return (
        <AppNotice
          item={item}
          state="closed"
          title="This App has closed"
          action="Reopen"
          onAction={restart}
        />
      );
    case "unloaded":
      return (
        <div data-testid="app-view" data-state="unloaded" className="box-content pb-8" style={{ height }} />
      );
    default:
      return (
        <RunningApp
          key={attempt}
          item={item}
          viewState={state?.view}
          inView={inView}
          mayRun={mayRun}
          onEnd={setEnding}
        />
      );
  }
}
