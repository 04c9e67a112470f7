import { Section, Segmented } from "@/shared/ui";
import { SettingChoice } from "./SettingChoice";

const themes = [
  { value: "system", label: "System" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

/** Settings for how the window looks. */
export function AppearancePanel() {
  return (
    <Section title="Theme" description="Apps in a chat follow it too.">
      <SettingChoice as={Segmented} setting="theme" label="Theme" testId="theme" options={themes} />
    </Section>
  );
}
