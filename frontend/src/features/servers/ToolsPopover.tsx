import { Search } from "lucide-react";
import { type ReactElement, type ReactNode, useCallback, useState } from "react";
import { api, type Server, type Tool } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { useServerTitle } from "@/shared/serverTitles";
import { Badge, Button, Callout, Spinner, Switch, useAction } from "@/shared/ui";
import { Popover } from "@/shared/ui/Popover";
import { useData } from "@/shared/useData";

/** What the list of tools needs from the window. */
export interface ToolListProps {
  chatId: string;
  onPick: (tool: Tool) => void;
  onSwitch: (server: string, on: boolean) => Promise<void>;
  onOpenSettings: (tab: "servers" | "search") => void;
}

/** The model's way to ask for web search. A person has the button below the list. */
const offerSearchTool = "offer_search_engine";

const stateNotes = {
  idle: "Connecting…",
  connecting: "Connecting…",
  unauthorized: "Signed out. See Manage servers.",
  off: "Off in this chat",
};

interface ToolGroupProps {
  title: string;
  tools: Tool[];
  onPick: (tool: Tool) => void;
  control?: ReactNode;
  children?: ReactNode;
}

function ToolGroup({ title, tools, onPick, control, children }: ToolGroupProps) {
  if (tools.length === 0 && !control) return null;
  return (
    <div>
      <div className="flex items-center justify-between gap-2 px-2 pt-2 pb-1">
        <h3 className="truncate text-xs font-medium text-faint">{title}</h3>
        {control}
      </div>
      {children}
      {tools.map((tool) => (
        <button
          key={tool.catalogName}
          type="button"
          data-testid="catalog-tool"
          data-tool={tool.catalogName}
          className="block w-full rounded-md px-2 py-1.5 text-left hover:bg-fill focus-visible:bg-fill focus-visible:-outline-offset-2"
          onClick={() => onPick(tool)}
        >
          <span className="flex items-center gap-2">
            <span className="truncate font-medium">{tool.title || tool.name}</span>
            {tool.hasApp && <Badge tone="accent">App</Badge>}
          </span>
          <span className="block truncate text-xs text-soft">{tool.description}</span>
        </button>
      ))}
    </div>
  );
}

function ToolList({ chatId, onPick, onSwitch, onOpenSettings }: ToolListProps) {
  const { data: catalog, error } = useData(
    useCallback(() => api.Catalog(chatId), [chatId]),
    "servers",
  );
  const titleOf = useServerTitle();
  const [query, setQuery] = useState("");
  const matching = (tools: Tool[]) =>
    tools.filter(
      (tool) =>
        !tool.off &&
        tool.catalogName !== offerSearchTool &&
        `${tool.catalogName} ${titleOf(tool.server)} ${tool.title} ${tool.description}`
          .toLowerCase()
          .includes(query.trim().toLowerCase()),
    );
  const switching = useAction();
  const problem = error || switching.error;
  // One sorted list, so that a server keeps its place and the focus when it is switched.
  const servers = [
    ...(catalog?.servers ?? []),
    ...(catalog?.inactive ?? []).map((server) => ({ server, state: "off" as const, error: "", tools: [] })),
  ].sort((a, b) => titleOf(a.server.name).localeCompare(titleOf(b.server.name)));
  const first = catalog && matching([...servers.flatMap(({ tools }) => tools), ...catalog.builtin])[0];
  const switchOf = ({ name }: Server, on: boolean) => (
    <Switch
      label={`Use ${titleOf(name)} in this chat`}
      data-testid="chat-server"
      data-server={name}
      on={on}
      onChange={(next) => switching.run(() => onSwitch(name, next))}
    />
  );

  return (
    <>
      <div className="flex items-center gap-2 border-b border-line px-3">
        <Search className="size-3.5 text-faint" />
        <input
          aria-label="Find a tool"
          placeholder="Find a tool to run"
          spellCheck={false}
          className="h-9 min-w-0 flex-1 outline-none"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || !first) return;
            event.preventDefault();
            onPick(first);
          }}
        />
      </div>
      <div className="min-h-0 overflow-y-auto p-1">
        {problem && <Callout tone="danger">{problem}</Callout>}
        {!catalog && !error && <Spinner className="m-3 text-faint" />}
        {catalog && !first && <p className="p-2 text-faint">No tool matches.</p>}
        {servers.map(({ server, state, error: reason, tools }) => (
          <ToolGroup
            key={server.name}
            title={titleOf(server.name)}
            tools={matching(tools)}
            control={switchOf(server, state !== "off")}
            onPick={onPick}
          >
            {state !== "ready" && (
              <p className="line-clamp-3 px-2 pb-1.5 text-xs wrap-anywhere">
                {state === "failed" ? (
                  <span className="text-danger">{errorText(reason)}</span>
                ) : (
                  <span className="text-soft">{stateNotes[state]}</span>
                )}
              </p>
            )}
          </ToolGroup>
        ))}
        <ToolGroup title="Built in" tools={matching(catalog?.builtin ?? [])} onPick={onPick} />
      </div>
      <div className="flex border-t border-line p-1">
        <Button
          variant="ghost"
          className="flex-1"
          data-testid="open-web-search"
          onClick={() => onOpenSettings("search")}
        >
          Web search
        </Button>
        <Button variant="ghost" className="flex-1" onClick={() => onOpenSettings("servers")}>
          Manage servers
        </Button>
      </div>
    </>
  );
}

/** The tools that a chat can call. It is open when it mounts. */
export default function ToolsPopover({
  trigger,
  chatId,
  onPick,
  onSwitch,
  onOpenSettings,
}: ToolListProps & { trigger: ReactElement }) {
  const [open, setOpen] = useState(true);
  return (
    <Popover
      trigger={trigger}
      open={open}
      onOpenChange={setOpen}
      aria-label="Tools"
      className="max-h-[min(28rem,var(--radix-popover-content-available-height))] w-88"
    >
      <ToolList
        chatId={chatId}
        onSwitch={onSwitch}
        onPick={(tool) => {
          setOpen(false);
          onPick(tool);
        }}
        onOpenSettings={(tab) => {
          setOpen(false);
          onOpenSettings(tab);
        }}
      />
    </Popover>
  );
}
