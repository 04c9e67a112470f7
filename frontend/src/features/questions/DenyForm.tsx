import type { FormEvent, KeyboardEvent } from "react";
import { Button, Input } from "@/shared/ui";

interface DenyFormProps {
  reason: string;
  onChange: (reason: string) => void;
  onDeny: (reason: string) => void;
  /** Closes the form and keeps the reason, which onCancel drops. */
  onEscape: () => void;
  onCancel: () => void;
}

/** Takes the place of an approval's answers while the user writes why it is a no. */
export function DenyForm({ reason, onChange, onDeny, onEscape, onCancel }: DenyFormProps) {
  const submit = (event: FormEvent) => {
    event.preventDefault();
    onDeny(reason);
  };
  const closeOnEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
    event.preventDefault();
    onEscape();
  };
  return (
    <form className="flex items-center gap-2" onSubmit={submit} onKeyDown={closeOnEscape}>
      <Input
        autoFocus
        data-testid="deny-reason"
        aria-label="Reason"
        placeholder="Tell the model why, or what to do instead"
        className="h-7.5! min-w-0 flex-1"
        value={reason}
        onChange={(event) => onChange(event.target.value)}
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
