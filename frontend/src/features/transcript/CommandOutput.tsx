import type { ToolCall } from "@/shared/api";
import { count } from "@/shared/count";
import { cx } from "@/shared/ui";

const linesAtAGlance = 6;

interface CommandOutputProps {
  output: NonNullable<ToolCall["output"]>;
  running: boolean;
  /** Shows every line that the record has. */
  whole: boolean;
}

/** The last lines that a command has printed. */
export function CommandOutput({ output, running, whole }: CommandOutputProps) {
  const text = output.tail.trimEnd();
  if (!text) return null;
  const all = text.split("\n");
  const lines = whole ? all : all.slice(-linesAtAGlance);
  const earlier = (output.earlier ?? 0) + all.length - lines.length;
  return (
    <div
      data-testid="command-output"
      className="mr-3 mb-2.5 ml-8 rounded-md bg-panel px-2.5 py-1.5 font-mono text-xs leading-4.5 text-soft"
    >
      {earlier > 0 && <p className="font-sans text-faint tabular-nums">{count(earlier, "earlier line")}</p>}
      {lines.map((line, index) => (
        <p
          key={index}
          className={cx(
            "min-h-4.5",
            // Lines that wrapped would make the card's height jump as they pass.
            running
              ? "overflow-hidden text-ellipsis whitespace-pre"
              : "line-clamp-2 whitespace-pre-wrap wrap-anywhere",
          )}
        >
          {line}
        </p>
      ))}
    </div>
  );
}
