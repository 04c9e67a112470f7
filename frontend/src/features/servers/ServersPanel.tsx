import { Plus } from "lucide-react";
import { useState } from "react";
import { api } from "@/shared/api";
import { Button, Callout, Section, Spinner } from "@/shared/ui";
import { AddServerForm } from "./AddServerForm";
import { ServerRow } from "./ServerRow";
import { useServerData } from "./useServerData";

/** Settings for MCP servers: the installed ones, and a form to add one. */
export function ServersPanel() {
  const { data: servers, error } = useServerData(api.Servers);
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="MCP servers"
      description="A server that you add here works in every chat."
      action={
        !adding && (
          <Button data-testid="add-server" onClick={() => setAdding(true)}>
            <Plus className="size-3.5" />
            Add server
          </Button>
        )
      }
    >
      {adding && <AddServerForm onDone={() => setAdding(false)} />}
      {error && <Callout tone="danger">{error}</Callout>}
      {!servers && !error && <Spinner className="text-faint" />}
      {servers?.length === 0 && !adding && (
        <div className="rounded-lg border border-dashed border-edge px-6 py-10 text-center">
          <p className="font-medium">No servers yet</p>
          <p className="text-soft">Add one by hand, or turn on discovery and let sites offer theirs.</p>
        </div>
      )}
      {servers && servers.length > 0 && (
        <ul className="divide-y divide-line rounded-lg border border-line">
          {servers.map((status) => (
            <ServerRow key={status.server.name} status={status} />
          ))}
        </ul>
      )}
    </Section>
  );
}
