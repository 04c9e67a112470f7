import { type ComponentProps, useCallback } from "react";
import { type Access, api, type Confinement } from "@/shared/api";
import { setConfinement } from "@/shared/chats";
import { Callout, Switch, useAction } from "@/shared/ui";
import { Popover } from "@/shared/ui/Popover";
import { useData } from "@/shared/useData";
import { confinementNotes } from "./approvalWords";

type SwitchesProps = Confinement & { folder: string };

function Row({ about, ...control }: ComponentProps<typeof Switch> & { about: string }) {
  return (
    <div className="flex items-start gap-3">
      <div className="min-w-0 flex-1">
        <p className="font-medium">{control.label}</p>
        <p className="text-xs text-soft">{about}</p>
      </div>
      <div className="pt-0.5">
        <Switch {...control} />
      </div>
    </div>
  );
}

function Switches({ on, network, folder }: SwitchesProps) {
  const { data: confinability } = useData(useCallback(() => api.Confinability(folder), [folder]));
  const { busy, error, run } = useAction();
  const change = (access: Access) => {
    if (!busy) void run(() => setConfinement(access));
  };
  const notes = confinementNotes(confinability);
  return (
    <>
      <Row
        label="Work confined"
        about="Commands and edits need no approval in this chat. They can change only its folder, and cannot read your other files."
        data-testid="confine"
        on={on}
        disabled={!on && Boolean(confinability?.unavailable)}
        onChange={(wanted) => change(wanted ? "confined" : "unconfined")}
      />
      <Row
        label="Allow the network"
        about="Commands can then download, and can also send the folder’s files anywhere."
        data-testid="confine-network"
        on={network}
        disabled={!on}
        onChange={(wanted) => change(wanted ? "network" : "confined")}
      />
      {notes && (
        <Callout tone={confinability?.unavailable ? "warning" : "info"} className="text-xs">
          {notes}
        </Callout>
      )}
      {error && <Callout tone="danger">{error}</Callout>}
    </>
  );
}

/** The switches of the open chat's confinement. */
export default function ConfinementPopover({
  on,
  network,
  folder,
  ...popover
}: SwitchesProps & Pick<ComponentProps<typeof Popover>, "trigger" | "open" | "onOpenChange">) {
  return (
    <Popover
      {...popover}
      side="bottom"
      align="end"
      aria-label="Confinement"
      data-testid="confinement"
      className="max-h-(--radix-popover-content-available-height) w-80 gap-3 overflow-y-auto p-3"
    >
      <Switches on={on} network={network} folder={folder} />
    </Popover>
  );
}
