import { ChevronRight } from "lucide-react";
import { memo, useState } from "react";
import type { Frame } from "@/shared/api";
import { Button, cx } from "@/shared/ui";
import { type Entry, noTraffic, useTraffic } from "./traffic";

const tabs = [
  { name: "messages", title: "Messages", empty: "No message has passed yet." },
  { name: "logs", title: "Logs", empty: "The App’s log messages and uncaught errors appear here." },
  { name: "policy", title: "Policy", empty: "The App has not loaded." },
  { name: "blocked", title: "Blocked", empty: "The policy has blocked nothing." },
] as const;

const Row = memo(function Row({ entry }: { entry: Entry }) {
  return (
    <details data-testid="inspector-entry" className="group">
      <summary className="flex h-6.5 cursor-default list-none items-center gap-2 px-2.5 -outline-offset-2 hover:bg-fill">
        <ChevronRight className="size-3 text-faint group-open:rotate-90" />
        <time className="text-faint">{new Date(entry.time).toTimeString().slice(0, 8)}</time>
        {entry.from && (
          <span className="w-8 shrink-0 text-soft">{entry.from === "app" ? "App" : "Host"}</span>
        )}
        <span className={cx("max-w-2/3 shrink-0 truncate", entry.failed && "text-danger")}>
          {entry.label}
        </span>
        <span className="min-w-0 flex-1 truncate text-faint">{entry.text.slice(0, 200)}</span>
      </summary>
      <pre className="whitespace-pre-wrap pr-3 pb-2 pl-7.5 font-mono text-soft wrap-anywhere">
        {entry.text}
      </pre>
    </details>
  );
});

function Policy({ policy }: { policy: string }) {
  return (
    <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1 px-3 py-1">
      {policy.split(";").map((directive) => {
        const [name, ...sources] = directive.trim().split(" ");
        return [
          <dt key={name}>{name}</dt>,
          <dd key={`${name} sources`} className="text-soft wrap-anywhere">
            {sources.join(" ")}
          </dd>,
        ];
      })}
    </dl>
  );
}

/** For an App's author: its messages, newest first, its logs, its Content Security Policy and what that blocked. */
export function AppInspector({ itemId, frame }: { itemId: number; frame: Frame | undefined }) {
  const traffic = useTraffic((all) => all[itemId] ?? noTraffic);
  const [tab, setTab] = useState<(typeof tabs)[number]>(tabs[0]);
  const entries = tab.name === "policy" ? [] : traffic[tab.name];
  const policy = tab.name === "policy" && frame?.policy;

  return (
    <section
      data-testid="app-inspector"
      aria-label="App inspector"
      className="my-2 shrink-0 overflow-hidden rounded-lg border border-line bg-panel"
    >
      <div className="flex gap-1 border-b border-line p-1">
        {tabs.map((each) => (
          <Button
            key={each.name}
            variant="ghost"
            data-testid={`inspector-${each.name}`}
            aria-pressed={each === tab}
            className="aria-pressed:bg-ink/7 aria-pressed:text-ink"
            onClick={() => setTab(each)}
          >
            {each.title}
            {each.name !== "policy" && traffic[each.name].length > 0 && (
              <span className="text-xs font-normal text-faint tabular-nums">{traffic[each.name].length}</span>
            )}
          </Button>
        ))}
      </div>
      <section
        key={tab.name}
        aria-label={tab.title}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
        tabIndex={0}
        className="h-52 overflow-y-auto py-1 font-mono text-xs -outline-offset-2"
      >
        {policy && <Policy policy={policy} />}
        {[...entries].reverse().map((entry) => (
          <Row key={entry.serial} entry={entry} />
        ))}
        {!policy && entries.length === 0 && (
          <p className="flex h-full items-center justify-center font-sans text-sm text-faint">{tab.empty}</p>
        )}
      </section>
    </section>
  );
}
