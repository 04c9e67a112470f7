import { BellOff } from "lucide-react";
import { api, type Site } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { Button, Callout, cx, IconButton, useAction } from "@/shared/ui";
import { FixtureBadge } from "./FixtureBadge";
import { offerTitle, when } from "./words";

const states = {
  found: { label: "Found", dot: "bg-success" },
  nothing: { label: "Nothing published", dot: "bg-control" },
  unreachable: { label: "Unreachable", dot: "bg-warning" },
  refused: { label: "Address refused", dot: "bg-danger" },
  muted: { label: "Never asked again", dot: "bg-control" },
};

/** One site: when it was asked, what came of it, and what of that was turned down. */
export function SiteRow({ site, chatTitles }: { site: Site; chatTitles: ReadonlyMap<string, string> }) {
  const { error, run } = useAction();
  const state = site.muted ? "muted" : site.outcome;
  const dismissed = site.muted ? [] : (site.dismissed ?? []);
  const offers = site.offers?.join(", ");
  return (
    <li data-testid="site-row" data-state={state} className="flex flex-col gap-1.5 px-3 py-2">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <h4 title={site.name} className="truncate font-semibold">
              {site.name}
            </h4>
            <span className="flex shrink-0 items-center gap-1.5 text-xs text-soft">
              <span className={cx("size-1.5 rounded-full", states[state].dot)} />
              {states[state].label}
            </span>
            {site.fixture && <FixtureBadge />}
          </div>
          {offers && (
            <p title={offers} className="line-clamp-2 text-xs text-soft wrap-anywhere">
              {offers}
            </p>
          )}
          {site.detail && <p className="text-xs text-faint wrap-anywhere">{errorText(site.detail)}</p>}
        </div>
        {site.probedAt > 0 && (
          <time
            dateTime={new Date(site.probedAt).toISOString()}
            className="shrink-0 text-xs text-faint tabular-nums"
          >
            {when(site.probedAt)}
          </time>
        )}
        {site.muted ? (
          <Button data-testid="site-allow" onClick={() => run(() => api.UnmuteSite(site.name))}>
            Allow again
          </Button>
        ) : (
          <IconButton
            label={`Never for ${site.name}`}
            data-testid="site-never"
            onClick={() => run(() => api.MuteSite(site.name))}
          >
            <BellOff className="size-3.5" />
          </IconButton>
        )}
      </div>
      {dismissed.length > 0 && (
        <ul aria-label="Dismissed offers" className="rounded-md bg-panel pl-2.5 text-xs">
          {dismissed.map(({ id, chatId, offer }) => (
            <li key={id} data-testid="site-dismissed" className="flex items-center gap-2">
              <p className="min-w-0 flex-1 truncate text-faint">
                <bdi className="font-medium text-ink">{offerTitle(offer)}</bdi> was dismissed in{" "}
                <bdi>{chatTitles.get(chatId) || "a chat"}</bdi>
              </p>
              <Button variant="ghost" data-testid="site-restore" onClick={() => run(() => api.Restore(id))}>
                <span className="text-xs">Restore</span>
              </Button>
            </li>
          ))}
        </ul>
      )}
      {error && <Callout tone="danger">{error}</Callout>}
    </li>
  );
}
