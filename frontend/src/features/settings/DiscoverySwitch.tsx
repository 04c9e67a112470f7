import { useSettings } from "@/shared/settings";
import { Segmented } from "@/shared/ui";
import { discoveryChoice } from "./discovery";
import { SettingChoice } from "./SettingChoice";

/** The discovery setting in one row, with the chosen mode explained. */
export function DiscoverySwitch() {
  const mode = useSettings((view) => view?.values.discovery_mode);
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
      <div className="min-w-0 flex-1 basis-48">
        <h3 className="font-medium">{discoveryChoice.label}</h3>
        <p aria-live="polite" className="text-xs text-soft">
          {discoveryChoice.options.find(({ value }) => value === mode)?.description}
        </p>
      </div>
      <SettingChoice as={Segmented} {...discoveryChoice} />
    </div>
  );
}
