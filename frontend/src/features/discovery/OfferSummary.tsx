import { BookOpen, KeyRound, Radar, TriangleAlert } from "lucide-react";
import type { Nudge } from "@/shared/api";
import { count } from "@/shared/count";
import { Badge, cx } from "@/shared/ui";
import { FixtureBadge } from "./FixtureBadge";
import { offerTitle } from "./words";

function Fact({ label, value, title }: { label: string; value: string; title?: string }) {
  return (
    <span title={title}>
      {label} <bdi className="font-medium text-soft">{value}</bdi>{" "}
    </span>
  );
}

/** What a site offers, who offers it and where it leads. */
export function OfferSummary({ nudge: { offer, reuses }, whole }: { nudge: Nudge; whole?: boolean }) {
  const skills = offer.skills ?? [];
  const Icon = skills.length > 0 ? BookOpen : Radar;
  const description = offer.description || skills.map(({ name }) => name).join(", ");
  const title = offerTitle(offer);
  const skillCount = count(skills.length, "skill");
  return (
    <div className="flex min-w-0 flex-1 basis-72 gap-2.5">
      <Icon className="mt-0.5 text-accent" />
      <div className="min-w-0 flex-1">
        <div className="flex items-center gap-2">
          <h2 className="truncate font-semibold">{title}</h2>
          {skills.length > 0 && title !== skillCount && <Badge>{skillCount}</Badge>}
          {offer.demo && <Badge tone="accent">Demo</Badge>}
          {offer.fixture && <FixtureBadge />}
          {!reuses && (offer.auth === "header" || offer.auth === "oauth") && (
            <Badge tone="warning">
              <KeyRound className="size-3" />
              auth required
            </Badge>
          )}
        </div>
        <p title={description} className={cx("text-soft wrap-anywhere", !whole && "line-clamp-2")}>
          {description}
        </p>
        <p className="mt-0.5 flex flex-wrap gap-x-3 text-xs text-faint wrap-anywhere">
          <Fact label={offer.fixture ? "Bundled for" : "Found on"} value={offer.source} />
          {skills.length === 0 && (
            <Fact label="Connects to" value={offer.endpointHost} title={offer.endpoint} />
          )}
          {reuses && <Fact label="Already set up as" value={reuses} />}
        </p>
        {offer.offSite && (
          <p data-testid="nudge-off-site" className="mt-1 flex gap-1.5 text-xs text-warning wrap-anywhere">
            <TriangleAlert className="mt-px size-3.5" />
            <span>
              <bdi className="font-medium">{offer.endpointHost}</bdi> is on another domain than the site. Go
              on only if you trust both.
            </span>
          </p>
        )}
      </div>
    </div>
  );
}
