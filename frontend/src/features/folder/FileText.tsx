import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { useMemo } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import type { FileView } from "@/shared/api";
import { count } from "@/shared/count";
import { lowlight } from "@/shared/syntax/lowlight";

// Laying out or colouring more than this would stall the window.
const maxLines = 4000;
const maxLineLength = 2000;
const colouredUpTo = 100_000;

const focus = (element: HTMLElement | null) => element?.focus();
const centre = (element: HTMLElement | null) => element?.scrollIntoView({ block: "center" });

/** The lines around the one that was named, and a note of what is not among them. */
function excerpt({ text, line, name, isFolder }: FileView) {
  const all = text.replace(/\n$/, "").split("\n");
  const first = Math.max(0, Math.min(line - maxLines / 2, all.length - maxLines));
  const lines = all.slice(first, first + maxLines);
  const code = lines
    .map((one) => (one.length > maxLineLength ? `${one.slice(0, maxLineLength)}…` : one))
    .join("\n");
  const language = name.slice(name.lastIndexOf(".") + 1).toLowerCase();
  const coloured = !isFolder && code.length <= colouredUpTo && lowlight.registered(language);
  const notes = [
    line > all.length && `The file has only ${count(all.length, "line")}.`,
    lines.length < all.length &&
      `Lines ${(first + 1).toLocaleString()} to ${(first + lines.length).toLocaleString()} of ${all.length.toLocaleString()} are shown.`,
    lines.some((one) => one.length > maxLineLength) && "Very long lines are cut.",
  ];
  return {
    numbers: isFolder ? "" : lines.map((_, index) => first + index + 1).join("\n"),
    code: coloured ? toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs }) : code,
    marked: line > all.length ? -1 : line - first - 1,
    note: notes.filter(Boolean).join(" "),
  };
}

/** A file's text with its line numbers, scrolled to the line that was named. */
export function FileText({ view }: { view: FileView }) {
  const { numbers, code, marked, note } = useMemo(() => excerpt(view), [view]);
  return (
    <>
      <section
        ref={focus}
        aria-label="Content"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
        tabIndex={0}
        className="min-h-0 flex-1 overflow-auto py-2 outline-none"
      >
        <div className="relative flex w-max min-w-full gap-4 px-4 font-mono text-xs leading-5">
          {marked >= 0 && (
            <div
              ref={centre}
              data-testid="marked-line"
              className="absolute inset-x-0 h-5 bg-accent-tint"
              style={{ top: `calc(var(--spacing) * 5 * ${marked})` }}
            />
          )}
          {numbers && (
            <pre aria-hidden className="relative text-right text-faint select-none">
              {numbers}
            </pre>
          )}
          <pre className="relative">{code}</pre>
        </div>
      </section>
      {note && <p className="border-t border-line px-4 py-2 text-xs text-faint">{note}</p>}
    </>
  );
}
