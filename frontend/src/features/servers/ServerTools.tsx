import { api, type Tool } from "@/shared/api";
import { count } from "@/shared/count";
import { Badge, Callout, Switch, useAction } from "@/shared/ui";

/** A server's tools, each with its cost and its switch. */
export function ServerTools({ tools }: { tools: Tool[] }) {
  const { error, run } = useAction();
  return (
    <>
      {error && <Callout tone="danger">{error}</Callout>}
      <ul className="max-h-56 divide-y divide-line overflow-y-auto rounded-md border border-line text-xs">
        {tools.map((tool) => (
          <li
            key={tool.catalogName}
            data-testid="server-tool"
            data-tool={tool.name}
            className="flex h-8 items-center gap-2 px-2.5"
          >
            <span className="max-w-1/2 shrink-0 truncate font-mono">{tool.name}</span>
            {tool.hasApp && <Badge tone="accent">App</Badge>}
            <span title={tool.description} className="min-w-0 flex-1 truncate text-faint">
              {tool.description}
            </span>
            <span className="shrink-0 text-faint tabular-nums">{count(tool.tokens, "token")}</span>
            <Switch
              label={`Offer ${tool.name}`}
              on={!tool.off}
              onChange={(on) => run(() => api.SetToolEnabled(tool.server, tool.name, on))}
            />
          </li>
        ))}
      </ul>
    </>
  );
}
