import { useEffect, useState } from "react";
import { api, type Nudge } from "@/shared/api";
import { useAction } from "@/shared/ui";
import { discardValues } from "./useOfferValues";

/** What the user last turned down. */
export interface Declined {
  nudges: Nudge[];
  /** Whether Undo has to restore `nudges`; those hidden by a mute alone come back with their site. */
  dismissed: boolean;
  mutedSite?: string;
}

/** Dismisses nudges and mutes sites, and keeps the last of these for Undo until the next turn starts. */
export function useDecline(shown: Nudge[], running: boolean, onSettled: () => void) {
  const [declined, setDeclined] = useState<Declined>();
  const { busy, error, run } = useAction();
  const onScreen = shown.some(({ id }) => declined?.nudges.some((nudge) => nudge.id === id));

  useEffect(() => {
    if (running) setDeclined(undefined);
  }, [running]);

  // The nudges may be brought back from the Discovered page, which leaves nothing to undo.
  useEffect(() => {
    if (!declined || onScreen) return;
    return () => setDeclined((current) => (current === declined ? undefined : current));
  }, [declined, onScreen]);

  function settle(action: () => Promise<unknown>, next?: Declined) {
    if (busy) return;
    void run(async () => {
      await action();
      next?.nudges.forEach(discardValues);
      setDeclined(next);
      onSettled();
    });
  }

  async function undo() {
    if (declined?.mutedSite) await api.UnmuteSite(declined.mutedSite);
    if (declined?.dismissed) await Promise.all(declined.nudges.map(({ id }) => api.Restore(id)));
  }

  return {
    declined: onScreen ? undefined : declined,
    error,
    dismiss: (nudges: Nudge[]) =>
      settle(() => Promise.all(nudges.map(({ id }) => api.Dismiss(id))), { nudges, dismissed: true }),
    mute: (site: string, what: Declined) => settle(() => api.MuteSite(site), { ...what, mutedSite: site }),
    undo: () => settle(undo),
    forget: () => settle(async () => {}),
  };
}
