import type { Setup } from "@/shared/api";
import { useDefaultAgent, useSettings } from "@/shared/settings";
import { useChats } from "./store";

/** What the open chat runs on, or what the new one will. */
export function useSetup(): Setup {
  const stored = useChats(
    ({ snapshot, chats, activeId }) => (snapshot?.chat ?? chats?.find(({ id }) => id === activeId))?.setup,
  );
  const chosen = useChats((state) => state.newSetup);
  const defaultAgent = useDefaultAgent();
  const agent = chosen.agent ?? defaultAgent;
  return stored ?? { ...chosen, agent };
}

/** Whether a model or an external agent would answer in the open chat; undefined until that is known. */
export function useCanAnswer(): boolean | undefined {
  const modelReady = useSettings((view) => view?.modelReady);
  const { agent, builtIn } = useSetup();
  return Boolean(agent || builtIn) || modelReady;
}
