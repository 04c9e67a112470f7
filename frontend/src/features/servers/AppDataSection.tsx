import { useState } from "react";
import { api } from "@/shared/api";
import { useServerTitle } from "@/shared/serverTitles";
import { Button, Callout, Section } from "@/shared/ui";
import ConfirmDialog from "@/shared/ui/ConfirmDialog";
import { useData } from "@/shared/useData";

/** For the form that edits a server: says what a new address or command would delete. */
export function AppDataWarning({ server }: { server: string }) {
  const { data: uses } = useData(api.AppStorageUses, "servers");
  if (!uses?.some((use) => use.server === server)) return null;
  return (
    <p data-testid="app-data-warning" className="text-xs text-soft">
      Another address, command or folder makes this another server, and deletes the data that its Apps have
      saved.
    </p>
  );
}

/** The servers whose Apps have saved something in localStorage, which can be cleared. */
export function AppDataSection() {
  const { data: uses, error } = useData(api.AppStorageUses, "servers");
  const titleOf = useServerTitle();
  const [clearing, setClearing] = useState<string>();
  if (!uses?.length && !error) return null;
  return (
    <Section title="Data saved by Apps" description="Only a server’s own Apps can read what they save.">
      {error && <Callout tone="danger">{error}</Callout>}
      <ul className="divide-y divide-line rounded-lg border border-line empty:hidden">
        {uses?.map(({ server, size }) => (
          <li key={server} data-testid="app-data" className="flex items-center gap-2 px-3 py-2">
            <div className="min-w-0 flex-1">
              <p className="truncate font-medium">{titleOf(server)}</p>
              <p className="text-xs text-faint">{Math.ceil(size / 1024).toLocaleString()} KB of 5 MB</p>
            </div>
            <Button
              data-testid="app-data-clear"
              aria-label={`Clear the App data of ${titleOf(server)}`}
              onClick={() => setClearing(server)}
            >
              Clear
            </Button>
          </li>
        ))}
      </ul>
      {clearing && (
        <ConfirmDialog
          title={`Clear the App data of ${titleOf(clearing)}?`}
          description="What its Apps have saved for all chats, such as settings or notes, is deleted. Those that are running start again."
          verb="Clear"
          onConfirm={() => api.ClearAppStorage(clearing)}
          onClose={() => setClearing(undefined)}
        />
      )}
    </Section>
  );
}
