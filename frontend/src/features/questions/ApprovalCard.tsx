import { Hand, MessageSquareText, ShieldCheck } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { type Approval, api, type Confinability, type Decision } from "@/shared/api";
import { useDraft } from "@/shared/chats";
import { Diffs } from "@/shared/diff/Diffs";
import { useServerTitle } from "@/shared/serverTitles";
import { Button, Callout, cx, IconButton, useAction } from "@/shared/ui";
import { confinementNotes, wordsFor } from "./approvalWords";
import { DenyForm } from "./DenyForm";
import { QuestionCard } from "./QuestionCard";
import { Request } from "./Request";

interface ApprovalCardProps {
  approval: Approval;
  queued: number;
  onAnswered: () => void;
}

function ConfineOffer({ confinability, onAccept }: { confinability: Confinability; onAccept: () => void }) {
  const notes = confinementNotes(confinability);
  const promise =
    "Confined to this folder, with no network, commands and edits need no approval in this chat.";
  return (
    <div className="-mx-3 -mb-3 flex items-center gap-3 rounded-b-lg border-t border-line bg-panel px-3 py-1.5">
      <p
        data-testid="confine-offer"
        // WebKit scrolls by keyboard only what has the focus.
        tabIndex={notes ? 0 : undefined}
        className="max-h-[12vh] min-w-0 flex-1 overflow-y-auto text-xs text-soft wrap-anywhere"
      >
        {confinability.unavailable ? notes : `${promise} ${notes}`}
      </p>
      {!confinability.unavailable && (
        <Button data-testid="approve-confine" onClick={onAccept}>
          <ShieldCheck className="size-3.5 text-accent" />
          Work confined
        </Button>
      )}
    </div>
  );
}

/** Asks whether a call may run. */
export function ApprovalCard({ approval, queued, onAnswered }: ApprovalCardProps) {
  const { busy, error, run } = useAction();
  const [reason, setReason] = useDraft<string>({
    chatId: approval.chatId,
    key: `deny/${approval.catalogName}`,
  });
  const [explaining, setExplaining] = useState(false);
  const explainButton = useRef<HTMLButtonElement>(null);
  const titleOf = useServerTitle();
  const words = wordsFor(approval);
  const send = (reply: () => Promise<void>) => {
    if (busy) return;
    void run(async () => {
      await reply();
      if (reason !== undefined) setReason(undefined);
      onAnswered();
    });
  };
  const answer = (decision: Decision) => () => send(() => api.Answer(approval.id, decision));
  const stopExplaining = () => {
    flushSync(() => setExplaining(false));
    explainButton.current?.focus();
  };

  return (
    <QuestionCard
      Icon={Hand}
      question={words.question}
      detail={`${approval.server ? `Server: ${titleOf(approval.server)}` : "Built in"} · ${words.detail}`}
      queued={queued}
    >
      {approval.diffs ? (
        <Diffs diffs={approval.diffs} compact />
      ) : (
        words.request && <Request text={words.request} details={approval.shell?.details} />
      )}
      {approval.warning && <Callout tone="warning">{approval.warning}</Callout>}
      {error && <Callout tone="danger">{error}</Callout>}
      {explaining ? (
        <DenyForm
          reason={reason ?? ""}
          onChange={setReason}
          onDeny={(text) => send(() => api.Deny(approval.id, text))}
          onEscape={stopExplaining}
          onCancel={() => {
            setReason(undefined);
            stopExplaining();
          }}
        />
      ) : (
        <div className={cx("flex items-center gap-2", approval.reads && "flex-wrap")}>
          <Button variant="primary" data-testid="approve-once" onClick={answer("once")}>
            {words.once}
          </Button>
          {approval.forChat && (
            <Button data-testid="approve-chat" title={words.forChat} onClick={answer("chat")}>
              For this chat
            </Button>
          )}
          {words.always && (
            <Button
              data-testid="approve-always"
              className="h-auto! min-h-7.5 min-w-0 shrink! py-0.5"
              title={words.always}
              onClick={answer("always")}
            >
              <span className="line-clamp-3 whitespace-normal text-left wrap-anywhere">{words.always}</span>
            </Button>
          )}
          {approval.reads && (
            <Button
              data-testid="approve-reads"
              title="Operations that change things are still asked about"
              onClick={answer("reads")}
            >
              Always allow reading
            </Button>
          )}
          <div className="flex">
            <Button variant="ghost" data-testid="approve-deny" onClick={answer("deny")}>
              Deny
            </Button>
            {approval.caller === "model" && (
              <IconButton
                ref={explainButton}
                label={reason ? "Deny with the reason that you began" : "Deny with a reason"}
                data-testid="deny-with-reason"
                onClick={() => setExplaining(true)}
              >
                <MessageSquareText className={cx("size-3.5", reason && "text-accent")} />
              </IconButton>
            )}
          </div>
        </div>
      )}
      {approval.confinability && (
        <ConfineOffer confinability={approval.confinability} onAccept={answer("confine")} />
      )}
    </QuestionCard>
  );
}
