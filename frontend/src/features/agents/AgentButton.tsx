import { Bot, Folder } from "lucide-react";
import { lazy, Suspense, startTransition, useState } from "react";
import { api } from "@/shared/api";
import { Button } from "@/shared/ui";
import { useData } from "@/shared/useData";
import type { SetupProps } from "./AgentPopover";

const AgentPopover = lazy(() => import("./AgentPopover"));

/** Mounted only for an external agent, since looking for the agents' commands takes time. */
function AgentName({ id }: { id: string }) {
  const { data: agents } = useData(api.Agents, "settings");
  return agents?.find((agent) => agent.id === id)?.name ?? id;
}

/** Says what a chat runs on, and opens the choice of it. The choice's code loads on the first click. */
export function AgentButton(props: SetupProps) {
  const { agent, folder, mode, modes } = props.setup;
  const [wanted, setWanted] = useState(false);
  const modeName = modes?.find(({ id }) => id === mode)?.name;
  const button = (
    <Button
      variant="ghost"
      data-testid="open-agents"
      aria-haspopup="dialog"
      title="Choose the agent and its folder"
      className="min-w-0 shrink!"
      onClick={() => startTransition(() => setWanted(true))}
    >
      <Bot className="size-3.5" />
      <span className="max-w-72 truncate">
        {agent ? <AgentName id={agent} /> : "Dowser"}
        {modeName && <span className="font-normal"> · {modeName}</span>}
      </span>
      {folder && (
        <>
          <Folder className="ml-1.5 size-3.5" />
          <span title={folder} className="max-w-40 truncate font-normal">
            {folder.split(/[\\/]/).filter(Boolean).at(-1) ?? folder}
          </span>
        </>
      )}
    </Button>
  );
  return (
    <Suspense fallback={button}>{wanted ? <AgentPopover trigger={button} {...props} /> : button}</Suspense>
  );
}
