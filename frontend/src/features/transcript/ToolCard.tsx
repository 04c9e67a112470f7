import {
  Ban,
  Check,
  ChevronRight,
  CircleAlert,
  CircleSlash,
  Hand,
  SaveOff,
  Shield,
  ShieldOff,
} from "lucide-react";
import { type ReactNode, useCallback } from "react";
import { api, type ToolCall } from "@/shared/api";
import { Diffs } from "@/shared/diff/Diffs";
import { withoutHtml } from "@/shared/errors";
import { asRecord } from "@/shared/json";
import { reveal } from "@/shared/reveal";
import { useServerTitle } from "@/shared/serverTitles";
import { Callout, CodeBlock, cx, formatJson, Spinner } from "@/shared/ui";
import { useData } from "@/shared/useData";
import { CommandOutput } from "./CommandOutput";
import { ResultPartView } from "./ResultPartView";
import { type ResultPart, readResult } from "./result";
import { hasFailed, type ShownStatus } from "./status";

const statuses = {
  waiting: { Icon: Hand, label: "Needs approval", colour: "text-warning" },
  running: { Icon: Spinner, label: "Running", colour: "text-faint" },
  done: { Icon: Check, label: "Done", colour: "text-faint" },
  failed: { Icon: CircleAlert, label: "Failed", colour: "text-danger" },
  denied: { Icon: Ban, label: "Denied", colour: "text-faint" },
  cancelled: { Icon: CircleSlash, label: "Stopped", colour: "text-faint" },
  unsaved: { Icon: SaveOff, label: "Not saved yet", colour: "text-warning" },
};

const accesses = {
  confined: { Icon: Shield, label: "Confined", colour: "text-faint" },
  network: { Icon: Shield, label: "Confined, with network", colour: "text-faint" },
  unconfined: { Icon: ShieldOff, label: "Unconfined", colour: "text-warning" },
};

/** What a command of a confined chat could reach. */
function AccessMark({ access }: { access: keyof typeof accesses }) {
  const { Icon, label, colour } = accesses[access];
  return (
    <span data-testid="access" className={cx("mr-1 flex shrink-0 items-center gap-1 text-xs", colour)}>
      <Icon className="size-3" />
      {label}
    </span>
  );
}

function Detail({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="flex flex-col gap-1.5">
      <p className="text-xs font-medium text-faint">{title}</p>
      {children}
    </div>
  );
}

/** Structured content that may have lost media on its way to the page. */
function WholeStructured({ itemId }: { itemId: number }) {
  const { data, error } = useData(useCallback(() => api.WholeItem(itemId), [itemId]));
  if (error) return <Callout tone="danger">{error}</Callout>;
  if (!data) return <Spinner className="text-faint" />;
  return <CodeBlock label="Structured content" text={formatJson(readResult(data.call?.result).structured)} />;
}

function Details({ itemId, call, abridged }: Pick<ToolCardProps, "itemId" | "call" | "abridged">) {
  const { parts, structured } = readResult(call.result, abridged);
  return (
    <div className="flex flex-col gap-3 border-t border-line p-3">
      {call.partial || Object.keys(asRecord(call.arguments)).length > 0 ? (
        <Detail title="Arguments">
          <CodeBlock label="Arguments" text={reveal(call.partial || formatJson(call.arguments))} />
        </Detail>
      ) : (
        <p className="text-xs text-faint">No arguments</p>
      )}
      {parts.length > 0 && (
        <Detail title="Result">
          {parts.map((part, index) => (
            <ResultPartView key={index} itemId={itemId} part={part} />
          ))}
        </Detail>
      )}
      {structured !== undefined && (
        <Detail title="Structured content">
          {abridged ? (
            <WholeStructured itemId={itemId} />
          ) : (
            <CodeBlock label="Structured content" text={formatJson(structured)} />
          )}
        </Detail>
      )}
    </div>
  );
}

/** The start of a result, where no reply or App will tell the user what happened. */
function preview(call: ToolCall, parts: ResultPart[], status: ShownStatus): string {
  const unexplained = status === "failed" || (status === "done" && call.caller === "user" && !call.app);
  if (!unexplained || call.output) return "";
  const texts = parts
    .flatMap((part) => ("text" in part ? (part.kind === "text" ? part.text : part.about) : []))
    .slice(0, 4);
  return texts
    .map((text) => (status === "failed" ? withoutHtml(text) : text).slice(0, 600))
    .join("\n")
    .replace(/\n\s*\n/g, "\n")
    .trim();
}

