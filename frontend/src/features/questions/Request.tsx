import { useEffect, useRef, useState } from "react";
import type { Approval } from "@/shared/api";
import { count } from "@/shared/count";
import { reveal } from "@/shared/reveal";
import { CodeBlock, formatJson } from "@/shared/ui";

// More than two lines of the widest card hold.
const endLength = 400;

/** A call's command if it has one, and else its arguments, which may be none. */
export function requestText({ shell, arguments: values }: Approval): string {
  const text = shell?.command ?? formatJson(values);
  return !shell && text === "{}" ? "" : text;
}

/** What is to be approved. If it does not fit, it scrolls, and its end stays in sight below it. */
export function Request({ text, details }: { text: string; details?: string[] }) {
  const shown = reveal(text).trimEnd();
  const frame = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);
  useEffect(() => {
    const box = frame.current?.querySelector("[aria-label=Request]");
    if (!box) return;
    const observer = new ResizeObserver(() => setOverflows(box.scrollHeight > box.clientHeight));
    observer.observe(box);
    return () => observer.disconnect();
  }, []);

  return (
    <div ref={frame} data-testid="request" className="flex flex-col gap-1">
      {details && (
        <section
          aria-label="Details"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
          tabIndex={0}
          className="max-h-10 overflow-y-auto text-xs text-soft wrap-anywhere"
        >
          {details.join(" · ")}
        </section>
      )}
      <CodeBlock label="Request" text={shown} compact />
      {overflows && (
        <div className="flex items-start gap-2.5 px-2.5 text-xs leading-4.5">
          <p className="shrink-0 text-warning">
            Scroll to read {count(shown.split("\n").length, "line")}. It ends:
          </p>
          <div className="flex max-h-9 min-w-0 flex-col justify-end overflow-hidden">
            <pre data-testid="request-end" className="whitespace-pre-wrap font-mono wrap-anywhere">
              {shown.slice(Math.max(shown.lastIndexOf("\n") + 1, shown.length - endLength))}
            </pre>
          </div>
        </div>
      )}
    </div>
  );
}
