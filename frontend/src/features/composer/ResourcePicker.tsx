import { Search } from "lucide-react";
import { useCallback, useState } from "react";
import { api, type Catalog, type Resource } from "@/shared/api";
import { changeAttachments, useChats } from "@/shared/chats";
import { bestFirst } from "@/shared/rank";
import { useServerTitle } from "@/shared/serverTitles";
import { Callout, moveFocus, Spinner, useAction } from "@/shared/ui";
import { Dialog, DialogTitle } from "@/shared/ui/Dialog";
import { useData } from "@/shared/useData";

const maxShown = 200;

function emptyText(catalog?: Catalog): string {
  if (catalog?.servers.length !== 0) return "This chat’s servers offer nothing to attach.";
  return catalog.inactive?.length
    ? "No server is on in this chat. Switch one on under Tools."
    : "Servers can offer documents to attach. This chat has no server yet.";
}

/** A dialog that attaches one of the resources of the open chat's servers. */
export default function ResourcePicker({ onClose }: { onClose: () => void }) {
  const chatId = useChats((state) => state.activeId);
  const { data: list, error } = useData(
    useCallback(() => api.Resources(chatId), [chatId]),
    "servers",
  );
  const { data: catalog } = useData(
    useCallback(() => api.Catalog(chatId), [chatId]),
    "servers",
  );
  const titleOf = useServerTitle();
  const resources = list?.resources;
  const [query, setQuery] = useState("");
  const reading = useAction();
  const problem = error || reading.error;
  const found = (resources ?? []).filter((resource) =>
    [...Object.values(resource), titleOf(resource.server)]
      .join(" ")
      .toLowerCase()
      .includes(query.trim().toLowerCase()),
  );
  const connecting = (catalog?.servers ?? [])
    .filter(({ state }) => state === "connecting")
    .map(({ server }) => titleOf(server.name));
  const matching = bestFirst(found, query, ({ name, uri }) => name || uri);

  // Reading may need a sign-in, which is asked for under this dialog.
  const asking = useChats((state) =>
    state.waiting.some((approval) => approval.chatId === chatId && approval.kind === "signIn"),
  );
  if (asking && reading.busy) return null;

  function attach({ server, uri }: Resource) {
    if (reading.busy) return;
    void reading.run(async () => {
      const read = await api.Attach(chatId, server, uri);
      changeAttachments(chatId, (old) => [...old, ...read]);
      onClose();
    });
  }

  return (
    <Dialog
      data-testid="resources"
      aria-describedby={undefined}
      className="h-96 max-w-lg flex-col"
      onClose={onClose}
      onKeyDown={moveFocus}
    >
      <DialogTitle className="sr-only">Attach a resource</DialogTitle>
      <div className="flex items-center gap-2 border-b border-line px-3">
        {reading.busy ? <Spinner className="text-faint" /> : <Search className="size-3.5 text-faint" />}
        <input
          aria-label="Find a resource"
          placeholder="Find a resource to attach"
          spellCheck={false}
          className="h-11 min-w-0 flex-1 outline-none"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && matching[0] && attach(matching[0])}
        />
      </div>
      {problem && (
        <Callout tone="danger" className="m-2">
          {problem}
        </Callout>
      )}
      <div className="flex min-h-0 flex-1 flex-col overflow-y-auto p-1">
        {list?.gaps?.map((gap) => (
          <p key={gap} data-testid="resources-gap" className="p-2 text-xs break-words text-soft">
            {gap}
          </p>
        ))}
        {!resources && !error && (
          <p role="status" className="m-auto flex items-center gap-2 text-faint">
            <Spinner />
            {connecting.length > 0 && `Connecting to ${new Intl.ListFormat("en").format(connecting)}…`}
          </p>
        )}
        {resources && matching.length === 0 && (resources.length > 0 || !list?.gaps) && (
          <p className="m-auto px-6 text-center text-faint">
            {resources.length > 0 ? "No resource matches." : emptyText(catalog)}
          </p>
        )}
        {matching.slice(0, maxShown).map((resource, index) => (
          <button
            key={index}
            type="button"
            data-testid="resource"
            title={resource.uri}
            className="rounded-md px-2 py-1.5 text-left hover:bg-fill focus-visible:bg-fill focus-visible:-outline-offset-2"
            onClick={() => attach(resource)}
          >
            <span className="flex items-baseline justify-between gap-3">
              <span className="truncate font-medium">{resource.name || resource.uri}</span>
              <span className="shrink-0 text-xs text-faint">{titleOf(resource.server)}</span>
            </span>
            <span className="block truncate text-xs text-soft">{resource.description || resource.uri}</span>
          </button>
        ))}
        {matching.length > maxShown && (
          <p className="p-2 text-xs text-faint">
            {(matching.length - maxShown).toLocaleString()} more. Type to narrow the list.
          </p>
        )}
      </div>
    </Dialog>
  );
}
