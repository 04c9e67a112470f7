import type { Nudge, Tool } from "@/shared/api";
import { DiscoveryNudge } from "./DiscoveryNudge";

interface NudgesProps {
  nudges: Nudge[];
  onPickTool: (tool: Tool) => void;
  /** Called when the control that had the focus goes away. */
  onSettled: () => void;
}

/** A chat's nudges. They are announced, take no focus, and scroll rather than crowd out the transcript. */
export function Nudges({ nudges, ...handlers }: NudgesProps) {
  return (
    <div
      aria-live="polite"
      className="max-h-[44vh] min-h-0 scroll-py-2 overflow-y-auto has-[input]:max-h-[60vh]"
    >
      <div className="column">
        {nudges.map((nudge) => (
          <DiscoveryNudge key={nudge.id} nudge={nudge} {...handlers} />
        ))}
      </div>
    </div>
  );
}
