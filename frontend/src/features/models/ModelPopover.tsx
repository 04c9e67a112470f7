import { type ReactElement, useState } from "react";
import type { SettingsView } from "@/shared/api";
import { overriddenNote, saveSetting } from "@/shared/settings";
import { Button, Callout, Input, useAction } from "@/shared/ui";
import { Popover } from "@/shared/ui/Popover";
import { ModelList } from "./ModelList";

interface ModelPopoverProps {
  trigger: ReactElement;
  view: SettingsView;
  onOpenSettings: () => void;
}

function Switcher({ view, onDone }: { view: SettingsView; onDone: () => void }) {
  const [filter, setFilter] = useState("");
  const { error, run } = useAction();
  const { provider, base_url, model } = view.values;
  if (view.overridden.includes("model")) return <p className="p-3 text-soft">{overriddenNote("model")}</p>;
  const pick = (name: string) => void run(() => saveSetting("model", name).then(onDone));
  return (
    <form
      className="flex min-h-0 flex-col"
      onSubmit={(event) => {
        event.preventDefault();
        // Enter takes the first match, or with none the name as typed.
        const list = event.currentTarget.querySelector("fieldset[aria-busy=false]");
        if (list && filter.trim()) pick(list.querySelector("button")?.textContent ?? filter.trim());
      }}
    >
      <div className="px-2 pt-2">
        <Input
          aria-label="Find a model"
          data-testid="find-model"
          placeholder="Find a model"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      </div>
      <ModelList
        className="max-h-64"
        source={{ provider, baseUrl: base_url, apiKey: "" }}
        filter={filter}
        chosen={model}
        onPick={pick}
      />
      {error && (
        <Callout tone="danger" className="mx-2 mb-2">
          {error}
        </Callout>
      )}
    </form>
  );
}

/** The provider's models, to switch between. It is open when first mounted. */
export default function ModelPopover({ trigger, view, onOpenSettings }: ModelPopoverProps) {
  const [open, setOpen] = useState(true);
  return (
    <Popover
      trigger={trigger}
      open={open}
      onOpenChange={setOpen}
      aria-label="Model"
      data-testid="models"
      className="max-h-(--radix-popover-content-available-height) w-80"
    >
      <Switcher view={view} onDone={() => setOpen(false)} />
      <div className="flex border-t border-line p-1">
        <Button
          variant="ghost"
          className="flex-1"
          onClick={() => {
            setOpen(false);
            onOpenSettings();
          }}
        >
          Change provider or key
        </Button>
      </div>
    </Popover>
  );
}
