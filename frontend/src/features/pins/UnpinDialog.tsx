import { flushSync } from "react-dom";
import { api, type Pin } from "@/shared/api";
import { askToUnpin, forgetPin } from "@/shared/pins";
import ConfirmDialog from "@/shared/ui/ConfirmDialog";

async function unpin(id: number): Promise<void> {
  await api.UnpinApp(id);
  // The control that asked may go with the pin, so the dialog has nowhere to hand the focus back to.
  flushSync(() => forgetPin(id));
  document.querySelector<HTMLElement>("#composer, main[tabindex]")?.focus();
}

/** Asks before a pin is erased. */
export default function UnpinDialog({ pin }: { pin: Pin }) {
  return (
    <ConfirmDialog
      title={`Unpin “${pin.name}”?`}
      description="The pinned App’s result, state and approvals are erased. Your chats stay as they are."
      verb="Unpin"
      onConfirm={() => unpin(pin.id)}
      onClose={() => askToUnpin()}
    />
  );
}
