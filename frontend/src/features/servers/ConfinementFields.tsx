import { X } from "lucide-react";
import { useState } from "react";
import { api, type ConfinementPlan, type ServerConfinement } from "@/shared/api";
import { reveal } from "@/shared/reveal";
import { Button, Checkbox, Field, IconButton, Input, Switch, useAction } from "@/shared/ui";

interface ConfinementProps {
  plan: ConfinementPlan;
  value: ServerConfinement;
}

/** What a plan leaves out or cannot enforce. */
export function ConfinementWarnings({ plan, value }: ConfinementProps) {
  const withheld = (plan.withheld ?? []).filter((path) => !value.granted?.some((one) => one.path === path));
  const warnings = value.on
    ? [
        ...withheld.map((path) => `It names ${reveal(path)}, which it gets only if you grant it.`),
        ...(plan.gaps ?? []),
      ]
    : [];
  if (value.on && value.granted?.some(({ readOnly }) => !readOnly)) {
    warnings.push(
      "In a folder that it may change, it can add a file that other programs run, such as .envrc.",
    );
  }
  if (plan.unavailable) warnings.unshift(`It cannot be confined. ${plan.unavailable}`);
  return warnings.map((warning) => (
    <p key={warning} data-testid="confine-warning" className="text-xs text-warning wrap-anywhere">
      {warning}
    </p>
  ));
}

/** The controls for what a local server may touch. */
export function ConfinementFields({
  plan,
  value,
  onChange,
}: ConfinementProps & { onChange: (value: ServerConfinement) => void }) {
  const [typed, setTyped] = useState("");
  const { error, run, clearError } = useAction();
  const granted = value.granted ?? [];
  const others = (path: string) => granted.filter((one) => one.path !== path);

  async function grant(text: string) {
    if (!text.trim()) return;
    const path = await api.GrantablePath(text);
    setTyped("");
    if (others(path).length === granted.length) onChange({ ...value, granted: [...granted, { path }] });
  }

  return (
    <div data-testid="confine" className="flex flex-col gap-3 rounded-md border border-line p-3 text-sm">
      <SwitchRow
        label="Confine"
        testId="confine-on"
        hint={
          value.on
            ? "It has a folder of its own, and only the files that you grant."
            : "It runs with all of your rights, and can read and change your files."
        }
        on={value.on}
        disabled={Boolean(plan.unavailable) && !value.on}
        onChange={(on) => onChange({ ...value, on })}
      />
      {value.on && (
        <>
          <SwitchRow
            label="Network"
            testId="confine-network"
            hint={
              value.noNetwork
                ? "Off, except to download its package once."
                : "It can reach the Internet, your network and this computer’s ports."
            }
            on={!value.noNetwork}
            onChange={(on) => onChange({ ...value, noNetwork: !on })}
          />
          <Field label="Granted folders and files" error={error}>
            {(control) => (
              <>
                <ul className="flex flex-col gap-1.5 pb-1 empty:hidden">
                  {granted.map(({ path, readOnly }) => (
                    <li key={path} data-testid="confine-granted" className="flex items-center gap-2 text-xs">
                      <span className="min-w-0 flex-1 font-mono wrap-anywhere">{reveal(path)}</span>
                      {/* biome-ignore lint/a11y/noLabelWithoutControl: Checkbox is an input. */}
                      <label className="flex shrink-0 gap-1.5 leading-4.5 text-soft">
                        <Checkbox
                          data-testid="confine-read-only"
                          checked={Boolean(readOnly)}
                          onChange={({ target }) =>
                            onChange({
                              ...value,
                              granted: granted.map((one) =>
                                one.path === path ? { path, readOnly: target.checked } : one,
                              ),
                            })
                          }
                        />
                        Read only
                      </label>
                      <IconButton
                        label={`Take back ${path}`}
                        data-testid="confine-revoke"
                        onClick={() => onChange({ ...value, granted: others(path) })}
                      >
                        <X className="size-3.5" />
                      </IconButton>
                    </li>
                  ))}
                </ul>
                <div className="flex items-center gap-2">
                  <Input
                    {...control}
                    data-testid="confine-path"
                    placeholder="~/notes"
                    value={typed}
                    onChange={({ target }) => {
                      setTyped(target.value);
                      clearError();
                    }}
                    onKeyDown={(event) => {
                      if (event.key !== "Enter") return;
                      event.preventDefault(); // Or it would send the form around it.
                      void run(() => grant(typed));
                    }}
                  />
                  <Button
                    data-testid="confine-grant"
                    onClick={() => run(async () => grant(typed.trim() || (await api.ChooseFolder())))}
                  >
                    {typed.trim() ? "Grant" : "Choose…"}
                  </Button>
                </div>
              </>
            )}
          </Field>
        </>
      )}
      <ConfinementWarnings plan={plan} value={value} />
    </div>
  );
}

interface SwitchRowProps {
  label: string;
  hint: string;
  testId: string;
  on: boolean;
  disabled?: boolean;
  onChange: (on: boolean) => void;
}

function SwitchRow({ hint, testId, ...control }: SwitchRowProps) {
  return (
    <div className="flex items-center gap-3">
      <div className="min-w-0 flex-1">
        <p className="font-medium">{control.label}</p>
        <p className="text-xs text-faint">{hint}</p>
      </div>
      <Switch data-testid={testId} {...control} />
    </div>
  );
}
