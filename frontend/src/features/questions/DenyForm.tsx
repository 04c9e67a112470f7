import { type FormEvent, type KeyboardEvent, useState } from "react";
import { Button, Input } from "@/shared/ui";

interface DenyFormProps {
  onDeny: (reason: string) => void;
  onCancel: () => void;
}

/** Takes the place of an approval's answers while the user writes why it is a no. */
export function DenyForm({ onDeny, onCancel }: DenyFormProps) {
  const [reason, setReason] = useState("");
  const submit = (event: FormEvent) => {
    event.preventDefault();
    onDeny(reason);
  };
  const cancelOnEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
    event.preventDefault();
    onCancel();
  };
  return (
    <form className="flex items-center gap-2" onSubmit={submit} onKeyDown={cancelOnEscape}>
      <Input
        autoFocus
        data-testid="deny-reason"
        aria-label="Reason"
        placeholder="Tell the model why, or what to do instead"
        className="h-7.5! min-w-0 flex-1"
        value={reason}
        onChange={(event) => setReason(event.target.value)}
      />
      <Button type="submit" variant="primary" data-testid="deny-send">
        Deny
      </Button>
      <Button variant="ghost" onClick={onCancel}>
        Cancel
      </Button>
    </form>
  );
}
