import { MessagesSquare } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { useChats } from "@/shared/chats";
import { IconButton } from "@/shared/ui";

/**
 * Shows the end of the chat below a full-screen App, as each new message does too.
 * The style `app-area` makes room while the button has `data-chat-shown`.
 */
export function ChatToggle() {
  const holder = useRef<HTMLDivElement>(null);
  const lastSent = useChats(({ snapshot }) => snapshot?.items.findLast(({ kind }) => kind === "user")?.id);
  const inChat = useChats(({ activeId }) => activeId !== "");
  const [seen, setSeen] = useState(lastSent);
  const [shown, setShown] = useState(false);
  if (lastSent !== seen) {
    setSeen(lastSent);
    setShown(true);
  }

  useLayoutEffect(() => {
    const transcript = holder.current?.closest("[aria-label=Transcript]");
    if (shown) transcript?.scrollTo({ top: transcript.scrollHeight });
  }, [shown]);

  if (!inChat) return null;
  return (
    <div ref={holder} className="shrink-0 [&_.lucide]:size-3.5">
      <IconButton
        label="Show the chat"
        data-testid="app-chat"
        data-chat-shown={shown || undefined}
        aria-pressed={shown}
        className="aria-pressed:bg-fill"
        onClick={() => setShown(!shown)}
      >
        <MessagesSquare />
      </IconButton>
    </div>
  );
}
