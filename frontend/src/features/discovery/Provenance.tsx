import { TriangleAlert } from "lucide-react";
import type { Offer } from "@/shared/api";
import { useServerTitle } from "@/shared/serverTitles";
import { caution, howKnown } from "./words";

function Fact({ label, value, title }: { label: string; value: string; title?: string }) {
  return (
    <span title={title}>
      {label} <bdi className="font-medium text-soft">{value}</bdi>{" "}
    </span>
  );
}

/** How Dowser knows of an offer, and where it leads. `reuses` names the installed server that it would use. */
export function Provenance({ offer, reuses }: { offer: Offer; reuses?: string }) {
  const titleOf = useServerTitle();
  return (
    <p data-testid="provenance" className="mt-0.5 flex flex-wrap gap-x-3 text-xs text-faint wrap-anywhere">
      <Fact label={howKnown(offer)} value={offer.source} />
      {offer.endpointHost && (
        <Fact label={offer.api ? "Calls" : "Connects to"} value={offer.endpointHost} title={offer.endpoint} />
      )}
      {reuses && <Fact label="Already set up as" value={titleOf(reuses)} />}
    </p>
  );
}

/** Says so if an offer's server may not be its source's own. */
export function Caution({ offer }: { offer: Offer }) {
  const warning = caution(offer);
  if (!warning) return null;
  return (
    <p data-testid="nudge-off-site" className="mt-1 flex gap-1.5 text-xs text-warning wrap-anywhere">
      <TriangleAlert className="mt-px size-3.5" />
      <span>
        <bdi className="font-medium">{warning.host}</bdi> {warning.text}
      </span>
    </p>
  );
}
