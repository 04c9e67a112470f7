import { use, useMemo, useState } from "react";
import { api } from "../api";
import { exactJson } from "../exact";
import { bestHit, findHits } from "../found";
import { RowContext } from "../row";
import { SaveButton } from "../SaveButton";
import { Button } from "./Button";
import { cx } from "./cx";

// Laying out megabytes of text stalls the window, so the rest waits for a click.
const shownAtFirst = 20_000;

/** Where to begin a text that is cut, so that it shows the words that a search found. */
function startFor(text: string, query: string): number {
  const offset = bestHit(findHits(text, query))?.start ?? 0;
  return offset < shownAtFirst - 1000 ? 0 : offset - shownAtFirst / 2;
}

/** Indents a value for reading. */
export function formatJson(value: unknown): string {
  return exactJson(value ?? {}, 2);
}

interface CodeBlockProps {
  label: string;
  text: string;
  compact?: boolean;
  /** If set, the text can be saved, and this is the name to propose. */
  fileName?: string;
}

/** Text shown exactly as it is, in a box that scrolls. */
export function CodeBlock({ fileName, ...box }: CodeBlockProps) {
  if (!fileName) return <TextBox {...box} />;
  return (
    <div className="group/code relative">
      <TextBox {...box} />
      <div className="absolute top-0.5 right-3 flex max-w-full items-center rounded-md bg-panel opacity-0 group-hover/code:opacity-100 has-focus-visible:opacity-100 has-[[role=alert]]:opacity-100">
        <SaveButton label="Save as a file…" save={() => api.SaveText(fileName, box.text)} />
      </div>
    </div>
  );
}

function TextBox({ label, text, compact }: CodeBlockProps) {
  const [whole, setWhole] = useState(false);
  const cut = !whole && text.length > shownAtFirst;
  const query = use(RowContext).found?.query;
  const start = useMemo(() => (cut && query ? startFor(text, query) : 0), [cut, query, text]);
  return (
    <section
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
      tabIndex={0}
      className={cx(
        "overflow-auto rounded-md border border-line bg-panel px-2.5 py-2",
        compact ? "max-h-[18vh]" : "max-h-64",
      )}
    >
      <pre className="whitespace-pre-wrap font-mono text-xs leading-4.5 wrap-anywhere">
        {start > 0 && "…"}
        {cut ? text.slice(start, start + shownAtFirst) : text}
      </pre>
      {cut && (
        <Button className="mt-2" onClick={() => setWhole(true)}>
          Show all {text.length.toLocaleString()} characters
        </Button>
      )}
    </section>
  );
}
