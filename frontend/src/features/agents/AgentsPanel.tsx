import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type ExternalAgent, type SettingsView } from "@/shared/api";
import { joinCommandLine } from "@/shared/commandLine";
import { overriddenNote, saveSetting, useDefaultAgent } from "@/shared/settings";
import { Badge, Button, Callout, Field, IconButton, Section, Select, Spinner, useAction } from "@/shared/ui";
import ConfirmDialog from "@/shared/ui/ConfirmDialog";
import { useData } from "@/shared/useData";
import { AgentForm, useAgentDraft } from "./AgentForm";
import { OtherClients } from "./OtherClients";

function AgentRow({ agent }: { agent: ExternalAgent }) {
  const { id, name, command, args, preset, available, install } = agent;
  const [removing, setRemoving] = useState(false);
  return (
    <li
      data-testid="agent-row"
      data-agent={id}
      data-available={available}
      className="flex items-center gap-2 px-3 py-2"
    >
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{name}</p>
        <p className="text-xs text-soft wrap-anywhere">
          {!available && install && "Install with "}
          <code className="font-mono">{(!available && install) || joinCommandLine([command, ...args])}</code>
        </p>
      </div>
      {available && <Badge tone="accent">Available</Badge>}
      {!available &&
        (preset ? <Badge>Not installed</Badge> : <Badge tone="warning">Command not found</Badge>)}
      {!preset && (
        <IconButton label={`Remove ${name}`} data-testid="remove-agent" onClick={() => setRemoving(true)}>
          <Trash2 className="size-3.5" />
        </IconButton>
      )}
      {removing && (
        <ConfirmDialog
          title={`Remove ${name}?`}
          description="Its chats stay, and you can give them another agent."
          verb="Remove"
          onConfirm={() => api.RemoveAgent(id)}
          onClose={() => setRemoving(false)}
        />
      )}
    </li>
  );
}

function DefaultAgent({ agents, overridden }: { agents: ExternalAgent[]; overridden: boolean }) {
  const chosen = useDefaultAgent();
  const { error, run } = useAction();
  return (
    <Field label="New chats run on" error={error} hint={overridden && overriddenNote("agent")}>
      {(control) => (
        <Select
          {...control}
          data-testid="setting-agent"
          value={chosen}
          disabled={overridden}
          onChange={({ target }) => run(() => saveSetting("agent", target.value))}
        >
          <option value="">Dowser (built in)</option>
          {agents
            .filter(({ id, available }) => available || id === chosen)
            .map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
        </Select>
      )}
    </Field>
  );
}

/** Settings for external agents, and for using Dowser from other programs. */
export function AgentsPanel({ view }: { view: SettingsView }) {
  const { data: agents, error } = useData(api.Agents, "settings");
  const [opened, setOpened] = useState(false);
  const [typed] = useAgentDraft();
  const adding = opened || typed !== undefined;
  return (
    <>
      <Section
        title="Agents"
        description="Any ACP agent gets your servers, discovery and Apps. It runs on this computer, with your rights and its own model."
        action={
          !adding && (
            <Button data-testid="add-agent" onClick={() => setOpened(true)}>
              <Plus className="size-3.5" />
              Add agent
            </Button>
          )
        }
      >
        {adding && <AgentForm onDone={() => setOpened(false)} />}
        {error && <Callout tone="danger">{error}</Callout>}
        {!agents && !error && <Spinner className="text-faint" />}
        {agents && (
          <>
            <ul className="divide-y divide-line rounded-lg border border-line">
              {agents.map((agent) => (
                <AgentRow key={agent.id} agent={agent} />
              ))}
            </ul>
            <DefaultAgent agents={agents} overridden={view.overridden.includes("agent")} />
          </>
        )}
      </Section>
      <OtherClients />
    </>
  );
}
