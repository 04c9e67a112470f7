import { Hand } from "lucide-react";
import { type Approval, api, type Decision } from "@/shared/api";
import { Button, Callout, CodeBlock, useAction } from "@/shared/ui";
import { wordsFor } from "./approvalWords";
import { useChats } from "./store";

interface ApprovalCardProps {
  approval: Approval;
  queued: number;
  onAnswered: () => void;
}

function ApprovalCard({ approval, queued, onAnswered }: ApprovalCardProps) {
  const { busy, error, run } = useAction();
  const words = wordsFor(approval);
  const answer = (decision: Decision) => () => {
    if (!busy) void run(() => api.Answer(approval.id, decision).then(onAnswered));
  };

  return (
    <section
      data-testid="approval"
      aria-label="Approval"
      className="mb-2 flex flex-col gap-2 rounded-lg border border-warning-line bg-surface p-3 shadow-card"
    >
      <div className="flex gap-2">
        <Hand className="mt-0.5 text-warning" />
        <div className="min-w-0 flex-1">
          <h2 className="line-clamp-2 font-semibold wrap-anywhere">{words.question}</h2>
          <p className="text-xs text-soft wrap-anywhere">
            {approval.server ? `Server: ${approval.server}` : "Built in"} · {words.detail}
          </p>
        </div>
        {queued > 0 && <span className="shrink-0 text-xs leading-5 text-faint">{queued} more waiting</span>}
      </div>
      <CodeBlock label="Request" text={words.request} compact />
      {approval.warning && <Callout tone="warning">{approval.warning}</Callout>}
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="flex flex-wrap items-center gap-2">
        <Button variant="primary" data-testid="approve-once" onClick={answer("once")}>
          {words.once}
        </Button>
        {words.always && (
          <Button
            data-testid="approve-always"
            className="max-w-full"
            title={approval.scope}
            onClick={answer("always")}
          >
            <span className="truncate">{words.always}</span>
          </Button>
        )}
        <Button variant="ghost" data-testid="approve-deny" onClick={answer("deny")}>
          Deny
        </Button>
      </div>
    </section>
  );
}

/** The open chat's oldest unanswered approval. It takes no focus, so that typing cannot answer it. */
export function Approvals({ onAnswered }: { onAnswered: () => void }) {
  const approvals = useChats((state) => state.snapshot?.approvals);
  const first = approvals?.[0];
  return (
    <div aria-live="polite">
      {first && (
        <ApprovalCard key={first.id} approval={first} queued={approvals.length - 1} onAnswered={onAnswered} />
      )}
    </div>
  );
}
