import { type FormEvent, useState } from "react";
import { api, type Launch } from "@/shared/api";
import { Button, Callout, CodeArea, Field, Input, Segmented, useAction } from "@/shared/ui";
import { parsePairs, splitCommandLine } from "./launch";

const kinds = [
  { value: "stdio", label: "Command (stdio)" },
  { value: "http", label: "URL (HTTP)" },
] as const;

type Kind = (typeof kinds)[number]["value"];

function readLaunch(kind: Kind, text: (name: string) => string): Launch {
  if (kind === "http") {
    if (!text("url")) throw new Error("Enter the server’s URL.");
    return { url: text("url"), headers: parsePairs(text("headers"), ":") };
  }
  const [command, ...args] = splitCommandLine(text("command"));
  if (!command) throw new Error("Enter the command that starts the server.");
  return { command, args, env: parsePairs(text("env"), "=") };
}

/** Adds a server for all chats. */
export function AddServerForm({ onDone }: { onDone: () => void }) {
  const [kind, setKind] = useState<Kind>("stdio");
  const { busy, error, run } = useAction();

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    const text = (name: string) => String(data.get(name) ?? "").trim();
    void run(async () => {
      await api.AddServer(text("name"), readLaunch(kind, text));
      onDone();
      // Connecting now shows in the list whether the server works; a failure appears there too.
      await api.Reconnect(text("name"));
    });
  }

  // Both sets of fields stay mounted, so that switching loses nothing that was typed.
  return (
    <form
      aria-label="Add a server"
      className="flex flex-col gap-3 rounded-lg border border-line p-4"
      onSubmit={submit}
    >
      <div className="flex flex-wrap items-end gap-3">
        <div className="flex-1 basis-32">
          <Field label="Name">
            {(control) => (
              <Input {...control} name="name" data-testid="server-name" placeholder="notes" autoFocus />
            )}
          </Field>
        </div>
        <Segmented
          label="Kind of server"
          testId="server-kind"
          options={kinds}
          value={kind}
          onChange={setKind}
        />
      </div>
      <div hidden={kind !== "stdio"} className="flex flex-col gap-3">
        <Field
          label="Command"
          hint="Runs on this computer, with your rights. Put quotes round anything with spaces."
        >
          {(control) => (
            <Input
              {...control}
              name="command"
              data-testid="server-command"
              placeholder="npx -y some-mcp-server"
            />
          )}
        </Field>
        <Field label="Environment" optional hint="One to a line. Values are kept as secrets.">
          {(control) => (
            <CodeArea {...control} name="env" data-testid="server-env" rows={2} placeholder="NAME=value" />
          )}
        </Field>
      </div>
      <div hidden={kind !== "http"} className="flex flex-col gap-3">
        <Field label="URL" hint="The server’s Streamable HTTP endpoint.">
          {(control) => (
            <Input {...control} name="url" data-testid="server-url" placeholder="https://example.com/mcp" />
          )}
        </Field>
        <Field label="Headers" optional hint="One to a line. Values are kept as secrets.">
          {(control) => (
            <CodeArea
              {...control}
              name="headers"
              data-testid="server-headers"
              rows={2}
              placeholder="Authorization: Bearer …"
            />
          )}
        </Field>
      </div>
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="flex justify-end gap-2">
        <Button onClick={onDone}>Cancel</Button>
        <Button type="submit" variant="primary" data-testid="server-save" busy={busy}>
          Add server
        </Button>
      </div>
    </form>
  );
}
