import { api } from "@/shared/api";
import { loadPins, usePins } from "@/shared/pins";
import { Button, Callout, useAction } from "@/shared/ui";
import { PinRow } from "./PinRow";

/** The sidebar's group of pinned Apps. */
export default function PinList({ onOpen }: { onOpen: (id: number) => void }) {
  const pins = usePins((state) => state.pins);
  const problem = usePins((state) => state.problem);
  const openId = usePins((state) => state.openId);
  const { error, run, clearError } = useAction();
  const tabStop = openId || pins[0]?.id;

  return (
    <section aria-labelledby="pinned-apps" className="flex max-h-2/5 shrink-0 flex-col">
      <h2 id="pinned-apps" className="px-4 pt-3 pb-1 text-xs font-medium text-faint">
        Pinned Apps
      </h2>
      <ul className="flex min-h-0 flex-col gap-px overflow-y-auto px-2">
        {pins.map((pin) => (
          <PinRow
            key={pin.id}
            pin={pin}
            active={pin.id === openId}
            tabStop={pin.id === tabStop}
            onOpen={() => onOpen(pin.id)}
            onRename={(name) => run(() => api.RenamePin(pin.id, name))}
          />
        ))}
      </ul>
      {(problem || error) && (
        <Callout tone="danger" className="mx-2 mt-1">
          <p>{problem || error}</p>
          <Button className="mt-2" onClick={problem ? loadPins : clearError}>
            {problem ? "Try again" : "Close"}
          </Button>
        </Callout>
      )}
    </section>
  );
}
