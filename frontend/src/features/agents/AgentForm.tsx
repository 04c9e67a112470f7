import { type FormEvent, useState } from "react";
import { api } from "@/shared/api";
import { splitCommandLine } from "@/shared/commandLine";
import { Button, Callout, Field, Input, useAction } from "@/shared/ui";

/** Adds a command of the user's as an agent. */
export function AgentForm({ onDone }: { onDone: () => void }) {
  const [name, setName] = useState("");
  const [line, setLine] = useState("");
  const { busy, error, run } = useAction();

  function submit(event: FormEvent) {
    event.preventDefault();
    void run(async () => {
      const [command = "", ...args] = splitCommandLine(line);
      await api.AddAgent(name, command, args);
      onDone();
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
            onChange={(event) => setName(event.target.value)}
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
            onChange={(event) => setLine(event.target.value)}
            placeholder="my-agent --acp"
          />
        )}
      </Field>
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="flex justify-end gap-2">
        <Button onClick={onDone}>Cancel</Button>
        <Button type="submit" variant="primary" data-testid="new-agent-save" busy={busy}>
          Add agent
        </Button>
      </div>
    </form>
  );
}
