import { type FormEvent, useState } from "react";
import { api, type ImportPreview } from "@/shared/api";
import { count } from "@/shared/count";
import { errorText } from "@/shared/errors";
import { Button, Callout, CodeArea, Field, Spinner, useAction } from "@/shared/ui";
import { Dialog, DialogDescription, DialogTitle } from "@/shared/ui/Dialog";
import { useData } from "@/shared/useData";
import { ImportReview } from "./ImportReview";

/** Imports another client's servers: first where from, then which. */
export function ImportDialog({ onClose }: { onClose: () => void }) {
  const { data: sources, error: findError } = useData(api.FindImports);
  const [pasted, setPasted] = useState("");
  const [list, setList] = useState<{ path: string; text: string; preview: ImportPreview }>();
  const { error, run } = useAction();
  const problem = error || findError;
  const read = async (path: string, text = "") =>
    setList({ path, text, preview: await api.PreviewImport(path, text) });

  async function chooseFile() {
    const path = await api.ChooseImportFile();
    if (path) await read(path);
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    void run(() => read("", pasted));
  }

  return (
    <Dialog
      data-testid="import"
      className="max-w-xl flex-col"
      onClose={onClose}
      onInteractOutside={(event) => event.preventDefault()}
    >
      <div className="px-5 pt-5 pb-3">
        <DialogTitle className="text-lg font-semibold wrap-anywhere">
          {list ? `Import from ${list.preview.client}` : "Import servers"}
        </DialogTitle>
        <DialogDescription className="text-soft">
          Importing starts nothing and leaves the source as it is.
        </DialogDescription>
      </div>
      {list ? (
        <ImportReview {...list} onBack={() => setList(undefined)} onDone={onClose} />
      ) : (
        <form className="flex min-h-0 flex-col" onSubmit={submit}>
          <div className="flex min-h-0 flex-col gap-4 overflow-y-auto px-5 pt-1 pb-5">
            {!sources && !findError && <Spinner className="text-faint" />}
            {sources?.length === 0 && (
              <p className="text-faint">
                No list of Claude Desktop, Claude Code, Cursor, VS Code or Goose was found on this computer.
              </p>
            )}
            <ul className="divide-y divide-line rounded-lg border border-line empty:hidden">
              {sources?.map((source) => (
                <li
                  key={source.path}
                  data-testid="import-source"
                  className="flex items-center gap-3 px-3 py-2"
                >
                  <div className="min-w-0 flex-1">
                    <p className="font-medium">{source.client}</p>
                    <p title={source.path} className="truncate font-mono text-xs text-faint">
                      {source.path}
                    </p>
                    {source.problem && (
                      <p className="text-xs text-danger wrap-anywhere">{errorText(source.problem)}</p>
                    )}
                  </div>
                  {!source.problem && (
                    <Button onClick={() => run(() => read(source.path))}>
                      Preview {count(source.servers, "server")}
                    </Button>
                  )}
                </li>
              ))}
            </ul>
            <Field label="Paste a list" hint="JSON or YAML, as in a client’s settings or a server’s README.">
              {(control) => (
                <CodeArea
                  {...control}
                  data-testid="import-text"
                  rows={5}
                  placeholder={'{"mcpServers": {…}}'}
                  value={pasted}
                  onChange={({ target }) => setPasted(target.value)}
                />
              )}
            </Field>
          </div>
          <div className="flex flex-wrap gap-2 border-t border-line bg-panel px-5 py-3">
            {problem && (
              <Callout tone="danger" className="basis-full">
                {problem}
              </Callout>
            )}
            <Button className="mr-auto" onClick={() => run(chooseFile)}>
              Choose a file…
            </Button>
            <Button onClick={onClose}>Cancel</Button>
            <Button type="submit" variant="primary" data-testid="import-preview" disabled={!pasted.trim()}>
              Preview
            </Button>
          </div>
        </form>
      )}
    </Dialog>
  );
}
