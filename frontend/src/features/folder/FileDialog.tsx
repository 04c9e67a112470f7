import { X } from "lucide-react";
import { useCallback, useState } from "react";
import { api, type FileView } from "@/shared/api";
import { type NamedFile, viewFile } from "@/shared/fileViewer";
import { reveal } from "@/shared/reveal";
import { Button, Callout, IconButton, Spinner, useAction } from "@/shared/ui";
import { Dialog, DialogTitle } from "@/shared/ui/Dialog";
import { useData } from "@/shared/useData";
import { FileText } from "./FileText";

const close = () => viewFile(undefined);

function Content({ view }: { view: FileView }) {
  if (view.text) return <FileText view={view} />;
  return (
    <div className="flex min-h-0 flex-1 items-center justify-center p-4 text-soft">
      {view.image ? <img src={view.image} alt={view.name} className="max-h-full max-w-full" /> : view.note}
    </div>
  );
}

/** A file of the chat's folder, to read. Nothing here runs it or hands it to another program. */
export default function FileDialog({ folder, written }: NamedFile) {
  const { data: view, error } = useData(useCallback(() => api.ViewPath(folder, written), [folder, written]));
  const action = useAction();
  const [copied, setCopied] = useState(false);
  const problem = error || action.error;
  return (
    <Dialog
      data-testid="file-viewer"
      aria-describedby={undefined}
      className="h-160 max-w-4xl flex-col"
      onClose={close}
    >
      <div className="flex h-11 shrink-0 items-center gap-1 border-b border-line pr-2 pl-4">
        <DialogTitle title={view?.path} className="min-w-0 flex-1 truncate font-semibold">
          {reveal(view?.name ?? written)}
          {view?.line ? <span className="font-normal text-faint">:{view.line}</span> : null}
        </DialogTitle>
        {view && (
          <>
            <Button
              variant="ghost"
              onClick={() => action.run(() => api.Copy(view.path).then(() => setCopied(true)))}
              onBlur={() => setCopied(false)}
            >
              {copied ? "Copied" : "Copy path"}
            </Button>
            <Button
              variant="ghost"
              onClick={({ detail }) => detail < 2 && action.run(() => api.RevealPath(folder, written))}
            >
              Show in folder
            </Button>
          </>
        )}
        <IconButton label="Close" data-testid="close-file" onClick={close}>
          <X />
        </IconButton>
      </div>
      {problem && (
        <Callout tone="danger" className="m-3">
          {problem}
        </Callout>
      )}
      {view && <Content view={view} />}
      {!view && !error && <Spinner className="appear-late m-auto text-faint" />}
    </Dialog>
  );
}
