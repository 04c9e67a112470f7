import { api } from "@/shared/api";
import { Button, Callout, useAction } from "@/shared/ui";
import { EmptyState } from "./EmptyState";

const steps = [
  "Fetch the site’s page. Dowser notices the servers that it publishes.",
  "Install one from the card that appears.",
  "Click one of its tools, fill in the form and use the App.",
];

/** What an empty demo chat shows: the way through the demo, and its first step. */
export function DemoStart({ chatId, url, onSent }: { chatId: string; url: string; onSent: () => void }) {
  const { busy, error, run } = useAction();
  const command = `/fetch ${url}`;
  return (
    <EmptyState
      testId="demo-start"
      title="Watch Dowser find a tool"
      text="This demo runs a small, made-up site on your computer. Discovery is on for this chat only."
    >
      <ol className="flex flex-col gap-2">
        {steps.map((step, index) => (
          <li key={step} className="flex gap-2.5">
            <span
              aria-hidden="true"
              className="flex size-5 shrink-0 items-center justify-center rounded-full bg-fill text-xs font-medium text-soft"
            >
              {index + 1}
            </span>
            {step}
          </li>
        ))}
      </ol>
      <div className="flex flex-wrap items-center gap-3">
        <Button
          autoFocus
          variant="primary"
          data-testid="demo-fetch"
          busy={busy}
          onClick={() => run(() => api.Send(chatId, command, []).then(onSent))}
        >
          Fetch the demo page
        </Button>
        <code className="text-xs text-faint">{command}</code>
      </div>
      {error && <Callout tone="danger">{error}</Callout>}
    </EmptyState>
  );
}
