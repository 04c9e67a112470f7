import { RadioList, Section } from "@/shared/ui";
import { SettingChoice } from "./SettingChoice";

const approvalModes = [
  { value: "ask", label: "Ask first", description: "You approve a call once, always or not at all." },
  {
    value: "auto",
    label: "Run without asking",
    description: "Models and Apps call any installed tool. Installs still need your click.",
  },
];

/** The setting that says whether a call needs approval. */
export function ApprovalMode() {
  return (
    <Section title="Tool approval" description="What happens when a model or an App wants to call a tool.">
      <SettingChoice
        as={RadioList}
        setting="approval_mode"
        label="Tool approval"
        testId="approval-mode"
        options={approvalModes}
      />
    </Section>
  );
}
