import { Check } from "lucide-react";
import { type ComponentProps, type ReactElement, type ReactNode, useState } from "react";
import { api, type Setup } from "@/shared/api";
import { useSettings } from "@/shared/settings";
import { Button, Callout, cx, Spinner, useAction } from "@/shared/ui";
import { Popover } from "@/shared/ui/Popover";
import { useData } from "@/shared/useData";
import { AgentChoices } from "./AgentChoices";

/** What the choice of agent needs from the window. */
export interface SetupProps {
  setup: Setup;
  running: boolean;
  onChange: (change: Setup) => Promise<void>;
  onOpenSettings: (tab: "model" | "agents") => void;
}

function Group({ title, disabled, children }: { title: string; disabled?: boolean; children: ReactNode }) {
  return (
    <fieldset disabled={disabled} className="min-w-0 disabled:opacity-60">
      <legend className="px-2 pt-2 pb-1 text-xs font-medium text-faint">{title}</legend>
      {children}
    </fieldset>
  );
}

type OptionProps = ComponentProps<"button"> & { name: string; note?: string; chosen: boolean };

function Option({ name, note, chosen, ...rest }: OptionProps) {
  return (
    <button
      type="button"
      aria-pressed={chosen}
      title={note}
      className="flex h-8 w-full items-center gap-2 rounded-md px-2 text-left enabled:hover:bg-fill focus-visible:bg-fill focus-visible:-outline-offset-2"
      {...rest}
    >
      <span className="max-w-2/3 shrink-0 truncate font-medium">{name}</span>
      <span className="min-w-0 flex-1 truncate text-xs text-faint">{note}</span>
      <Check className={cx("size-3.5 text-accent", !chosen && "invisible")} />
    </button>
  );
}

function Choices({ setup, running, onChange, onOpenSettings }: SetupProps) {
  const { data: agents, error: listError } = useData(api.Agents, "settings");
  const usual = useSettings((view) => (view?.modelReady ? view.values.model : "no model yet"));
  const model = setup.builtIn?.name ?? usual;
  const { error, run } = useAction();
  const change = (next: Setup) => void run(() => onChange(next));
  return (
    <>
      <div className="overflow-y-auto p-1">
        <Group title={running ? "Agent · can be changed after this turn" : "Agent"} disabled={running}>
          <Option
            data-testid="agent-dowser"
            name="Dowser"
            note={`Built in, with ${model}`}
            chosen={!setup.agent}
            onClick={() => change({ agent: "" })}
          />
          {agents
            ?.filter(({ id, available }) => available || id === setup.agent)
            .map(({ id, name, available }) => (
              <Option
                key={id}
                data-testid={`agent-${id}`}
                name={name}
                note={available ? undefined : "Not installed"}
                chosen={id === setup.agent}
                onClick={() => change({ agent: id })}
              />
            ))}
          {!agents && !listError && <Spinner className="m-2 text-faint" />}
        </Group>
        {setup.agent && <AgentChoices key={setup.agent} setup={setup} onChange={change} />}
      </div>
      {(error || listError) && (
        <Callout tone="danger" className="mx-3 mb-3">
          {error || listError}
        </Callout>
      )}
      <div className="flex border-t border-line p-1">
        <Button variant="ghost" className="flex-1" onClick={() => onOpenSettings("model")}>
          Model settings
        </Button>
        <Button variant="ghost" className="flex-1" onClick={() => onOpenSettings("agents")}>
          Manage agents
        </Button>
      </div>
    </>
  );
}

/** The choice of a chat's agent, and of what that offers. It is open when first mounted. */
export default function AgentPopover({ trigger, ...props }: SetupProps & { trigger: ReactElement }) {
  const [open, setOpen] = useState(true);
  return (
    <Popover
      trigger={trigger}
      open={open}
      onOpenChange={setOpen}
      aria-label="Agent"
      data-testid="agents"
      className="max-h-(--radix-popover-content-available-height) w-88"
    >
      <Choices
        {...props}
        onOpenSettings={(tab) => {
          setOpen(false);
          props.onOpenSettings(tab);
        }}
      />
    </Popover>
  );
}
