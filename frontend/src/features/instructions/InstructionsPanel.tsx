import type { SettingsView } from "@/shared/api";
import { overriddenNote, saveSetting } from "@/shared/settings";
import { Section } from "@/shared/ui";
import { InstructionsForm } from "./InstructionsForm";

/** The standing instructions, as a page of Settings. */
export function InstructionsPanel({ view }: { view: SettingsView }) {
  return (
    <Section title="Standing instructions" description="The model is told these in every chat.">
      <InstructionsForm
        draftKey={{ key: "standing-instructions" }}
        label="Standing instructions"
        placeholder="I live in Lisbon and use metric units. Keep answers short."
        testId="standing-instructions"
        rows={9}
        saved={view.values.instructions}
        fixedBy={view.overridden.includes("instructions") ? overriddenNote("instructions") : undefined}
        onSave={(text) => saveSetting("instructions", text)}
      />
      <p className="text-xs text-faint">
        A chat with a folder also gets that folder’s AGENTS.md, or else its CLAUDE.md. To add instructions for
        one chat, or to read all that its model is told, choose Instructions at the top of that chat.
      </p>
    </Section>
  );
}
