import { AppWindow, Pencil } from "lucide-react";
import { useState } from "react";
import { Attachments } from "@/shared/Attachments";
import type { Item } from "@/shared/api";
import { useDraft } from "@/shared/chats";
import { focusComposer } from "@/shared/focusComposer";
import { useServerTitle } from "@/shared/serverTitles";
import { Button, Callout, cx, IconButton } from "@/shared/ui";
import { CopyMessage, shownOnHover } from "./MessageActions";
import { type Edit, MessageEditor } from "./MessageEditor";
import { useShowVersion, useVersionRemark, VersionSwitcher } from "./VersionSwitcher";

function Versions({ item }: { item: Item }) {
  const { busy, error, show } = useShowVersion();
  const remark = useVersionRemark();
  return (
    <div className="mt-1 flex flex-col items-end gap-1">
      <VersionSwitcher message={item} busy={busy} onShow={show} />
      {remark.id === item.id && remark.text && (
        <p role="status" className="text-right text-xs text-faint">
          {remark.text}
        </p>
      )}
      {error && <Callout tone="danger">{error}</Callout>}
    </div>
  );
}

function Message({ item, canEdit }: { item: Item; canEdit: boolean }) {
  const titleOf = useServerTitle();
  const [isOpen, setOpen] = useState(false);
  const [unsent, setUnsent] = useDraft<Edit>({ chatId: item.chatId, key: `edit/${item.id}` });
  const keep = (edit: Edit) =>
    setUnsent(edit.text === item.text && edit.removed.length === 0 ? undefined : edit);
  // The card below says what was run, and with what.
  const isCall = !item.fromApp && /^\/tool\s/i.test(item.text);
  const leave = () => {
    setOpen(false);
    focusComposer();
  };
  if (isOpen) {
    return (
      <MessageEditor
        item={item}
        edit={unsent ?? { text: item.text, removed: [] }}
        onChange={keep}
        onLeave={leave}
        onDone={() => {
          setUnsent(undefined);
          leave();
        }}
      />
    );
  }
  return (
    <>
      <div className="mt-2 flex items-end justify-end gap-1">
        <div className={cx("mb-1 flex", shownOnHover)}>
          {item.text && <CopyMessage text={item.text} />}
          {canEdit && !item.fromApp && (
            <IconButton label="Edit the message" data-testid="edit-message" onClick={() => setOpen(true)}>
              <Pencil className="size-3.5" />
            </IconButton>
          )}
        </div>
        <div className="flex min-w-0 max-w-[85%] flex-col items-end gap-1">
          {item.fromApp && (
            <p
              data-testid="from-app"
              className="flex max-w-full items-center gap-1.5 px-1 text-xs text-faint"
            >
              <AppWindow className="size-3.5" />
              <span className="truncate">
                Sent by the App “{item.fromApp.title}” from {titleOf(item.fromApp.server)}
              </span>
            </p>
          )}
          {isCall && (
            <p data-testid="ran-tool" className="mb-1 px-1 text-xs leading-7 text-faint">
              You ran a tool
            </p>
          )}
          {item.text && !isCall && (
            <p
              dir="auto"
              className="whitespace-pre-wrap rounded-xl bg-fill px-3.5 py-2 text-md wrap-anywhere"
            >
              {item.text}
            </p>
          )}
          {item.attachments && (
            <Attachments attachments={item.attachments} itemId={item.id} className="items-end" />
          )}
        </div>
      </div>
      {unsent && (
        <Button
          variant="ghost"
          data-testid="resume-edit"
          className="mt-1 ml-auto flex! h-6! px-2! text-xs font-normal"
          onClick={() => setOpen(true)}
        >
          <Pencil className="size-3" />
          Continue your unsent edit
        </Button>
      )}
    </>
  );
}

/** A message from the user or from an App, which can be edited and sent again, and its versions. */
export function UserMessage({ item, canEdit }: { item: Item; canEdit: boolean }) {
  return (
    <>
      <Message key={item.id} item={item} canEdit={canEdit} />
      {item.versions && <Versions item={item} />}
    </>
  );
}
