import type { FormEvent } from "react";
import { api } from "@/shared/api";
import { useDraft } from "@/shared/chats";
import { splitCommandLine } from "@/shared/commandLine";
import { Button, Callout, Field, Input, useAction } from "@/shared/ui";

/** What has been typed into the form. */
export function useAgentDraft() {
  return useDraft<{ name: string; line: string }>({ key: "add-agent", secret: true });
}

/** Adds a command of the user's as an agent. */
export function AgentForm({ onDone }: { onDone: () => void }) {
  const [{ name, line } = { name: "", line: "" }, setTyped] = useAgentDraft();
  const { busy, error, run } = useAction();

  function finish() {
    setTyped(undefined);
    onDone();
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    void run(async () => {
      const [command = "", ...args] = splitCommandLine(line);
      await api.AddAgent(name, command, args);
      finish();
    });
  }

  return (
    <form
      aria-label="Add an agent"
      className="flex flex-col gap-3 rounded-lg border border-line p-4"
      onSubmit={submit}
    >
      <Field label="Name">
        {(control) => (
          <Input
            {...control}
            data-testid="new-agent-name"
            value={name}
            onChange={(event) => setTyped({ name: event.target.value, line })}
            placeholder="My agent"
            autoFocus
          />
        )}
      </Field>
      <Field
        label="Command"
        hint="Must speak ACP on its standard streams. It is saved as plain text, so keep keys in your environment."
      >
        {(control) => (
          <Input
            {...control}
            data-testid="new-agent-command"
            value={line}
            onChange={(event) => setTyped({ name, line: event.target.value })}
            placeholder="my-agent --acp"
          />
        )}
      </Field>
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="flex justify-end gap-2">
        <Button onClick={finish}>Cancel</Button>
        <Button type="submit" variant="primary" data-testid="new-agent-save" busy={busy}>
          Add agent
        </Button>
      </div>
    </form>
  );
}
