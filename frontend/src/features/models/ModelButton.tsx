import { Cpu, TriangleAlert } from "lucide-react";
import { lazy, Suspense, startTransition, useState } from "react";
import { api } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { Button, Callout } from "@/shared/ui";
import { useData } from "@/shared/useData";
import { effortLabel } from "./efforts";
import { useChatModel } from "./useChatModel";

const ModelPopover = lazy(() => import("./ModelPopover"));

/** Names the chat's model and opens the switcher, or Settings if no provider is set up. */
export function ModelButton({ onOpenSettings }: { onOpenSettings: () => void }) {
  const model = useChatModel();
  const { data: providers } = useData(api.SavedProviders, "settings");
  const [wanted, setWanted] = useState(false);
  if (!model) return null;
  const canSwitch = providers?.length !== 0;
  if (wanted && !canSwitch) setWanted(false);
  const button = (
    <Button
      variant="ghost"
      data-testid="open-models"
      aria-haspopup="dialog"
      title={model.name ? `${model.name} from ${model.providerName}` : "Choose the model"}
      className="min-w-0 shrink!"
      onClick={canSwitch ? () => startTransition(() => setWanted(true)) : onOpenSettings}
    >
      {model.problem ? <TriangleAlert className="size-3.5 text-warning" /> : <Cpu className="size-3.5" />}
      <span className="max-w-56 truncate">
        {model.name || "No model"}
        {model.effort && <span className="font-normal text-faint"> · {effortLabel(model.effort)}</span>}
      </span>
    </Button>
  );
  if (!wanted || !canSwitch) return button;
  return (
    <Suspense fallback={button}>
      <ModelPopover
        trigger={button}
        model={model}
        providers={providers ?? []}
        onOpenSettings={onOpenSettings}
      />
    </Suspense>
  );
}

/** Says why the chat's model cannot answer, as when its provider was removed. */
export function ModelProblem() {
  const problem = useChatModel()?.problem;
  if (!problem) return null;
  return (
    <Callout tone="warning" data-testid="model-problem" className="mb-2">
      {errorText(problem)}.
    </Callout>
  );
}
