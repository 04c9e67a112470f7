import { Bot, ShieldAlert } from "lucide-react";
import { lazy, Suspense, startTransition, useState } from "react";
import { api, type Setup } from "@/shared/api";
import { Button, cx } from "@/shared/ui";
import { useData } from "@/shared/useData";
import type { SetupProps } from "./AgentPopover";
import { currentMode, selfApprovalWarning, useChoices } from "./useChoices";

const AgentPopover = lazy(() => import("./AgentPopover"));

/** Mounted only for an external agent, since looking for the agents' commands takes time. */
function AgentLabel({ setup }: { setup: Setup }) {
  const { data: agents } = useData(api.Agents, "settings");
  const mode = currentMode(setup, useChoices(setup));
  return (
    <>
      <span className="max-w-72 truncate">
        {agents?.find(({ id }) => id === setup.agent)?.name ?? setup.agent}
        {mode && <span className="font-normal"> · {mode.name}</span>}
      </span>
      {mode?.selfApproving && (
        <span
          data-testid="self-approving"
          title={selfApprovalWarning}
          className="flex shrink-0 items-center gap-1 font-normal text-warning"
        >
          <ShieldAlert className="size-3.5" />
          May not ask
        </span>
      )}
    </>
  );
}

/** Says what a chat runs on, and opens the choice of it. The choice's code loads on the first click. */
export function AgentButton(props: SetupProps) {
  const { agent } = props.setup;
  const [wanted, setWanted] = useState(false);
  const button = (
    <Button
      variant="ghost"
      data-testid="open-agents"
      aria-haspopup="dialog"
      title="Choose the agent"
      className={cx(agent && "min-w-0 shrink!")}
      onClick={() => startTransition(() => setWanted(true))}
    >
      <Bot className="size-3.5" />
      {agent ? (
        <AgentLabel setup={props.setup} />
      ) : (
        <span className="truncate max-[899px]:sr-only">Dowser</span>
      )}
    </Button>
  );
  return (
    <Suspense fallback={button}>{wanted ? <AgentPopover trigger={button} {...props} /> : button}</Suspense>
  );
}
