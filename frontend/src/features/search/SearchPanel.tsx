import type { FormEvent } from "react";
import { api, type SearchEngine } from "@/shared/api";
import { useDraft } from "@/shared/chats";
import { Badge, Button, Callout, Input, Section, Spinner, useAction } from "@/shared/ui";
import { useData } from "@/shared/useData";

function EngineRow({ engine }: { engine: SearchEngine }) {
  const { id, title, privacy, state } = engine;
  const isOwn = id === "searxng";
  // An address may hold a password.
  const [typed, setTyped] = useDraft<string>({ key: `search/${id}`, secret: true });
  const address = typed ?? engine.address;
  const isMoved = address !== engine.address;
  const turnsOff = state === "on" && !isMoved;
  const { busy, error, run } = useAction();

  function submit(event: FormEvent) {
    event.preventDefault();
    if (busy || turnsOff) return;
    void run(async () => {
      await api.TurnOnWebSearch(id, isOwn ? address : "");
      if (isOwn) setTyped(undefined);
    });
  }

  return (
    <li data-testid="search-engine" data-engine={id} data-state={state}>
      <form className="flex flex-col gap-2 p-3" onSubmit={submit}>
        <div className="flex items-center gap-4">
          <div className="min-w-0 flex-1">
            <div className="flex items-center gap-2">
              <h4 className="font-semibold">{title}</h4>
              {state !== "off" && <Badge tone="accent">{state === "on" ? "On" : "On in some chats"}</Badge>}
            </div>
            <p className="text-xs text-soft">{privacy}</p>
          </div>
          {!turnsOff && (
            <Button type="submit" data-testid="search-on" aria-label={`Turn on ${title}`} busy={busy}>
              Turn on
            </Button>
          )}
        </div>
        {isOwn && (
          <Input
            aria-label="Address of your SearXNG"
            data-testid="searxng-address"
            placeholder="http://localhost:8888"
            value={address}
            readOnly={busy}
            onChange={(event) => setTyped(event.target.value)}
          />
        )}
        {error && <Callout tone="danger">{error}</Callout>}
      </form>
    </li>
  );
}

/** Web search, as a page of Settings: each engine, who sees its queries, and one click to turn it on. */
export function SearchPanel() {
  const { data: engines, error } = useData(api.SearchEngines, "servers");
  const turningOff = useAction();
  const problem = error || turningOff.error;
  const isOn = engines?.some(({ state }) => state !== "off");
  return (
    <Section
      title="Search engine"
      description={
        isOn
          ? "The model can search the web. Turning on another engine replaces this one."
          : "Lets the model search the web. Nothing is sent until you turn one on."
      }
      action={
        isOn && (
          <Button
            data-testid="search-off"
            busy={turningOff.busy}
            onClick={() => turningOff.run(api.TurnOffWebSearch)}
          >
            Turn off
          </Button>
        )
      }
    >
      {problem && <Callout tone="danger">{problem}</Callout>}
      {!engines && !error && <Spinner className="text-faint" />}
      <ul className="divide-y divide-line rounded-lg border border-line empty:hidden">
        {engines?.map((engine) => (
          <EngineRow key={engine.id} engine={engine} />
        ))}
      </ul>
    </Section>
  );
}
