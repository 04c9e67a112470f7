import type { Tool } from "@/shared/api";
import { useSchemaForm } from "@/shared/schema/useSchemaForm";
import { useServerTitle } from "@/shared/serverTitles";
import { Button, Callout, useAction } from "@/shared/ui";
import { Dialog, DialogDescription, DialogTitle } from "@/shared/ui/Dialog";

interface ToolFormProps {
  tool: Tool;
  onRun: (argumentsJson: string) => Promise<void>;
  onClose: () => void;
}

/** A dialog that asks for a tool's arguments, as its schema describes them, and runs it. */
export default function ToolForm({ tool, onRun, onClose }: ToolFormProps) {
  const { busy, error, run } = useAction();
  const titleOf = useServerTitle();
  const draft = { key: `tool/${tool.catalogName}` };
  const { formProps, inputs, edited, discard } = useSchemaForm(tool.inputSchema, draft, (json) => {
    if (!busy) void run(() => onRun(json).then(finish));
  });

  function finish() {
    discard();
    onClose();
  }

  return (
    <Dialog
      onClose={onClose}
      className="max-w-md"
      onInteractOutside={(event) => edited && event.preventDefault()}
      onOpenAutoFocus={(event) => {
        event.preventDefault();
        formProps.ref.current?.querySelector<HTMLElement>("input, textarea, select, [type=submit]")?.focus();
      }}
    >
      <form {...formProps} data-testid="tool-form" className="flex min-w-0 flex-1 flex-col">
        <div className="flex min-h-0 flex-col gap-4 overflow-y-auto p-5">
          <div>
            <DialogTitle className="text-lg font-semibold wrap-anywhere">
              {tool.title || tool.name}
            </DialogTitle>
            <p title={tool.catalogName} className="text-xs text-faint wrap-anywhere">
              {titleOf(tool.server) || "Built in"}
            </p>
            <DialogDescription className="mt-2 max-h-32 overflow-y-auto whitespace-pre-wrap text-soft wrap-anywhere">
              {tool.description}
            </DialogDescription>
          </div>
          {inputs.length === 0 && <p className="text-faint">This tool asks for no input.</p>}
          {inputs}
        </div>
        <div className="flex flex-wrap justify-end gap-2 border-t border-line bg-panel px-5 py-3">
          {error && (
            <Callout tone="danger" className="basis-full">
              {error}
            </Callout>
          )}
          <Button onClick={finish}>Cancel</Button>
          <Button type="submit" variant="primary" data-testid="tool-run" busy={busy}>
            Run
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
