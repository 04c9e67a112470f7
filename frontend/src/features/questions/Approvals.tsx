import { lazy, Suspense } from "react";
import type { Approval } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { AgentQuestion } from "./AgentQuestion";
import { ApprovalCard } from "./ApprovalCard";
import { StoppedCommand } from "./StoppedCommand";

const ServerQuestion = lazy(() => import("./ServerQuestion"));

function cardFor(approval?: Approval) {
  if (approval?.agent) return AgentQuestion;
  return !approval?.kind || approval.kind === "sampling" ? ApprovalCard : ServerQuestion;
}

/** The open chat's oldest unanswered approval. It takes no focus, so that typing cannot answer it. */
export function Approvals({ onAnswered }: { onAnswered: () => void }) {
  const approvals = useChats((state) => state.snapshot?.approvals) ?? [];
  // Attaching a resource to a new chat, which has no id yet, can raise a question with no chat id.
  const withoutChat = useChats((state) => state.waiting).filter(({ chatId }) => !chatId);
  const [first, ...others] = [...approvals, ...withoutChat];
  const Card = cardFor(first);
  return (
    <div aria-live="polite">
      <Suspense>
        {first && <Card key={first.id} approval={first} queued={others.length} onAnswered={onAnswered} />}
      </Suspense>
      {!first && <StoppedCommand onSettled={onAnswered} />}
    </div>
  );
}
