import type { ComponentType } from "react";
import { overriddenNote, saveSetting, useSettings } from "@/shared/settings";
import { Callout, type ChoiceProps, useAction } from "@/shared/ui";

interface SettingChoiceProps extends Pick<ChoiceProps<string>, "label" | "testId" | "options"> {
  setting: "discovery_mode" | "approval_mode" | "theme";
  as: ComponentType<ChoiceProps<string>>;
}

/** A setting with a few values, saved as soon as one is chosen. */
export function SettingChoice({ setting, as: Control, ...rest }: SettingChoiceProps) {
  const value = useSettings((view) => view?.values[setting] ?? "");
  const overridden = useSettings((view) => view?.overridden.includes(setting));
  const { error, run } = useAction();
  return (
    <>
      <Control
        {...rest}
        value={value}
        disabled={overridden}
        onChange={(next) => run(() => saveSetting(setting, next))}
      />
      {overridden && <p className="basis-full text-xs text-faint">{overriddenNote(setting)}</p>}
      {error && (
        <Callout tone="danger" className="basis-full">
          {error}
        </Callout>
      )}
    </>
  );
}
