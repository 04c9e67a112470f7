import { useEffect, useEffectEvent } from "react";
import { onEvents } from "@/shared/api";
import { Callout } from "@/shared/ui";
import { useStorageProblems } from "./storage";

/** Says when an App's localStorage cannot be saved, and reports when the person has cleared it. */
export function StorageNotice({ storageId, onCleared }: { storageId: number; onCleared: () => void }) {
  const problem = useStorageProblems((all) => all[storageId]);
  const cleared = useEffectEvent(onCleared);
  useEffect(
    () =>
      onEvents((batch) => {
        if (batch.some((event) => event.type === "appStorageCleared" && event.appStorageId === storageId))
          cleared();
      }),
    [storageId],
  );
  if (!problem) return null;
  return (
    <div data-testid="app-storage-problem" className="my-2">
      <Callout tone="danger">Dowser could not save this App’s data: {problem}</Callout>
    </div>
  );
}
