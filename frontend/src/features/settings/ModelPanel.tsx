import { Check } from "lucide-react";
import { type ComponentProps, type FormEvent, useState } from "react";
import type { SettingsView } from "@/shared/api";
import { overriddenNote, saveSetting } from "@/shared/settings";
import { Button, Callout, Field, Input, Section, useAction } from "@/shared/ui";

// The address is saved first: if it is refused, nothing else has changed.
const keys = ["base_url", "model", "api_key"] as const;

type Key = (typeof keys)[number];

/** Settings for the model. The key can be replaced or removed, but never read back. */
export function ModelPanel({ view }: { view: SettingsView }) {
  const [edits, setEdits] = useState<Partial<Record<Key, string>>>({});
  const [saved, setSaved] = useState(false);
  const { busy, error, run } = useAction();
  const texts = { base_url: view.values.base_url, model: view.values.model, api_key: "", ...edits };
  const fixed = (key: string) => view.overridden.includes(key);

  function submit(event: FormEvent) {
    event.preventDefault();
    setSaved(false);
    void run(async () => {
      for (const key of keys) {
        const value = edits[key]?.trim();
        if (value || (value === "" && key !== "api_key")) await saveSetting(key, value);
      }
      if (!fixed("provider")) await saveSetting("provider", texts.model.trim() ? "openai" : "");
      setEdits({});
      setSaved(true);
    });
  }

  const field = (key: Key, label: string, hint: string, input: ComponentProps<"input">) => (
    <Field label={label} hint={fixed(key) ? overriddenNote(key) : hint}>
      {(control) => (
        <Input
          {...control}
          {...input}
          data-testid={`setting-${key}`}
          disabled={fixed(key)}
          value={texts[key]}
          onChange={(event) => {
            setEdits({ ...edits, [key]: event.target.value });
            setSaved(false);
          }}
        />
      )}
    </Field>
  );

  const keyHome = view.secretsFile
    ? `The system keyring is not in use, so it is kept in a file that only you can read: ${view.secretsFile}`
    : "Kept in your system keyring, never in the settings file.";

  return (
    <Section
      title="OpenAI-compatible model"
      description="Any service that speaks Chat Completions, hosted or on this computer."
    >
      <form className="flex flex-col gap-4" onSubmit={submit}>
        {field("base_url", "Base URL", "For Ollama on this computer: http://localhost:11434/v1", {
          placeholder: "https://api.openai.com/v1",
        })}
        {field("model", "Model", "Its name, as the service spells it. Choose one that can call tools.", {})}
        {field("api_key", "API key", keyHome, {
          type: "password",
          placeholder: view.hasApiKey
            ? "A key is saved. Type to replace it."
            : "Leave empty if the service needs none",
        })}
        {error && <Callout tone="danger">{error}</Callout>}
        <div className="flex items-center gap-3">
          <Button type="submit" variant="primary" data-testid="save-model" busy={busy}>
            Save
          </Button>
          <p role="status" className="flex flex-1 items-center gap-1.5 text-soft">
            {saved && <Check className="text-success" />}
            {saved && (view.modelReady ? "Saved" : "Saved. No model is set up yet.")}
          </p>
          {view.hasApiKey && !fixed("api_key") && (
            <Button variant="ghost" onClick={() => run(() => saveSetting("api_key", ""))}>
              Remove key
            </Button>
          )}
        </div>
      </form>
    </Section>
  );
}
