import { BellOff } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import type { Nudge, Tool } from "@/shared/api";
import { Button, cx, IconButton } from "@/shared/ui";
import { InstalledServer } from "./InstalledServer";
import { OfferForm } from "./OfferForm";
import { SkillsOffer } from "./SkillsOffer";
import { offerTitle } from "./words";

interface DiscoveryNudgeProps {
  nudge: Nudge;
  /** A nudge in the closed stack stays mounted, so that it keeps what was typed. */
  hidden: boolean;
  onDismiss: () => void;
  onMute: () => void;
  onPickTool: (tool: Tool) => void;
  onSettled: () => void;
}

/** A server or skills that a site offers: first the offer, then, in green, what installing it brought. */
export function DiscoveryNudge({
  nudge,
  hidden,
  onDismiss,
  onMute,
  onPickTool,
  onSettled,
}: DiscoveryNudgeProps) {
  const installed = nudge.state === "installed";
  const isSkills = Boolean(nudge.offer.skills?.length);
  const card = useRef<HTMLElement>(null);

  useLayoutEffect(() => {
    if (installed) card.current?.scrollIntoView({ block: "nearest" });
  }, [installed]);

  const decline = (
    <>
      <IconButton label="Never for this site" data-testid="nudge-never" onClick={onMute}>
        <BellOff className="size-3.5" />
      </IconButton>
      <Button variant="ghost" title="Dismiss for this chat" data-testid="nudge-dismiss" onClick={onDismiss}>
        Dismiss
      </Button>
    </>
  );

  return (
    <section
      ref={card}
      hidden={hidden}
      data-testid="nudge"
      data-state={nudge.state}
      aria-label={`${isSkills ? "Skills" : "Server"} from ${nudge.offer.source}: ${offerTitle(nudge.offer)}`}
      className={cx(
        "rounded-lg border px-3 py-2",
        installed ? "border-success-line bg-success-tint" : "border-line bg-panel",
      )}
    >
      {isSkills ? (
        <SkillsOffer nudge={nudge} decline={decline} onSettled={onSettled} />
      ) : installed ? (
        <InstalledServer nudge={nudge} onPickTool={onPickTool} onSettled={onSettled} />
      ) : (
        <OfferForm nudge={nudge} decline={decline} onSettled={onSettled} />
      )}
    </section>
  );
}
