import { type FormEvent, useState } from "react";
import { api, type ImportEntry, type ImportPreview, type ServerConfinement } from "@/shared/api";
import { useDraft } from "@/shared/chats";
import { count } from "@/shared/count";
import { errorText } from "@/shared/errors";
import { Badge, Button, Callout, Checkbox, Empty, Field, Input, useAction } from "@/shared/ui";
import { EntryAccess } from "./EntryAccess";
import { addressOf } from "./launch";

/** All that an entry would run or send, a line for each thing. */
function describe(entry: ImportEntry): string {
  const pairs = (values: Record<string, string> = {}, separator = "=") =>
    Object.entries(values).map((pair) => pair.join(separator));
  return [
    (entry.url || entry.command) && addressOf(entry),
    ...pairs(entry.headers, ": "),
    ...pairs(entry.env),
    entry.dir && `Starts in ${entry.dir}`,
    entry.clientId && `OAuth client ${entry.clientId}`,
    entry.offTools?.length && `Tools switched off: ${entry.offTools.join(", ")}`,
    entry.onlyTools?.length && `Only these tools are on: ${entry.onlyTools.join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** The values that were typed for a list's inputs. */
export const inputsDraft = { key: "add-box-inputs", secret: true };

interface ImportReviewProps {
  path: string;
  text: string;
  preview: ImportPreview;
  /** Whether the list is one that another client on this computer already runs. */
  isOwn: boolean;
  onBack: () => void;
  onDone: (imported: string[]) => void;
}

/** A list's entries, to choose from. After a partial import, those that failed stay to be tried again. */
export function ImportReview({ path, text, preview, isOwn, onBack, onDone }: ImportReviewProps) {
  const [skipped, setSkipped] = useState(() =>
    preview.entries.filter(({ alternative }) => alternative).map(({ name }) => name),
  );
  const [trusted, setTrusted] = useState(false);
  const [imported, setImported] = useState<string[]>([]);
  // What was typed for one server is never filled in for another that has an input of the same name.
  const source = preview.entries.map(describe).join("\n");
  const [kept, keep] = useDraft<{ source: string; values: [string, string][] }>(inputsDraft);
  const values = new Map(kept?.source === source ? kept.values : []);
  const [confinements, setConfinements] = useState(new Map<string, ServerConfinement>());
  const { busy, error, run } = useAction();
  const isInstalled = ({ name, installed }: ImportEntry) => installed || imported.includes(name);
  const chosen = preview.entries.filter(
    (entry) => !entry.problem && !entry.self && !isInstalled(entry) && !skipped.includes(entry.name),
  );
  const inputs = preview.inputs.filter(({ name }) =>
    chosen.some(({ needs, takes }) => (takes ?? needs)?.includes(name)),
  );
  const connects = !preview.isFileList;
  const runsCode = !isOwn && chosen.some(({ command }) => command);
  const confinementOf = ({ name, plan }: ImportEntry) => confinements.get(name) ?? plan?.confinement;
  const allConfined = chosen.every((entry) => !entry.command || confinementOf(entry)?.on);
  const ready = chosen.length > 0 && (trusted || !runsCode);

  function submit(event: FormEvent) {
    event.preventDefault();
    if (busy || !ready) return;
    const given = inputs
      .map((input) => [input.name, values.get(input.name) ?? input.default])
      .filter(([, value]) => value);
    void run(async () => {
      const result = await api.Import(
        path,
        text,
        chosen.map(({ name }) => name),
        { inputs: Object.fromEntries(given), confinements: Object.fromEntries(confinements) },
      );
      for (const { name, disabled } of chosen) {
        if (connects && !disabled && result.imported.includes(name)) await api.Reconnect(name);
      }
      if (result.failed.length === 0) return onDone([...imported, ...result.imported]);
      setImported([...imported, ...result.imported]);
      throw new Error(
        result.failed.map(({ name, problem }) => `“${name}” was not imported: ${problem}`).join("\n"),
      );
    });
  }

  return (
    <form className="flex min-h-0 flex-col" onSubmit={submit}>
      <div className="flex min-h-0 flex-col gap-4 overflow-y-auto px-5 pt-1 pb-5">
        {preview.entries.length === 0 && (
          <Empty title="This list has no servers">Go back and choose another.</Empty>
        )}
        <ul className="divide-y divide-line rounded-lg border border-line empty:hidden">
          {preview.entries.map((entry, index) => (
            <li key={index} data-testid="import-entry" className="flex flex-col gap-1 px-3 py-2">
              {/* biome-ignore lint/a11y/noLabelWithoutControl: Checkbox is an input. */}
              <label className="flex w-fit gap-2 font-medium wrap-anywhere">
                <Checkbox
                  checked={chosen.includes(entry)}
                  disabled={Boolean(entry.problem || entry.self) || isInstalled(entry)}
                  onChange={({ target }) => {
                    setTrusted(false);
                    setSkipped(
                      target.checked
                        ? skipped.filter((name) => name !== entry.name)
                        : [...skipped, entry.name],
                    );
                  }}
                />
                {entry.name}
                {isInstalled(entry) && <Badge>Installed</Badge>}
                {entry.self && <Badge>Dowser itself</Badge>}
                {entry.disabled && <Badge>Switched off</Badge>}
              </label>
              <div className="flex flex-col gap-1 pl-5.5 text-xs wrap-anywhere">
                <pre className="whitespace-pre-wrap font-mono text-soft empty:hidden">{describe(entry)}</pre>
                {entry.notes?.map((note) => (
                  <p key={note} className="text-faint">
                    {errorText(note)}
                  </p>
                ))}
                {entry.plan && chosen.includes(entry) && (
                  <EntryAccess
                    plan={entry.plan}
                    value={confinements.get(entry.name) ?? entry.plan.confinement}
                    hasForm={inputs.some(
                      ({ name, secret }) => !secret && (entry.takes ?? entry.needs)?.includes(name),
                    )}
                    onChange={(confinement) => {
                      if (!confinement.on) setTrusted(false);
                      setConfinements(new Map(confinements).set(entry.name, confinement));
                    }}
                  />
                )}
                {entry.missing && <p className="text-warning">{entry.missing}</p>}
                {entry.problem && <p className="text-danger">{errorText(entry.problem)}</p>}
              </div>
            </li>
          ))}
        </ul>
        {inputs.map((input) => (
          <Field
            key={input.name}
            label={input.label || input.name}
            optional={!input.required}
            hint={input.description}
          >
            {(control) => (
              <Input
                {...control}
                data-testid="import-input"
                type={input.secret ? "password" : "text"}
                placeholder={input.choices?.join(", ") || input.placeholder}
                value={values.get(input.name) ?? input.default ?? ""}
                onChange={({ target }) =>
                  keep({ source, values: [...new Map(values).set(input.name, target.value)] })
                }
              />
            )}
          </Field>
        ))}
      </div>
      <div className="flex flex-wrap justify-between gap-2 border-t border-line bg-panel px-5 py-3">
        {error && (
          <Callout tone="danger" className="max-h-24 basis-full overflow-y-auto">
            {error}
          </Callout>
        )}
        {runsCode && (
          // biome-ignore lint/a11y/noLabelWithoutControl: Checkbox is an input.
          <label className="flex basis-full gap-2">
            <Checkbox
              data-testid="import-trust"
              checked={trusted}
              onChange={({ target }) => setTrusted(target.checked)}
            />
            I trust this code to run on this computer,{" "}
            {allConfined ? "confined as above" : "with access to my files"}.
          </label>
        )}
        <Button onClick={onBack}>Back</Button>
        <Button type="submit" variant="primary" data-testid="import-run" busy={busy} disabled={!ready}>
          {connects ? `Add and ${runsCode ? "run" : "connect"}` : `Import ${count(chosen.length, "server")}`}
        </Button>
      </div>
    </form>
  );
}
