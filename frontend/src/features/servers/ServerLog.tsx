import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { api, type LogLine } from "@/shared/api";

// Log lines raise no events, so that a noisy server costs nothing until someone looks.
const refreshMs = 1000;

/** A server's latest lines. It follows new ones unless the user has scrolled up. */
export function ServerLog({ name }: { name: string }) {
  const [lines, setLines] = useState<LogLine[]>();
  const box = useRef<HTMLElement>(null);
  const following = useRef(true);

  useEffect(() => {
    const read = () => void api.ServerLog(name).then(setLines);
    const timer = setInterval(read, refreshMs);
    read();
    return () => clearInterval(timer);
  }, [name]);

  useLayoutEffect(() => {
    if (lines && following.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [lines]);

  return (
    <section
      ref={box}
      aria-label={`Log of ${name}`}
      data-testid="server-log"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
      tabIndex={0}
      className="max-h-56 overflow-y-auto rounded-md border border-line bg-panel px-2.5 py-2 text-xs leading-4.5"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {!lines?.length && (
        <p className="text-faint">{lines ? "Nothing has been logged since Dowser started." : "Loading…"}</p>
      )}
      {lines?.map(({ at, source, text }, index) => (
        <p key={index} className="flex gap-3 font-mono">
          <span className="shrink-0 text-faint">
            {new Date(at).toTimeString().slice(0, 8)} {source}
          </span>
          <span className="min-w-0 whitespace-pre-wrap wrap-anywhere">{text}</span>
        </p>
      ))}
    </section>
  );
}
