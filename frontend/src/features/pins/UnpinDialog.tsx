import { api, type Pin } from "@/shared/api";
import { askToUnpin } from "@/shared/pins";
import ConfirmDialog from "@/shared/ui/ConfirmDialog";

/** Asks before a pin is erased. */
export default function UnpinDialog({ pin }: { pin: Pin }) {
  return (
    <ConfirmDialog
      title={`Unpin “${pin.name}”?`}
      description="The pinned App’s result, state and approvals are erased. Your chats stay as they are."
      verb="Unpin"
      onConfirm={() => api.UnpinApp(pin.id)}
      onClose={() => askToUnpin()}
    />
  );
}
