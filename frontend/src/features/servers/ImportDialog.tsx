import { type SyntheticEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { api, type ImportPreview } from "@/shared/api";
import { keepDraft, useDraft } from "@/shared/chats";
import { count } from "@/shared/count";
import { digest } from "@/shared/digest";
import { errorText } from "@/shared/errors";
import { base64Of, type FileOrPath } from "@/shared/files";
import { Button, Callout, CodeArea, Field, Spinner, useAction } from "@/shared/ui";
import { Dialog, DialogDescription, DialogTitle } from "@/shared/ui/Dialog";
import { useData } from "@/shared/useData";
import { useFileDrop } from "@/shared/useFileDrop";
import { AddedServers } from "./AddedServers";
import { ImportReview, inputsDraft } from "./ImportReview";

// Go enforces its own limits. This one keeps a huge file from being copied through the page.
const maxDropMiB = 64;

/** The one box that adds anything: first what, then its preview, then whether it works. */
export default function ImportDialog({ initialText, onClose }: { initialText: string; onClose: () => void }) {
  const { data: sources, error: findError } = useData(api.FindImports);
  // A box that a link opens leaves alone what was typed into the blank one.
  const [kept = "", keep] = useDraft<string>({ key: `add-box/${digest(initialText)}`, secret: true });
  const [edited, setEdited] = useState(false);
  const pasted = edited ? kept : kept || initialText;
  const [list, setList] = useState<{ path: string; text: string; preview: ImportPreview }>();
  const [added, setAdded] = useState<string[]>();
  const { busy, error, run } = useAction();
  const problem = error || findError;
  const reading = useRef<{ path: string; text: string }>(undefined);

  function stop() {
    if (reading.current) void api.CancelPreviewImport(reading.current.path, reading.current.text);
    reading.current = undefined;
  }

  async function read(path: string, text = "") {
    // Cancelling the same input could overtake the new call, and end that too.
    if (reading.current?.path !== path || reading.current.text !== text) stop();
    const request = { path, text };
    reading.current = request;
    try {
      const preview = await api.PreviewImport(path, text);
      if (request === reading.current) setList({ path, text, preview });
    } catch (cause) {
      if (request === reading.current) throw cause;
    } finally {
      if (request === reading.current) reading.current = undefined;
    }
  }

  async function readDropped([file, ...others]: FileOrPath[]) {
    if (!file || others.length > 0) throw new Error("Drop one file at a time.");
    if (typeof file === "string") return read(file);
    if (file.size > maxDropMiB * 2 ** 20)
      throw new Error("That file is too large to drop. Use “Choose a file”.");
    if (/\.(mcpb|dxt)$/i.test(file.name)) return read(await api.KeepBundle(await base64Of(file)));
    return read("", await file.text());
  }

  const dragging = useFileDrop((files) => list || run(() => readDropped(files)));
  const readInitialText = useEffectEvent(() => initialText && run(() => read("", initialText)));
  const stopOnClose = useEffectEvent(stop);
  useEffect(() => {
    void readInitialText();
    return () => stopOnClose();
  }, []);

  async function chooseFile() {
    const path = await api.ChooseImportFile();
    if (path) await read(path);
  }

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (pasted.trim() && !busy) void run(() => read("", pasted));
  }

  /** Forgets what was typed, then shows the servers that were added, or closes. */
  function finish(names?: string[]) {
    keep(undefined);
    keepDraft(inputsDraft, undefined);
    if (names) setAdded(names);
    else onClose();
  }

  let description = "You see what would run or be contacted before anything is added.";
  if (added) description = "Dowser connects now, to see whether it works.";
  else if (list?.preview.isFileList) description = "Importing starts nothing and leaves the source as it is.";
  else if (list) description = "This is what will run or be contacted, in all chats.";

  return (
    <Dialog
      data-testid="import"
      className="max-w-xl flex-col"
      onClose={onClose}
      onInteractOutside={(event) => event.preventDefault()}
    >
      <div className="px-5 pt-5 pb-3">
        <DialogTitle className="text-lg font-semibold wrap-anywhere">
          {list ? `${added ? "Added" : "Add"} from ${list.preview.client}` : "Add a server"}
        </DialogTitle>
        <DialogDescription className="text-soft">{description}</DialogDescription>
      </div>
      {added && <AddedServers names={added} onDone={onClose} />}
      {list && !added && (
        <ImportReview
          {...list}
          isOwn={Boolean(list.preview.isFileList && sources?.some(({ path }) => path === list.path))}
          onBack={() => setList(undefined)}
          onDone={(names) => finish(list.preview.isFileList ? undefined : names)}
        />
      )}
      {!list && (
        <form className="flex min-h-0 flex-col" onSubmit={submit}>
          <div className="flex min-h-0 flex-col gap-4 overflow-y-auto px-5 pt-1 pb-5">
            <Field
              label="Paste or drop anything"
              hint="An address, a site, JSON, a command, a “claude mcp add” line, an install link, a .mcpb bundle, a registry name, or the address or file of an OpenAPI description."
            >
              {(control) => (
                <CodeArea
                  {...control}
                  data-testid="import-text"
                  rows={4}
                  autoFocus
                  placeholder={dragging ? "Drop the file" : "https://example.com/mcp"}
                  value={pasted}
                  onChange={({ target }) => {
                    setEdited(true);
                    keep(target.value || undefined);
                  }}
                  onKeyDown={(event) => {
                    if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing)
                      submit(event);
                  }}
                />
              )}
            </Field>
            {!sources && !findError && <Spinner className="text-faint" />}
            {sources?.length === 0 && (
              <p className="text-faint">
                No list of Claude, Codex, Cursor, VS Code or another client was found on this computer.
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
            <Button onClick={busy ? stop : () => finish()}>{busy ? "Stop" : "Cancel"}</Button>
            <Button
              type="submit"
              variant="primary"
              data-testid="import-preview"
              busy={busy}
              disabled={!pasted.trim()}
            >
              Preview
            </Button>
          </div>
        </form>
      )}
    </Dialog>
  );
}
