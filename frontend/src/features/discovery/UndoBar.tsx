import { X } from "lucide-react";
import { count } from "@/shared/count";
import { Button, IconButton } from "@/shared/ui";
import type { Declined } from "./useDecline";
import { offerTitle } from "./words";

interface UndoBarProps {
  declined: Declined;
  onMute: (site: string) => void;
  onUndo: () => void;
  onClose: () => void;
}

/** Says what was just turned down, and takes it back. */
export function UndoBar({ declined: { nudges, mutedSite }, onMute, onUndo, onClose }: UndoBarProps) {
  const [first] = nudges;
  if (!first) return null;
  const site = first.offer.source;
  const what = nudges.length === 1 ? offerTitle(first.offer) : count(nudges.length, "offer");
  return (
    <div data-testid="undo-bar" className="mt-1 flex items-center pr-1.75 pl-3.25 text-soft">
      <p className="mr-auto truncate pr-3">
        {mutedSite ? "No more offers from " : "Dismissed for this chat: "}
        <bdi className="font-medium text-ink">{mutedSite ?? what}</bdi>
      </p>
      {!mutedSite && nudges.every(({ offer }) => offer.source === site) && (
        <Button variant="ghost" data-testid="undo-never" title={site} onClick={() => onMute(site)}>
          Never for this site
        </Button>
      )}
      <Button variant="ghost" data-testid="undo" onClick={onUndo}>
        <span className="text-accent">Undo</span>
      </Button>
      <IconButton label="Hide this note" onClick={onClose}>
        <X />
      </IconButton>
    </div>
  );
}
