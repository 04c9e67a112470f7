import { useEffect, useState } from "react";
import type { Item } from "@/shared/api";
import { isFinal, lastNews, useChats } from "@/shared/chats";
import { Spinner } from "@/shared/ui";

// How long a turn may show nothing new before the time is counted.
const noticeableSeconds = 5;

function clockTime(seconds: number): string {
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

function secondsOfSilence(chatId: string): number {
  return Math.floor((Date.now() - (lastNews(chatId) ?? Date.now())) / 1000);
}

/** What a running turn waits for, and once it has been silent for a while, how long. */
export function TurnStatus({ items }: { items: Item[] }) {
  const chatId = useChats((state) => state.activeId);
  const isExternal = useChats(({ snapshot }) => Boolean(snapshot?.chat.setup.agent));
  const isAsking = useChats(({ snapshot }) => Boolean(snapshot?.approvals.length));
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 1000);
    return () => clearInterval(timer);
  }, []);

  const open = items.filter((item) => !isFinal(item));
  const seconds = secondsOfSilence(chatId);
  // A call shows its own progress, unless the model is still writing its arguments.
  const isSilent =
    seconds >= noticeableSeconds && !isAsking && open.every(({ call }) => !call || call.partial);
  if (!isSilent && open.length > 0) return null;
  return (
    <>
      <Spinner />
      {isSilent ? `Waiting for the ${isExternal ? "agent" : "model"}…` : "Working…"}
      {isSilent && (
        <span role="timer" aria-live="off" data-testid="silence" className="tabular-nums">
          {clockTime(seconds)}
        </span>
      )}
    </>
  );
}
