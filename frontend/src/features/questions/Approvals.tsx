import { lazy, type ReactNode, Suspense } from "react";
import type { Approval } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { AgentQuestion } from "./AgentQuestion";
import { ApprovalCard } from "./ApprovalCard";
import { StoppedCommand } from "./StoppedCommand";

const ServerQuestion = lazy(() => import("./ServerQuestion"));

function cardFor(approval?: Approval) {
  if (approval?.agent) return AgentQuestion;
  return !approval?.kind || approval.kind === "sampling" || approval.kind === "refresh"
    ? ApprovalCard
    : ServerQuestion;
}

interface OldestProps {
  approvals: Approval[];
  onAnswered: () => void;
  /** Shown while nothing is asked. */
  children?: ReactNode;
}

/** The first of some approvals. It takes no focus, so that typing cannot answer it. */
function Oldest({ approvals: [first, ...others], onAnswered, children }: OldestProps) {
  const Card = cardFor(first);
  return (
    <div aria-live="polite">
      <Suspense>
        {first && <Card key={first.id} approval={first} queued={others.length} onAnswered={onAnswered} />}
      </Suspense>
      {!first && children}
    </div>
  );
}

/** The open chat's oldest unanswered approval. */
export function Approvals({ onAnswered }: { onAnswered: () => void }) {
  const approvals = useChats((state) => state.snapshot?.approvals) ?? [];
  // Attaching a resource to a new chat, which has no id yet, can raise a question with no chat id.
  const withoutChat = useChats((state) => state.waiting).filter(({ chatId }) => !chatId);
  return (
    <Oldest approvals={[...approvals, ...withoutChat]} onAnswered={onAnswered}>
      <StoppedCommand onSettled={onAnswered} />
    </Oldest>
  );
}

/** A pinned App's oldest unanswered approval. */
export function PinApprovals({ scope, onAnswered }: { scope: string; onAnswered: () => void }) {
  const approvals = useChats((state) => state.waiting).filter(({ chatId }) => chatId === scope);
  return <Oldest approvals={approvals} onAnswered={onAnswered} />;
}
