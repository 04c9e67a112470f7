import { ExternalLink } from "lucide-react";
import { useEffect, useRef } from "react";
import { Button } from "@/shared/ui";
import { useLinkQuestions } from "./links";

/** Asks before an App's link opens. It takes no focus, so that typing cannot answer it. */
export function AppPrompts({ itemId }: { itemId: number }) {
  const question = useLinkQuestions((questions) => questions[itemId]);
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    // Only an App that the user is working in may scroll the chat.
    const inUse = card.current?.closest("[data-testid=app-view]")?.contains(document.activeElement);
    if (question && inUse) card.current?.scrollIntoView({ block: "nearest" });
  }, [question]);
  if (!question) return null;

  return (
    <section
      ref={card}
      role="alert"
      data-testid="link-prompt"
      className="my-2 flex shrink-0 items-start gap-2 rounded-lg border border-edge bg-surface p-3 shadow-card"
    >
      <ExternalLink className="mt-0.5 text-soft" />
      <div className="min-w-0 flex-1">
        <p className="font-semibold wrap-anywhere">Open {question.link.host} in your browser?</p>
        <p
          dir="ltr"
          className="max-h-18 overflow-y-auto font-mono text-xs leading-4.5 text-soft wrap-anywhere"
        >
          {question.link.href}
        </p>
      </div>
      <Button variant="primary" data-testid="link-open" onClick={() => question.answer(true)}>
        Open
      </Button>
      <Button variant="ghost" data-testid="link-cancel" onClick={() => question.answer(false)}>
        Cancel
      </Button>
    </section>
  );
}
