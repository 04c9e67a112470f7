import { useLayoutEffect, useRef } from "react";
import { saveSetting } from "@/shared/settings";
import { Button, Callout, useAction } from "@/shared/ui";

/** The one question after a first model is set up. Left unanswered, discovery stays off. */
export function DiscoveryQuestion({ onAnswered }: { onAnswered: (outcome: string) => void }) {
  const { busy, error, run } = useAction();
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => card.current?.scrollIntoView({ block: "nearest" }), []);

  async function turnOn() {
    await saveSetting("discovery_mode", "light");
    onAnswered("Discovery is on. Close Settings to begin.");
  }

  return (
    <section
      ref={card}
      aria-labelledby="discovery-question"
      data-testid="discovery-question"
      className="flex scroll-my-5 flex-col gap-2 rounded-lg border border-line bg-panel p-3"
    >
      <h3 id="discovery-question" className="font-semibold">
        Should Dowser look for tools on the sites that a chat reads?
      </h3>
      <p className="text-pretty text-soft">
        Such a site sees a few anonymous requests from this computer, and nothing of your chat. Nothing is
        installed without your yes. You can change this under Discovery.
      </p>
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="flex justify-end gap-2">
        <Button
          data-testid="question-off"
          onClick={() => onAnswered("Discovery stays off. Close Settings to begin.")}
        >
          Keep it off
        </Button>
        <Button variant="primary" data-testid="question-on" busy={busy} onClick={() => run(turnOn)}>
          Turn on discovery
        </Button>
      </div>
    </section>
  );
}
