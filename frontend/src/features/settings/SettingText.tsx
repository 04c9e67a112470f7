import type { FormEvent } from "react";
import { useDraft } from "@/shared/chats";
import { overriddenNote, saveSetting, useSettings } from "@/shared/settings";
import { Button, Field, Input, useAction } from "@/shared/ui";

interface SettingTextProps {
  setting: "discovery_allow_hosts" | "directory_url";
  label: string;
  hint: string;
  placeholder?: string;
  saved: string;
}

/** A setting of one line, saved with Enter or its button. An empty one is reset. */
export function SettingText({ setting, label, hint, placeholder, saved }: SettingTextProps) {
  const overridden = useSettings((view) => view?.overridden.includes(setting));
  // An address may hold a password.
  const secret = setting === "directory_url";
  const [draft, setDraft] = useDraft<string>({ key: `setting/${setting}`, secret });
  const { busy, error, run } = useAction();
  const text = overridden ? saved : (draft ?? saved);

  function save(event: FormEvent) {
    event.preventDefault();
    void run(() => saveSetting(setting, text).then(() => setDraft(undefined)));
  }

  return (
    <form onSubmit={save}>
      <Field label={label} hint={overridden ? overriddenNote(setting) : hint} error={error}>
        {(control) => (
          <div className="flex items-center gap-2">
            <Input
              {...control}
              data-testid={`setting-${setting}`}
              placeholder={placeholder}
              disabled={overridden}
              value={text}
              onChange={(event) => setDraft(event.target.value)}
            />
            {text !== saved && (
              <Button type="submit" variant="primary" busy={busy}>
                Save
              </Button>
            )}
          </div>
        )}
      </Field>
    </form>
  );
}
