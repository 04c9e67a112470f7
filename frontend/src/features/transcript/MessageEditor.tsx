import { type FormEvent, use, useEffect, useRef } from "react";
import { Attachments } from "@/shared/Attachments";
import { api, type Item } from "@/shared/api";
import { RowContext } from "@/shared/row";
import { Button, Callout, GrowingTextarea } from "@/shared/ui";
import { useRewind } from "./useRewind";

/** What the user has made of a message so far. */
export interface Edit {
  text: string;
  /** Indexes into the message's attachments. */
  removed: number[];
}

interface MessageEditorProps {
  item: Item;
  edit: Edit;
  onChange: (edit: Edit) => void;
  /** Closes the editor, and keeps the edit for later. */
  onLeave: () => void;
  /** Closes the editor, once the edit is sent or discarded. */
  onDone: () => void;
}

/** Changes a message, and sends it as a new version. */
export function MessageEditor({ item, edit, onChange, onLeave, onDone }: MessageEditorProps) {
  const { busy, error, dialog, start } = useRewind(
    "Send anyway",
    (agreed) => api.Resend(item.id, edit.text, edit.removed, agreed),
    onDone,
  );
  const area = useRef<HTMLTextAreaElement>(null);
  const { hold } = use(RowContext);
  // Scrolling away must not close the editor.
  useEffect(hold, [hold]);
  useEffect(() => {
    area.current?.focus();
    area.current?.setSelectionRange(area.current.value.length, area.current.value.length);
    // The list moves once it has measured the taller row, which takes a frame.
    const reveal = () => area.current?.form?.scrollIntoView({ block: "nearest" });
    requestAnimationFrame(() => requestAnimationFrame(reveal));
  }, []);

  function submit(event: FormEvent) {
    event.preventDefault();
    if (!busy) void start();
  }

  function remove(index: number) {
    onChange({ ...edit, removed: [...edit.removed, index] });
    area.current?.focus();
  }

  return (
    <>
      <form
        className="mt-2 flex flex-col gap-2"
        onSubmit={submit}
        onKeyDown={(event) => {
          if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
          event.preventDefault();
          onLeave();
        }}
      >
        <div className="rounded-xl border border-edge bg-surface has-[textarea:focus]:border-accent">
          {item.attachments && item.attachments.length > edit.removed.length && (
            <Attachments
              attachments={item.attachments}
              itemId={item.id}
              hidden={edit.removed}
              className="px-3 pt-3"
              onRemove={remove}
            />
          )}
          <GrowingTextarea
            ref={area}
            dir="auto"
            aria-label="Edit the message"
            data-testid="message-editor"
            className="block max-h-[30vh] w-full px-3.5 pt-3 pb-1 text-md outline-none"
            value={edit.text}
            onChange={(event) => onChange({ ...edit, text: event.target.value })}
          />
          <div className="flex items-center gap-1.5 p-1.5 pl-3.5">
            <p className="mr-auto text-xs text-faint">The earlier version is kept.</p>
            <Button variant="ghost" data-testid="cancel-edit" onClick={onDone}>
              Cancel
            </Button>
            <Button variant="primary" type="submit" busy={busy}>
              Send
            </Button>
          </div>
        </div>
        {error && <Callout tone="danger">{error}</Callout>}
      </form>
      {dialog}
    </>
  );
}
