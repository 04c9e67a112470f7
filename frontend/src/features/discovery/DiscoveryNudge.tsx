import { useLayoutEffect, useRef } from "react";
import type { Nudge, Tool } from "@/shared/api";
import { cx } from "@/shared/ui";
import { InstalledServer } from "./InstalledServer";
import { OfferForm } from "./OfferForm";

interface DiscoveryNudgeProps {
  nudge: Nudge;
  onPickTool: (tool: Tool) => void;
  onSettled: () => void;
}

/** A server that a site offers: first the offer, then, in green, what installing it brought. */
export function DiscoveryNudge({ nudge, onPickTool, onSettled }: DiscoveryNudgeProps) {
  const installed = nudge.state === "installed";
  const card = useRef<HTMLElement>(null);

  useLayoutEffect(() => {
    if (installed) card.current?.scrollIntoView({ block: "nearest" });
  }, [installed]);

  return (
    <section
      ref={card}
      data-testid="nudge"
      data-state={nudge.state}
      aria-label={`Server from ${nudge.offer.source}: ${nudge.offer.title || nudge.offer.name}`}
      className={cx(
        "mb-2 rounded-lg border px-3 py-2",
        installed ? "border-success-line bg-success-tint" : "border-line bg-panel",
      )}
    >
      {installed ? (
        <InstalledServer nudge={nudge} onPickTool={onPickTool} onSettled={onSettled} />
      ) : (
        <OfferForm nudge={nudge} onSettled={onSettled} />
      )}
    </section>
  );
}
