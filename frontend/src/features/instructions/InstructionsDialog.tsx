import { X } from "lucide-react";
import { useCallback, useState } from "react";
import { api, type Instruction } from "@/shared/api";
import { setInstructions, useChats, useSetup } from "@/shared/chats";
import { Button, Callout, Disclosure, IconButton, Section, Spinner } from "@/shared/ui";
import { Dialog, DialogTitle } from "@/shared/ui/Dialog";
import { useData } from "@/shared/useData";
import { InstructionsForm } from "./InstructionsForm";

function Part({ part }: { part: Instruction }) {
  const [open, setOpen] = useState(part.source !== "dowser");
  return (
    <li data-testid="told" data-source={part.source} className="flex flex-col gap-1 px-3 py-1.5">
      {part.text && (
        <Disclosure open={open} onClick={() => setOpen(!open)}>
          {part.title}
        </Disclosure>
      )}
      {part.problem && (
        <Callout tone="warning" className="my-1.5">
          {part.problem}
        </Callout>
      )}
      {part.text && open && (
        <pre className="pb-1.5 pl-4 font-mono text-xs whitespace-pre-wrap text-soft wrap-anywhere">
          {part.text}
        </pre>
      )}
    </li>
  );
}

interface InstructionsDialogProps {
  onOpenSettings: () => void;
  onClose: () => void;
}

/** The open chat's own instructions, and all that its model is told. */
export default function InstructionsDialog({ onOpenSettings, onClose }: InstructionsDialogProps) {
  const chatId = useChats((state) => state.activeId);
  const { agent, folder, instructions } = useSetup();
  const { data: briefing, error } = useData(
    useCallback(() => api.Briefing({ agent, folder, instructions }), [agent, folder, instructions]),
    "settings",
  );

  function editStanding() {
    onClose();
    onOpenSettings();
  }

  return (
    <Dialog
      data-testid="instructions"
      aria-describedby={undefined}
      className="h-140 max-w-2xl flex-col"
      onClose={onClose}
      onOpenAutoFocus={(event) => {
        event.preventDefault();
        (event.target as HTMLElement).querySelector("textarea")?.focus();
      }}
    >
      <div className="flex h-11 shrink-0 items-center justify-between border-b border-line pr-2 pl-5">
        <DialogTitle className="font-medium">Instructions</DialogTitle>
        <IconButton label="Close instructions" data-testid="close-instructions" onClick={onClose}>
          <X />
        </IconButton>
      </div>
      <div className="flex min-h-0 flex-col gap-6 overflow-y-auto p-5">
        <Section
          title="For this chat"
          description="They are added to your standing instructions."
          action={
            <Button data-testid="edit-standing" onClick={editStanding}>
              Standing instructions…
            </Button>
          }
        >
          <InstructionsForm
            draftKey={{ chatId, key: "instructions" }}
            label="Instructions for this chat"
            placeholder="Answer in French, and correct my mistakes."
            testId="chat-instructions"
            rows={4}
            saved={instructions ?? ""}
            onSave={setInstructions}
          />
        </Section>
        {error && <Callout tone="danger">{error}</Callout>}
        {!briefing && !error && <Spinner className="text-faint" />}
        {briefing && (
          <Section title={`What the ${agent ? "agent" : "model"} is told`} description={briefing.note}>
            <ul className="divide-y divide-line rounded-lg border border-line empty:hidden">
              {briefing.parts.map((part) => (
                <Part key={`${part.title}/${part.problem}`} part={part} />
              ))}
            </ul>
          </Section>
        )}
      </div>
    </Dialog>
  );
}
