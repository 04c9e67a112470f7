import { Cpu } from "lucide-react";
import { lazy, Suspense, startTransition, useState } from "react";
import { useSettings } from "@/shared/settings";
import { Button } from "@/shared/ui";

const ModelPopover = lazy(() => import("./ModelPopover"));

/** Names the model and opens the switcher, or Settings if there is none yet. */
export function ModelButton({ onOpenSettings }: { onOpenSettings: () => void }) {
  const view = useSettings();
  const [wanted, setWanted] = useState(false);
  if (!view) return null;
  const button = (
    <Button
      variant="ghost"
      data-testid="open-models"
      aria-haspopup="dialog"
      title="Choose the model"
      className="min-w-0 shrink!"
      onClick={view.modelReady ? () => startTransition(() => setWanted(true)) : onOpenSettings}
    >
      <Cpu className="size-3.5" />
      <span className="max-w-56 truncate">{view.modelReady ? view.values.model : "No model"}</span>
    </Button>
  );
  if (!wanted || !view.modelReady) return button;
  return (
    <Suspense fallback={button}>
      <ModelPopover trigger={button} view={view} onOpenSettings={onOpenSettings} />
    </Suspense>
  );
}
