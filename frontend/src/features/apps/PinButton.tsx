import { Pin, PinOff } from "lucide-react";
import { api, type Item } from "@/shared/api";
import { isPinnedApp } from "@/shared/pinIds";
import { askToUnpin, usePins } from "@/shared/pins";
import { IconButton } from "@/shared/ui";

interface PinButtonProps {
  item: Item;
  /** Runs the pinning, and shows why it failed. */
  run: (action: () => Promise<unknown>) => void;
}

/** Pins the App of a call that has worked, or asks to unpin it. */
export function PinButton({ item, run }: PinButtonProps) {
  const pin = usePins(({ pins }) => pins.find(({ fromItem }) => fromItem === item.id));
  if (isPinnedApp(item.id) || item.status !== "done") return null;
  return (
    <IconButton
      label={pin ? "Unpin from the sidebar" : "Pin to the sidebar"}
      data-testid="app-pin"
      data-pinned={Boolean(pin)}
      onClick={() => (pin ? askToUnpin(pin) : run(() => api.PinApp(item.id)))}
    >
      {pin ? <PinOff className="text-accent" /> : <Pin />}
    </IconButton>
  );
}
