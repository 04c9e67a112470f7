import { type FormEvent, useState } from "react";
import { api, type Server } from "@/shared/api";
import { useDraft } from "@/shared/chats";
import {
  Button,
  Callout,
  Checkbox,
  CodeArea,
  Disclosure,
  Field,
  Input,
  Segmented,
  Select,
  useAction,
} from "@/shared/ui";
import { AppDataWarning } from "./AppDataSection";
import { type LaunchTexts, launchTexts, readLaunch } from "./launch";

const kinds = [
  { value: "stdio", label: "Command (stdio)" },
  { value: "http", label: "URL (HTTP)" },
] as const;

const protocols = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

interface Typed extends Partial<LaunchTexts> {
  kind?: "stdio" | "http";
  ticked?: boolean;
}

/** The fields that have been changed in the form of a server, or of a new one. */
export function useServerDraft(server?: Server) {
  return useDraft<Typed>({ key: `server/${server?.name ?? ""}`, secret: true });
}

function addressHint(server?: Server): string {
  if (server?.searxng) return "The home page of your SearXNG.";
  return server?.api ? "Where the API’s calls go." : "The server’s Streamable HTTP or SSE endpoint.";
}

/** Adds a server for all chats, or edits `server`. */
export function ServerForm({ server, onDone }: { server?: Server; onDone: () => void }) {
  const [typed, setTyped] = useServerDraft(server);
  const { kind = server?.url ? "http" : "stdio", ticked = false, ...changed } = typed ?? {};
  const texts = { ...launchTexts(server), ...changed };
  const [more, setMore] = useState(Boolean(texts.dir || texts.roots || texts.clientId || texts.protocol));
  const confined = server ? server.confinement?.on : ticked;
  const { busy, error, run } = useAction();
  const secretsHint = `One to a line. ${server ? "A blank value keeps the saved one, also under a new name." : "Values are kept as secrets."}`;
  const bind = (key: keyof LaunchTexts) => ({
    "data-testid": `server-${key}`,
    value: texts[key],
    onChange: ({ target }: { target: { value: string } }) => setTyped({ ...typed, [key]: target.value }),
  });

  function finish() {
    setTyped(undefined);
    onDone();
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    const name = texts.name.trim();
    void run(async () => {
      const add = confined && kind === "stdio" ? api.AddConfinedServer : api.AddServer;
      await (server ? api.EditServer : add)(name, readLaunch(kind, texts));
      finish();
      // Connecting now shows in the list whether the server works; a failure appears there too.
      if (!server?.disabled) await api.Reconnect(name);
    });
  }

  return (
    <form
      aria-label={server ? `Edit ${server.title || server.name}` : "Add a server"}
      className="flex flex-col gap-3 rounded-lg border border-line p-4"
      onSubmit={submit}
    >
      <div className="flex flex-wrap items-end gap-3">
        {!server && (
          <div className="flex-1 basis-32">
            <Field label="Name">
              {(control) => <Input {...control} {...bind("name")} placeholder="notes" autoFocus />}
            </Field>
          </div>
        )}
        {!server?.api && (
          <Segmented
            label="Kind of server"
            testId="server-kind"
            options={kinds}
            value={kind}
            onChange={(chosen) => setTyped({ ...typed, kind: chosen })}
          />
        )}
      </div>
      {kind === "stdio" ? (
        <>
          <Field
            label="Command"
            hint={`Runs on this computer, ${confined ? "confined" : "with your rights"}. Put quotes round anything with spaces.`}
          >
            {(control) => <Input {...control} {...bind("command")} placeholder="npx -y some-mcp-server" />}
          </Field>
          <Field label="Environment" optional hint={secretsHint}>
            {(control) => <CodeArea {...control} {...bind("env")} rows={2} placeholder="NAME=value" />}
          </Field>
          {!server && (
            // biome-ignore lint/a11y/noLabelWithoutControl: Checkbox is an input.
            <label className="flex w-fit gap-2">
              <Checkbox
                data-testid="server-confined"
                checked={ticked}
                onChange={({ target }) => setTyped({ ...typed, ticked: target.checked })}
              />
              Confine it to a folder of its own and those that it names
            </label>
          )}
        </>
      ) : (
        <>
          <Field label="URL" hint={addressHint(server)}>
            {(control) => <Input {...control} {...bind("url")} placeholder="https://example.com/mcp" />}
          </Field>
          <Field label="Headers" optional hint={secretsHint}>
            {(control) => (
              <CodeArea {...control} {...bind("headers")} rows={2} placeholder="Authorization: Bearer …" />
            )}
          </Field>
        </>
      )}
      <Disclosure open={more} data-testid="server-more" onClick={() => setMore(!more)}>
        More options
      </Disclosure>
      {more && kind === "stdio" && (
        <Field label="Start in" optional hint="The folder that the command runs in.">
          {(control) => <Input {...control} {...bind("dir")} />}
        </Field>
      )}
      {more && kind === "http" && (
        <div className="grid grid-cols-2 gap-3">
          <Field label="OAuth client ID" optional hint="For a server that asks you to register a client.">
            {(control) => <Input {...control} {...bind("clientId")} />}
          </Field>
          <Field label="Client secret" optional hint={server?.clientId && "Blank keeps the saved one."}>
            {(control) => <Input {...control} {...bind("clientSecret")} type="password" />}
          </Field>
          <Field label="Callback port" optional hint="If the client’s redirect address names one.">
            {(control) => <Input {...control} {...bind("callbackPort")} inputMode="numeric" />}
          </Field>
        </div>
      )}
      {more && (
        <Field label="Roots" optional hint="Folders that the server is told it may work in, one to a line.">
          {(control) => <CodeArea {...control} {...bind("roots")} rows={2} />}
        </Field>
      )}
      {more && (
        <Field label="Protocol version" hint="Pin an older one for a server that fails with the newest.">
          {(control) => (
            <Select {...control} {...bind("protocol")}>
              <option value="">Automatic</option>
              {protocols.map((version) => (
                <option key={version}>{version}</option>
              ))}
            </Select>
          )}
        </Field>
      )}
      {server && <AppDataWarning server={server.name} />}
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="flex justify-end gap-2">
        <Button onClick={finish}>Cancel</Button>
        <Button type="submit" variant="primary" data-testid="server-save" busy={busy}>
          {server ? "Save" : "Add server"}
        </Button>
      </div>
    </form>
  );
}
