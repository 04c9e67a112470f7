import { type FormEvent, type KeyboardEvent, useState } from "react";
import { useDraft } from "@/shared/chats";
import { Button, Callout, useAction } from "@/shared/ui";

interface InstructionsFormProps {
  /** Where the typed text is kept until it is saved. */
  draftKey: { chatId?: string; key: string };
  label: string;
  placeholder: string;
  saved: string;
  rows: number;
  /** Why the text cannot be changed, if it cannot. */
  fixedBy?: string;
  testId: string;
  onSave: (text: string) => Promise<void>;
}

/** A text of several lines, with Save. Command or Control with Enter saves too. */
export function InstructionsForm(props: InstructionsFormProps) {
  const { draftKey, label, placeholder, saved, rows, fixedBy, testId, onSave } = props;
  const [draft, setDraft] = useDraft<string>(draftKey);
  const [justSaved, setJustSaved] = useState(false);
  const { busy, error, run, clearError } = useAction();
  const text = fixedBy ? saved : (draft ?? saved);
  const edited = text !== saved;

  function save(event: FormEvent) {
    event.preventDefault();
    if (busy || !edited) return;
    void run(async () => {
      await onSave(text);
      setDraft(undefined);
      setJustSaved(true);
    });
  }

  function saveByKey(event: KeyboardEvent) {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) save(event);
  }

  function discard() {
    setDraft(undefined);
    clearError();
  }

  return (
    <form className="flex flex-col gap-2" onSubmit={save}>
      <textarea
        aria-label={label}
        data-testid={testId}
        rows={rows}
        placeholder={placeholder}
        readOnly={busy || Boolean(fixedBy)}
        className="block w-full resize-y rounded-md border border-edge bg-surface px-2.5 py-1.5 text-sm text-ink focus-visible:-outline-offset-1"
        value={text}
        onChange={(event) => setDraft(event.target.value)}
        onKeyDown={saveByKey}
      />
      {error && <Callout tone="danger">{error}</Callout>}
      {fixedBy ? (
        <p className="text-xs text-faint">{fixedBy}</p>
      ) : (
        <div className="flex items-center gap-2">
          <p role="status" data-testid={`${testId}-status`} className="min-w-0 flex-1 text-xs text-faint">
            {edited ? "Not saved yet." : justSaved && "Saved. This holds from your next message."}
          </p>
          {edited && <Button onClick={discard}>Discard</Button>}
          <Button
            type="submit"
            variant={edited ? "primary" : "secondary"}
            data-testid={`${testId}-save`}
            busy={busy}
          >
            Save
          </Button>
        </div>
      )}
    </form>
  );
}