function Progress({ done, total, message }: NonNullable<ToolCall["progress"]>) {
  const percent = Math.round(100 * Math.min(Math.max(done / total, 0), 1));
  return (
    <div data-testid="progress" className="mr-3 mb-2.5 ml-8 flex items-center gap-3 text-xs text-soft">
      {total > 0 && (
        <div
          role="progressbar"
          aria-label="Progress"
          aria-valuenow={percent}
          className="h-1 w-32 shrink-0 overflow-hidden rounded-full bg-fill"
        >
          <div className="h-full bg-accent" style={{ width: `${percent}%` }} />
        </div>
      )}
      {(total > 0 || done > 0 || !message) && (
        <span className="shrink-0 tabular-nums">
          {total > 0 ? `${percent}%` : `${done.toLocaleString()} done`}
        </span>
      )}
      <span className="truncate">{message}</span>
    </div>
  );
}

interface ToolCardProps {
  itemId: number;
  call: ToolCall;
  /** The result came without its large media. */
  abridged?: boolean;
  status: ShownStatus;
  expanded: boolean;
  onToggle: () => void;
}

/** A tool call: one line that opens to its arguments and result. */
export function ToolCard({ itemId, call, abridged, status, expanded, onToggle }: ToolCardProps) {
  const { Icon, label, colour } = statuses[hasFailed(call, status) ? "failed" : status];
  const { output } = call;
  const firstText = Object.values(asRecord(call.arguments)).find((value) => typeof value === "string");
  const titleOf = useServerTitle();
  const owner = titleOf(call.server) || call.agent;
  const parts = expanded ? [] : readResult(call.result, abridged).parts;
  const start = preview(call, parts, status);
  // A reply cannot repeat a picture or a sound, so the first few show without a click.
  const media = call.app ? [] : parts.filter((part) => "data" in part).slice(0, 4);
  return (
    <div className="rounded-lg border border-line">
      <button
        type="button"
        data-testid="tool-toggle"
        aria-expanded={expanded}
        className="flex h-9 w-full items-center gap-2 rounded-lg pr-3 pl-2.5 text-left hover:bg-panel"
        onClick={onToggle}
      >
        <ChevronRight className={cx("size-3.5 text-faint", expanded && "rotate-90")} />
        {owner && <span className="max-w-1/3 shrink-0 truncate text-soft">{owner}</span>}
        <span className="truncate font-medium">{reveal(call.title || call.catalogName)}</span>
        <span className="min-w-0 flex-1 truncate text-faint">
          {firstText !== call.title && reveal(firstText?.slice(0, 200) ?? "")}
        </span>
        {call.access && <AccessMark access={call.access} />}
        <span className={cx("flex shrink-0 items-center gap-1 text-xs", colour)}>
          <Icon className="size-3.5" />
          {((status === "done" || status === "failed") && output?.ending) || label}
        </span>
      </button>
      {start && (
        <p
          className={cx(
            "mr-3 mb-2.5 ml-8 line-clamp-4 whitespace-pre-wrap wrap-anywhere",
            status === "failed" ? "text-danger" : "text-soft",
          )}
        >
          {start}
        </p>
      )}
      {/* An open card has the whole output as its result, unless the command never came to an end. */}
      {output && !(expanded && (output.ending || status === "done" || status === "failed")) && (
        <CommandOutput output={output} running={status === "running"} whole={expanded} />
      )}
      {output?.note && <p className="mr-3 mb-2.5 ml-8 text-xs text-warning wrap-anywhere">{output.note}</p>}
      {status === "running" && call.progress && <Progress {...call.progress} />}
      {media.length > 0 && (
        <div className="mr-3 mb-2.5 ml-8 flex flex-col gap-2">
          {media.map((part, index) => (
            <ResultPartView key={index} itemId={itemId} part={part} />
          ))}
        </div>
      )}
      {call.diffs && status !== "waiting" && (
        <div className="mr-3 mb-2.5 ml-8">
          <Diffs diffs={call.diffs} />
        </div>
      )}
      {expanded && <Details itemId={itemId} call={call} abridged={abridged} />}
    </div>
  );
}
