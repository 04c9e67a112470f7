import { Plus } from "lucide-react";
import { useState } from "react";
import { openAddBox } from "@/shared/addBox";
import { api } from "@/shared/api";
import { Button, Callout, Empty, Section, Spinner } from "@/shared/ui";
import { useData } from "@/shared/useData";
import { ServerForm, useServerDraft } from "./ServerForm";
import { ServerRow } from "./ServerRow";

/** Settings for MCP servers: the installed ones, and a form to add one. */
export function ServersPanel() {
  const { data: servers, error } = useData(api.Servers, "servers");
  const [opened, setOpened] = useState(false);
  const [typed] = useServerDraft();
  const adding = opened || typed !== undefined;
  return (
    <Section
      title="MCP servers"
      description="A server that you add here works in every chat."
      action={
        !adding && (
          <div className="flex gap-2">
            <Button variant="ghost" data-testid="add-server" onClick={() => setOpened(true)}>
              Fill in a form
            </Button>
            <Button data-testid="open-import" onClick={() => openAddBox()}>
              <Plus className="size-3.5" />
              Add server
            </Button>
          </div>
        )
      }
    >
      {adding && <ServerForm onDone={() => setOpened(false)} />}
      {error && <Callout tone="danger">{error}</Callout>}
      {!servers && !error && <Spinner className="text-faint" />}
      {servers?.length === 0 && !adding && (
        <Empty title="No servers yet">
          Paste an address or a command, import another client’s, or turn on discovery and let sites offer
          theirs.
        </Empty>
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
