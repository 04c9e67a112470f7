import { RadioList, Section } from "@/shared/ui";
import { discoveryChoice } from "./discovery";
import { SettingChoice } from "./SettingChoice";

const approvalModes = [
  { value: "ask", label: "Ask first", description: "You approve a call once, always or not at all." },
  {
    value: "auto",
    label: "Run without asking",
    description: "Models and Apps call any installed tool. Installs still need your click.",
  },
];

/** Settings for what happens in a chat. */
export function ChatPanel() {
  return (
    <>
      <Section
        title={discoveryChoice.label}
        description="Dowser can ask a site directly which servers it publishes, and offer them. It installs nothing by itself."
      >
        <SettingChoice as={RadioList} {...discoveryChoice} />
      </Section>
      <Section title="Tool approval" description="What happens when a model or an App wants to call a tool.">
        <SettingChoice
          as={RadioList}
          setting="approval_mode"
          label="Tool approval"
          testId="approval-mode"
          options={approvalModes}
        />
      </Section>
    </>
  );
}
