import { Shield, ShieldCheck } from "lucide-react";
import { lazy, Suspense, startTransition, useState } from "react";
import { Button, cx } from "@/shared/ui";
import { useConfinement } from "./useConfinement";

const ConfinementPopover = lazy(() => import("./ConfinementPopover"));

/** In a chat with a folder, says whether it is confined, and opens the switches for that. */
export function ConfinementButton() {
  const { on, network, folder } = useConfinement();
  const [open, setOpen] = useState(false);
  const [wanted, setWanted] = useState(false);
  if (!folder) return null;
  const Icon = on ? ShieldCheck : Shield;
  const confined = network ? "Confined, with network" : "Confined";
  const show = () =>
    startTransition(() => {
      setWanted(true);
      setOpen(true);
    });
  const button = (
    <Button
      variant="ghost"
      data-testid="open-confinement"
      data-confined={on}
      aria-haspopup="dialog"
      className={cx("-mr-2 px-2! text-xs!", on && "text-accent!")}
      onClick={wanted ? undefined : show}
    >
      <Icon className="size-3.5" />
      {on ? confined : "Not confined"}
    </Button>
  );
  if (!wanted) return button;
  return (
    <Suspense fallback={button}>
      <ConfinementPopover trigger={button} open={open} onOpenChange={setOpen} {...{ on, network, folder }} />
    </Suspense>
  );
}
