import { type ReactElement, useCallback, useId, useState } from "react";
import { api, type ChatModel, type Model, type SavedProvider } from "@/shared/api";
import { changeSetup } from "@/shared/chats";
import { useSettings } from "@/shared/settings";
import { Button, Callout, Select, useAction } from "@/shared/ui";
import { Popover } from "@/shared/ui/Popover";
import { useData } from "@/shared/useData";
import { effortLabel } from "./efforts";
import ModelPicker from "./ModelPicker";

/** While the environment fixes one of these, it decides the model of new chats, or holds that one's secrets. */
const defaultKeys = ["provider", "base_url", "model", "api_key", "headers"];

/** Shows only for a model that takes an effort, or that has been given one. */
function EffortRow({ model, onChange }: { model: Model; onChange: (model: Model) => void }) {
  const id = useId();
  const { provider, name, effort = "" } = model;
  const { data: levels = [] } = useData(
    useCallback(() => api.ModelEfforts({ provider, name }), [provider, name]),
  );
  if (levels.length === 0 && !effort) return null;
  return (
    <div className="grid grid-cols-[1fr_9rem] items-center gap-2 border-t border-line py-2 pr-2 pl-3">
      <label htmlFor={id} className="text-soft">
        Reasoning effort
      </label>
      <Select
        id={id}
        data-testid="model-effort"
        value={effort}
        onKeyDown={(event) => event.key.startsWith("Arrow") && event.stopPropagation()}
        onChange={({ target }) => onChange({ provider, name, effort: target.value })}
      >
        {[...new Set(["", ...levels, effort])].map((level) => (
          <option key={level} value={level}>
            {effortLabel(level)}
          </option>
        ))}
      </Select>
    </div>
  );
}

interface SwitcherProps {
  model: ChatModel;
  providers: SavedProvider[];
  onOpenSettings: () => void;
}

function Switcher({ model, providers, onOpenSettings, onDone }: SwitcherProps & { onDone: () => void }) {
  const { error, run } = useAction();
  const isDefaultFixed = useSettings((view) => view?.overridden.some((key) => defaultKeys.includes(key)));
  const provider = providers.find(({ id }) => id === model.provider);
  const isDefault = provider?.default && provider.model === model.name;

  function pick(picked: Model) {
    const isSame = picked.provider === model.provider && picked.name === model.name;
    // Each model has its own levels of effort.
    void run(() => changeSetup({ builtIn: { ...picked, effort: isSame ? model.effort : "" } }).then(onDone));
  }

  function makeDefault({ id, baseUrl, api: format }: SavedProvider) {
    void run(() =>
      api.SaveModel({ provider: id, baseUrl, api: format, model: model.name, apiKey: "" }).then(onDone),
    );
  }

  return (
    <>
      <ModelPicker chosen={model} onPick={pick} />
      {provider && !model.problem && (
        <EffortRow model={model} onChange={(builtIn) => run(() => changeSetup({ builtIn }))} />
      )}
      {error && (
        <Callout tone="danger" className="mx-2 mb-2">
          {error}
        </Callout>
      )}
      <div className="flex border-t border-line p-1">
        {provider && !isDefault && !isDefaultFixed && (
          <Button
            variant="ghost"
            data-testid="make-default"
            className="flex-1"
            onClick={() => makeDefault(provider)}
          >
            Use for new chats
          </Button>
        )}
        <Button
          variant="ghost"
          data-testid="manage-providers"
          className="flex-1"
          onClick={() => {
            onDone();
            onOpenSettings();
          }}
        >
          Manage providers
        </Button>
      </div>
    </>
  );
}

/** The choice of the open chat's model and effort. It is open when first mounted. */
export default function ModelPopover({ trigger, ...props }: SwitcherProps & { trigger: ReactElement }) {
  const [open, setOpen] = useState(true);
  return (
    <Popover
      trigger={trigger}
      open={open}
      onOpenChange={setOpen}
      aria-label="Model"
      data-testid="models"
      className="max-h-(--radix-popover-content-available-height) w-88"
    >
      <Switcher {...props} onDone={() => setOpen(false)} />
    </Popover>
  );
}
