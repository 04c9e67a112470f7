import type { SettingsView } from "@/shared/api";
import { RadioList, Section } from "@/shared/ui";
import { discoveryChoice } from "./discovery";
import { SettingChoice } from "./SettingChoice";
import { SettingText } from "./SettingText";

/** Settings for how Dowser finds servers. */
export function DiscoveryPanel({ view }: { view: SettingsView }) {
  return (
    <>
      <Section
        title={discoveryChoice.label}
        description="Dowser can ask a site directly which servers it publishes, and offer them. It installs nothing by itself."
      >
        <SettingChoice as={RadioList} {...discoveryChoice} />
      </Section>
      <SettingText
        setting="discovery_allow_hosts"
        label="Private hosts to allow"
        hint="Each is host:port, with commas between. Discovery may ask them, and the model may fetch from them without asking you."
        placeholder="localhost:8080"
        saved={view.values.discovery_allow_hosts.join(", ")}
      />
      <SettingText
        setting="directory_url"
        label="Registry"
        hint="The directory is downloaded from here, when you ask for that under Discovered."
        saved={view.values.directory_url}
      />
    </>
  );
}
