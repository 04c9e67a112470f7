import { ChevronRight, Undo2 } from "lucide-react";
import { lazy, Suspense, useCallback, useRef, useState } from "react";
import { api, type Changes, type FileChange } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { count } from "@/shared/count";
import { LineCounts } from "@/shared/diff/LineCounts";
import { reveal } from "@/shared/reveal";
import { Badge, Button, Callout, cx, IconButton, Spinner, useAction } from "@/shared/ui";
import { useData } from "@/shared/useData";

const DiffView = lazy(() => import("@/shared/diff/DiffView"));

const listedAtFirst = 8;
const actions = { created: "New", deleted: "Deleted", changed: "" };

const canUndo = (file: FileChange) => !file.undone && !file.noUndo;

const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

function FileDiff({ itemId, path }: { itemId: number; path: string }) {
  const { data, error } = useData(useCallback(() => api.ChangedFile(itemId, path), [itemId, path]));
  const waiting = <Spinner className="m-2 text-faint" />;
  if (error) return <p className="px-3 py-2 text-xs text-danger wrap-anywhere">{error}</p>;
  return <Suspense fallback={waiting}>{data ? <DiffView diff={data} bare /> : waiting}</Suspense>;
}

interface FileRowProps {
  itemId: number;
  file: FileChange;
  /** Unset if the file has no button of its own. */
  onUndo?: () => void;
  disabled: boolean;
}

function FileRow({ itemId, file, onUndo, disabled }: FileRowProps) {
  const [open, setOpen] = useState(false);
  const path = reveal(file.path);
  return (
    <li data-testid="changed-file" data-path={file.path} className="border-t border-line">
      <div className="flex items-center pr-1.5">
        <button
          type="button"
          aria-expanded={file.noDiff ? undefined : open}
          disabled={Boolean(file.noDiff)}
          className="flex min-h-8 min-w-0 flex-1 items-center gap-2 py-1 pr-1.5 pl-3 text-left text-xs focus-visible:-outline-offset-2"
          onClick={() => setOpen(!open)}
        >
          <ChevronRight
            className={cx("size-3 text-faint", open && "rotate-90", file.noDiff && "invisible")}
          />
          <span className={cx("min-w-0 font-mono wrap-anywhere", file.undone && "text-faint")}>{path}</span>
          <span className="flex-1 text-faint">{actions[file.action]}</span>
          {file.undone && <Badge>Undone</Badge>}
          {file.noDiff ? (
            <span className="text-faint first-letter:uppercase">{file.noDiff}</span>
          ) : (
            <LineCounts added={file.added} removed={file.removed} />
          )}
        </button>
        {onUndo && (
          <IconButton
            label={`Undo the change to ${path}`}
            data-testid="undo-file"
            className={cx(!canUndo(file) && "invisible")}
            disabled={disabled}
            onClick={onUndo}
          >
            <Undo2 className="size-3.5" />
          </IconButton>
        )}
      </div>
      {file.noUndo && (
        <p className="pr-3 pb-1.5 pl-8 text-xs text-warning">Cannot be undone, as {file.noUndo}.</p>
      )}
      {open && (
        <div className="border-t border-line">
          <FileDiff itemId={itemId} path={file.path} />
        </div>
      )}
    </li>
  );
}

function Limits({ changes: { unlisted, unwatched, compared } }: { changes: Changes }) {
  return (
    <p className="border-t border-line px-3 py-1.5 text-xs text-faint">
      {unlisted ? `${count(unlisted, "more file")} changed too, past the limit of this list. ` : ""}
      {unwatched && `Files that commands or agents changed are missing, as ${unwatched}. `}
      {compared && "The list may include what other programs changed meanwhile. "}
      Undo covers only these files: not Git’s history, what a command did to ignored files or outside the
      folder, or what a server did.
    </p>
  );
}

/** The files that a turn changed, with their diffs and Undo. */
export default function ChangedFiles({ itemId, changes }: { itemId: number; changes: Changes }) {
  const files = changes.files ?? [];
  const running = useChats(({ snapshot }) => Boolean(snapshot?.chat.running));
  const { busy, error, run } = useAction();
  const [refused, setRefused] = useState<string[]>([]);
  const [listsAll, setListsAll] = useState(false);
  const card = useRef<HTMLElement>(null);
  const undo = (path: string) =>
    run(async () => {
      card.current?.focus({ preventScroll: true }); // The button is about to go.
      setRefused([]);
      setRefused(await api.Undo(itemId, path));
    });
  const listed = listsAll ? files : files.slice(0, listedAtFirst);
  const total = (side: "added" | "removed") => files.reduce((sum, file) => sum + file[side], 0);
  const several = files.length > 1;
  return (
    <section
      ref={card}
      tabIndex={-1}
      aria-label="Changed files"
      data-testid="changes"
      className="mt-2 mb-1 overflow-hidden rounded-lg border border-line"
    >
      <div className="flex h-10 items-center gap-2 bg-panel pr-1.5 pl-3">
        <h2 className="font-medium" title={reveal(changes.folder)}>
          {count(files.length + (changes.unlisted ?? 0), "file")} changed
        </h2>
        {several && <LineCounts added={total("added")} removed={total("removed")} />}
        {files.some(canUndo) && (
          <Button
            data-testid="undo-all"
            className="ml-auto"
            busy={busy}
            disabled={running && !busy}
            onClick={() => undo("")}
          >
            {!busy && <Undo2 className="size-3.5" />}
            {several ? "Undo all" : "Undo"}
          </Button>
        )}
      </div>
      <ul>
        {listed.map((file) => (
          <FileRow
            key={file.path}
            itemId={itemId}
            file={file}
            onUndo={several && files.some(canUndo) ? () => undo(file.path) : undefined}
            disabled={running || busy}
          />
        ))}
      </ul>
      {listed.length < files.length && (
        <Button variant="ghost" className="m-1 font-normal" onClick={() => setListsAll(true)}>
          Show all {count(files.length, "file")}
        </Button>
      )}
      {(error || refused.length > 0) && (
        <Callout ref={bringIntoView} tone="danger" className="m-1.5 max-h-40 overflow-y-auto">
          {error || refused.join("\n")}
        </Callout>
      )}
      <Limits changes={changes} />
    </section>
  );
}
