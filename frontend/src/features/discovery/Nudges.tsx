import { useState } from "react";
import type { Nudge, Tool } from "@/shared/api";
import { Callout, cx } from "@/shared/ui";
import { DiscoveryNudge } from "./DiscoveryNudge";
import { StackBar } from "./StackBar";
import { UndoBar } from "./UndoBar";
import { useDecline } from "./useDecline";

// Later offers go into the stack, so that one which arrives never hides one that is being filled in.
// A short window has room for one, and would cut a second in half.
const offersThatFit = () => (window.innerHeight < 600 ? 1 : 2);

interface NudgesProps {
  nudges: Nudge[];
  running: boolean;
  onPickTool: (tool: Tool) => void;
  /** Called when the control that had the focus goes away. */
  onSettled: () => void;
}

/** A chat's nudges. They are announced, take no focus, and stack rather than crowd out the transcript. */
export function Nudges({ nudges, running, onPickTool, onSettled }: NudgesProps) {
  const [offersInView] = useState(offersThatFit);
  const [open, setOpen] = useState(false);
  const { declined, error, dismiss, mute, undo, forget } = useDecline(nudges, running, onSettled);
  const pending = nudges.filter(({ state }) => state === "pending");
  const stacked = pending.slice(offersInView);
  if (open && stacked.length === 0) setOpen(false);

  return (
    <div
      aria-live="polite"
      className={cx(
        "flex min-h-0 shrink-10000 flex-col overflow-y-auto",
        (nudges.length > 0 || declined) && "mb-2",
      )}
    >
      <div className="max-h-[44vh] min-h-0 scroll-py-2 overflow-y-auto has-[input]:max-h-[60vh]">
        <div className="column flex flex-col gap-2">
          {nudges.map((nudge) => (
            <DiscoveryNudge
              key={nudge.id}
              nudge={nudge}
              hidden={!open && stacked.includes(nudge)}
              onDismiss={() => dismiss([nudge])}
              onMute={() => mute(nudge.offer.source, { nudges: [nudge], dismissed: false })}
              onPickTool={onPickTool}
              onSettled={onSettled}
            />
          ))}
        </div>
      </div>
      <div className="column shrink-0">
        {stacked.length > 0 && (
          <StackBar
            stacked={stacked}
            open={open}
            onToggle={() => setOpen(!open)}
            onDismissAll={() => dismiss(pending)}
          />
        )}
        {declined && (
          <UndoBar
            declined={declined}
            onMute={(site) => mute(site, declined)}
            onUndo={undo}
            onClose={forget}
          />
        )}
        {error && (
          <Callout tone="danger" className="my-2">
            {error}
          </Callout>
        )}
      </div>
    </div>
  );
}
