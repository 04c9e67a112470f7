import { Button } from "./Button";
import { Callout } from "./Callout";
import { Dialog, DialogDescription, DialogTitle } from "./Dialog";
import { useAction } from "./useAction";

interface ConfirmDialogProps {
  title: string;
  description: string;
  verb: string;
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
}

/** Asks before something is destroyed. */
export default function ConfirmDialog({ title, description, verb, onConfirm, onClose }: ConfirmDialogProps) {
  const { busy, error, run } = useAction();
  return (
    <Dialog role="alertdialog" onClose={onClose} className="max-w-sm flex-col gap-2 p-5">
      <DialogTitle className="text-md font-semibold wrap-anywhere">{title}</DialogTitle>
      <DialogDescription className="text-soft wrap-anywhere">{description}</DialogDescription>
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="mt-3 flex justify-end gap-2">
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="danger"
          busy={busy}
          data-testid="confirm"
          onClick={() => run(() => onConfirm().then(onClose))}
        >
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}
