import { useState } from "react";
import { api } from "@/shared/api";
import { count } from "@/shared/count";
import { useSettings } from "@/shared/settings";
import { Button, Callout, Empty, Input, Section, Spinner } from "@/shared/ui";
import ConfirmDialog from "@/shared/ui/ConfirmDialog";
import { useData } from "@/shared/useData";
import { SiteRow } from "./SiteRow";

const shownAtFirst = 50;
const filterFrom = 8;

async function readSites() {
  const [sites, chats] = await Promise.all([api.Sites(), api.Chats()]);
  return { sites, chatTitles: new Map(chats.map(({ id, title }) => [id, title])) };
}

/** Every site that discovery has asked, the latest first. */
export function SiteHistory() {
  const mode = useSettings((view) => view?.values.discovery_mode);
  const { data, error } = useData(readSites, "sites");
  const [filter, setFilter] = useState("");
  const [whole, setWhole] = useState(false);
  const [clearing, setClearing] = useState(false);
  const sites = data?.sites ?? [];
  const wanted = filter.trim().toLowerCase();
  const matching = sites.filter(({ name, offers }) =>
    [name, ...(offers ?? [])].join("\n").toLowerCase().includes(wanted),
  );
  const shown = whole ? matching : matching.slice(0, shownAtFirst);

  return (
    <Section
      title="Sites asked"
      description="Dowser asked these sites what they publish. It sent nothing of your chats."
      action={
        sites.some(({ muted }) => !muted) && (
          <Button data-testid="sites-clear" onClick={() => setClearing(true)}>
            Clear
          </Button>
        )
      }
    >
      {error && <Callout tone="danger">{error}</Callout>}
      {!data && !error && <Spinner className="text-faint" />}
      {(sites.length >= filterFrom || filter) && (
        <Input
          aria-label="Filter sites"
          placeholder="Filter by site or offer"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      {data && sites.length === 0 && (
        <Empty title="No sites yet">
          {mode === "off"
            ? "Discovery is off. Turn it on in Settings, under Discovery, or check a site yourself."
            : "A site is listed here once a chat touches it, or you check it."}
        </Empty>
      )}
      {sites.length > 0 && matching.length === 0 && (
        <Empty title="No site matches">Try a shorter filter.</Empty>
      )}
      {data && shown.length > 0 && (
        <ul className="divide-y divide-line rounded-lg border border-line">
          {shown.map((site) => (
            <SiteRow key={site.name} site={site} chatTitles={data.chatTitles} />
          ))}
        </ul>
      )}
      {shown.length < matching.length && (
        <Button onClick={() => setWhole(true)}>Show all {count(matching.length, "site")}</Button>
      )}
      {clearing && (
        <ConfirmDialog
          title="Clear the list of sites?"
          description="Dowser forgets what they answered, and may ask them again. Sites set to never, and all that you installed, stay."
          verb="Clear"
          onConfirm={api.ClearSites}
          onClose={() => setClearing(false)}
        />
      )}
    </Section>
  );
}
