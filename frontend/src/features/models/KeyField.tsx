import { api, type ModelChoice, type ProviderView, type SettingsView } from "@/shared/api";
import { overriddenNote } from "@/shared/settings";
import { Button, Field, Input, useAction } from "@/shared/ui";
import { presetOf } from "./providers";

interface KeyFieldProps {
  view: SettingsView;
  provider: ProviderView;
  choice: ModelChoice;
  onChange: (key: string) => void;
}

function placeholder({ id, hasSavedKey, keyVariable, keyPage, name }: ProviderView, baseUrl: string): string {
  if (hasSavedKey) return "A key is saved. Type to replace it.";
  if (presetOf(id) === "azure") return "Paste the resource's key";
  if (baseUrl || !keyPage) return "Leave empty if the service needs none";
  return keyVariable
    ? `Using ${keyVariable} from the environment`
    : `Paste ${id === presetOf(id) ? `your ${name}` : "the"} key`;
}

/** A provider's key, which can be replaced or removed, but never read back. */
export function KeyField({ view, provider, choice, onChange }: KeyFieldProps) {
  const { error, run } = useAction();
  const fixed = view.overridden.includes("api_key");
  const { keyPage, hasSavedKey } = provider;
  const home = view.secretsFile
    ? `The system keyring is not in use, so it is kept in a file that only you can read: ${view.secretsFile}`
    : "Kept in your system keyring, never in the settings file.";
  return (
    <Field
      label="API key"
      optional={!provider.keyVariables}
      error={error}
      hint={fixed ? overriddenNote("api_key") : home}
    >
      {(control) => (
        <div className="flex items-center gap-2">
          <Input
            {...control}
            type="password"
            data-testid="setting-api_key"
            disabled={fixed}
            placeholder={fixed ? "" : placeholder(provider, choice.baseUrl)}
            value={choice.apiKey}
            onChange={(event) => onChange(event.target.value)}
          />
          {!fixed && hasSavedKey && (
            <Button onClick={() => run(() => api.RemoveKey(provider.id))}>Remove key</Button>
          )}
          {!fixed && !hasSavedKey && keyPage && (
            <Button title={keyPage} onClick={() => run(() => api.OpenLink(keyPage))}>
              Get a key
            </Button>
          )}
        </div>
      )}
    </Field>
  );
}
