import { useCallback, useState } from "react";
import type { Found } from "@/shared/found";
import type { Fold } from "./rows";

/** Which cards and folds are open. A row cannot hold that itself, since it is unmounted when it scrolls away. */
export function useOpenRows() {
  const [expanded, setExpanded] = useState<number[]>([]);
  // By member, since a fold grows at both ends: as calls finish, and as earlier pages load.
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set());

  const unfold = useCallback((id: number) => setUnfolded((ids) => new Set(ids).add(id)), []);
  const toggleItem = useCallback(
    (id: number) => {
      setExpanded((ids) => (ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]));
      // A card that someone is reading must not vanish when further calls make it part of a run.
      unfold(id);
    },
    [unfold],
  );
  // Opens what hides a search's match: its fold, and for a result its card.
  const reveal = useCallback(
    ({ itemId, source, attachment }: Found) => {
      if (source && !attachment) setExpanded((ids) => (ids.includes(itemId) ? ids : [...ids, itemId]));
      unfold(itemId);
    },
    [unfold],
  );
  const toggleFold = ({ members, open }: Fold) => {
    const next = new Set(unfolded);
    for (const { id } of members) {
      if (open) next.delete(id);
      else next.add(id);
    }
    setUnfolded(next);
  };
  return { expanded, unfolded, reveal, toggleItem, toggleFold };
}
