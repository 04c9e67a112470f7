import { useCallback } from "react";
import { api, type Server, type ServerConfinement } from "@/shared/api";
import { Callout, Spinner, useAction } from "@/shared/ui";
import { useData } from "@/shared/useData";
import { ConfinementFields } from "./ConfinementFields";

/** What an installed local server may touch. A change starts it again. */
export function ServerAccess({ server }: { server: Server }) {
  const { name, disabled } = server;
  const load = useCallback(() => api.ConfinementOf(name), [name]);
  const { data: plan, error } = useData(load, "servers");
  const saving = useAction();
  const problem = saving.error || error;

  function save(confinement: ServerConfinement) {
    if (saving.busy) return;
    void saving.run(async () => {
      await api.ConfineServer(name, confinement);
      if (!disabled) await api.Reconnect(name);
    });
  }

  return (
    <>
      {plan && (
        <ConfinementFields plan={plan} value={server.confinement ?? plan.confinement} onChange={save} />
      )}
      {!plan && !problem && <Spinner className="text-faint" />}
      {problem && <Callout tone="danger">{problem}</Callout>}
    </>
  );
}
