import { ArrowUp, Square } from "lucide-react";
import { type FormEvent, type ReactNode, type RefObject, useEffect, useState } from "react";
import { Attachments } from "@/shared/Attachments";
import { useAddBox } from "@/shared/addBox";
import { api } from "@/shared/api";
import { changeAttachments, restoreAttachments, sendDraft, useCanAnswer, useChats } from "@/shared/chats";
import type { FileOrPath } from "@/shared/files";
import { Button, Callout, GrowingTextarea, IconButton, Spinner, useAction } from "@/shared/ui";
import { useFileDrop } from "@/shared/useFileDrop";
import { FileButton } from "./FileButton";
import { attachFiles, pastedFiles, useReading } from "./files";
import { unknownCommand } from "./unknownCommand";
import { useHints } from "./useHints";

interface ComposerProps {
  inputRef: RefObject<HTMLTextAreaElement | null>;
  /** Controls for the bar under the text. */
  children: ReactNode;
}

/** Where the user types. It stays mounted from chat to chat, and so keeps the focus. */
export function Composer({ inputRef, children }: ComposerProps) {
  const chatId = useChats((state) => state.activeId);
  const text = useChats((state) => state.drafts[state.activeId] ?? "");
  const attachments = useChats((state) => state.attachments[state.activeId]) ?? [];
  const reading = useReading((all) => all[chatId]?.[0]);
  const running = useChats((state) => state.snapshot?.chat.running ?? false);
  const canAnswer = useCanAnswer();
  const { busy, error, run, clearError } = useAction();
  const [errorChatId, setErrorChatId] = useState(chatId);
  const hints = useHints(chatId, text, inputRef);
  const unknown = useChats((state) => unknownCommand(text, state.slashCommands));
  // The text that was held back for its unknown command.
  const [held, setHeld] = useState("");
  const sendable = text.trim() !== "" || attachments.length > 0;
  useEffect(() => void restoreAttachments(chatId), [chatId]);

  function act(action: () => Promise<void>) {
    setErrorChatId(chatId);
    inputRef.current?.focus();
    void run(action);
  }

  const attach = (files: FileOrPath[] | Promise<File[]>) => act(async () => attachFiles(chatId, await files));
  const addBoxOpen = useAddBox(({ waiting }) => waiting.length > 0);
  const dragging = useFileDrop(attach, !addBoxOpen);

  function send() {
    setHeld("");
    if (!sendable || busy || reading) return;
    act(sendDraft);
    // WebKit repaints the whole window when the text that holds the caret goes. Emptying the box puts the caret back.
    if (text) getSelection()?.removeAllRanges();
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    if (unknown) setHeld(text);
    else send();
  }

  return (
    <form className="relative flex flex-col gap-2" onSubmit={submit}>
      {error && errorChatId === chatId && (
        <Callout
          tone="danger"
          data-testid="composer-error"
          className="max-h-[min(6rem,18vh)] overflow-y-auto"
        >
          {error}
        </Callout>
      )}
      {unknown && held === text && (
        <Callout role="alert" className="items-center [&>svg]:mt-0" data-testid="unknown-command">
          <div className="flex items-center justify-between gap-3">
            <span className="line-clamp-2 min-w-0 break-words">
              There is no command {unknown}. Type / to see the commands.
            </span>
            <Button data-testid="send-anyway" onClick={send}>
              Send as a message
            </Button>
          </div>
        </Callout>
      )}
      {hints.list}
      {hints.prompt?.usage && (
        <p data-testid="prompt-usage" className="line-clamp-2 px-1 font-mono text-xs text-faint">
          {hints.prompt.name} {hints.prompt.usage}
        </p>
      )}
      <div className="relative flex max-h-[max(var(--composer-room),7.75rem)] flex-col rounded-xl border border-edge bg-surface shadow-card has-[textarea:focus]:border-accent">
        {/* An App’s frame would take the drop for itself. */}
        {dragging && <div className="fixed inset-0 z-20" />}
        {dragging && (
          <p
            data-testid="drop-hint"
            className="absolute -inset-px z-10 flex items-center justify-center rounded-xl border border-dashed border-accent bg-accent-tint font-medium text-accent"
          >
            Drop documents, images or text files to attach them
          </p>
        )}
        {attachments.length > 0 && (
          <div className="mx-3 mt-3 flex min-h-6 gap-2">
            <Attachments
              key={chatId}
              attachments={attachments}
              className="min-w-0 flex-1 overflow-y-auto"
              onRemove={(index) => {
                changeAttachments(chatId, (old) => old.filter((_, other) => other !== index));
                inputRef.current?.focus();
              }}
            />
            {/* In a short window some are scrolled out of sight. */}
            {attachments.length > 2 && (
              <p className="shrink-0 text-xs leading-6 text-faint">{attachments.length} attached</p>
            )}
          </div>
        )}
        {reading && (
          <p
            role="status"
            data-testid="reading"
            className="flex items-center gap-1.5 px-3.5 pt-3 text-xs text-soft"
          >
            <Spinner className="size-3.5 shrink-0" />
            <span className="truncate">Reading {reading}…</span>
          </p>
        )}
        <GrowingTextarea
          ref={inputRef}
          id="composer"
          data-testid="composer"
          aria-label="Message"
          dir="auto"
          {...hints.inputProps}
          placeholder={
            running
              ? "Type a message to send after this turn"
              : canAnswer
                ? "Ask anything. Type / for commands, @ for files"
                : "Type / for commands that need no model"
          }
          className="max-h-[30vh] min-h-9 w-full px-3.5 pt-3 pb-1 text-md outline-none"
          value={text}
          onChange={({ target }) => {
            hints.edit(target.value, target.selectionEnd);
            clearError();
          }}
          onPaste={(event) => {
            const files = pastedFiles(event.clipboardData);
            if (!files) return;
            event.preventDefault();
            attach(files);
          }}
        />
        <div className="flex shrink-0 items-center pr-1.5">
          <div className="flex min-w-0 flex-1 items-center gap-1 overflow-x-auto p-1.5 [scrollbar-width:none]">
            <FileButton onChosen={attach} />
            {children}
          </div>
          <div className="flex gap-1">
            {(!running || sendable) && (
              <IconButton
                label={running ? "Send after this turn" : "Send"}
                variant="primary"
                type="submit"
                data-testid="send"
                disabled={!sendable || Boolean(reading)}
              >
                <ArrowUp />
              </IconButton>
            )}
            {running && (
              <IconButton
                label="Stop"
                variant="secondary"
                data-testid="stop"
                onClick={() => act(() => api.Stop(chatId))}
              >
                <Square className="size-3 fill-current" />
              </IconButton>
            )}
          </div>
        </div>
      </div>
    </form>
  );
}
