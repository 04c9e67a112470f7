import { Play } from "lucide-react";
import { DiscoverySwitch } from "@/features/settings/DiscoverySwitch";
import { startDemo, useCanAnswer } from "@/shared/chats";
import { Button, Callout, useAction } from "@/shared/ui";
import { EmptyState } from "./EmptyState";

/** What an empty chat shows: an introduction until there is a model or an agent, and less after that. */
export function Welcome({ onSetUpModel }: { onSetUpModel: () => void }) {
  const canAnswer = useCanAnswer();
  const demo = useAction();
  if (canAnswer === undefined) return null;
  return (
    <EmptyState
      testId="welcome"
      title={canAnswer ? "What shall we look into?" : "A chat that finds its own tools"}
      text={
        canAnswer
          ? "With discovery on, the sites that a chat touches can offer tools."
          : "When a chat touches a web site, Dowser finds the tools that the site publishes and offers them in one click. They work in that same chat."
      }
    >
      {!canAnswer && (
        <div className="flex flex-wrap items-center gap-2">
          <Button
            variant="primary"
            data-testid="try-demo"
            busy={demo.busy}
            onClick={() => demo.run(startDemo)}
          >
            {!demo.busy && <Play className="size-3.5" />}
            Try the demo
          </Button>
          <Button data-testid="set-up-model" onClick={onSetUpModel}>
            Set up a model
          </Button>
          <span className="ml-1 text-xs text-faint">The demo needs no model or network.</span>
        </div>
      )}
      {demo.error && <Callout tone="danger">{demo.error}</Callout>}
      <div className="border-t border-line pt-4">
        <DiscoverySwitch />
      </div>
    </EmptyState>
  );
}
