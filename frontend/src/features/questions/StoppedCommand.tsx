import { ShieldAlert, X } from "lucide-react";
import { useState } from "react";
import type { Snapshot } from "@/shared/api";
import { runTool, setConfinement, useChats } from "@/shared/chats";
import { reveal } from "@/shared/reveal";
import { Button, Callout, IconButton, useAction } from "@/shared/ui";
import { useConfinement } from "./useConfinement";

/** The last command of a turn that is over, if confinement stopped it. */
function lastStopped(snapshot: Snapshot | null) {
  if (!snapshot || snapshot.chat.running) return undefined;
  const last = snapshot.items.findLast(({ kind, call }) => kind === "user" || call?.catalogName === "shell");
  return last?.call?.obstacle ? last : undefined;
}

/** Offers the way past what stopped the last command: the network, or one unconfined run. */
export function StoppedCommand({ onSettled }: { onSettled: () => void }) {
  const item = useChats((state) => lastStopped(state.snapshot));
  const { on, network } = useConfinement();
  const [dismissed, setDismissed] = useState(0);
  const { busy, error, run } = useAction();
  const call = item?.call;
  if (!call || !on || dismissed === item.id) return null;

  const needsNetwork = call.obstacle?.needs === "network" && !network;
  const command = reveal(String(call.arguments.command));
  const runAgain = async () => {
    if (needsNetwork) await setConfinement("network");
    // An unconfined run is asked about first, with the whole command in sight.
    const access = needsNetwork ? "network" : "unconfined";
    await runTool(call.catalogName, JSON.stringify({ ...call.arguments, access }));
    onSettled();
  };
  const dismiss = () => {
    setDismissed(item.id);
    onSettled();
  };

  return (
    <section data-testid="stopped-command" aria-label="Stopped command" className="mb-2 flex flex-col gap-2">
      <div className="flex items-center gap-2 rounded-lg border border-line bg-panel py-1.5 pr-1.5 pl-3">
        <ShieldAlert className="text-warning" />
        <p className="min-w-0 flex-1 truncate text-soft" title={command}>
          Confinement stopped <code className="font-mono text-xs">{command}</code>
        </p>
        <Button
          data-testid="run-again"
          busy={busy}
          title={needsNetwork ? "Allows it for this chat, and runs the command again" : undefined}
          onClick={() => run(runAgain)}
        >
          {needsNetwork ? "Allow the network" : "Run unconfined…"}
        </Button>
        <IconButton label="Dismiss" onClick={dismiss}>
          <X className="size-3.5" />
        </IconButton>
      </div>
      {error && <Callout tone="danger">{error}</Callout>}
    </section>
  );
}
