import { useState } from "react";
import { api, type SettingsView } from "@/shared/api";
import { Callout, Spinner } from "@/shared/ui";
import { useData } from "@/shared/useData";
import { ModelForm } from "./ModelForm";
import { ProviderList } from "./ProviderList";
import { dropProviderDraft, newProviderForm } from "./useProviderDraft";

const readProviders = () => Promise.all([api.Providers(), api.SavedProviders()]);

/** What the form is for. Each new `key` starts it afresh. */
interface Purpose {
  key: number;
  opened?: string;
  adding?: boolean;
}

/** The form for one provider, and the list of those that are set up. */
export function ModelPanel({ view }: { view: SettingsView }) {
  const { data, error } = useData(readProviders, "settings");
  const [{ key, opened, adding = false }, setPurpose] = useState<Purpose>({ key: 0 });
  if (error) return <Callout tone="danger">{error}</Callout>;
  if (!data) return <Spinner className="text-faint" />;
  const [providers, saved] = data;
  function leave(form: string) {
    dropProviderDraft(form);
    setPurpose({ key: key + 1 });
  }
  return (
    <>
      <ModelForm
        key={key}
        view={view}
        providers={providers}
        saved={saved}
        opened={opened}
        adding={adding}
        onCancel={() => leave(newProviderForm)}
        onAdded={(id) => setPurpose({ key, opened: id })}
      />
      {saved.length > 0 && (
        <ProviderList
          saved={saved}
          onEdit={(id) => setPurpose({ key: key + 1, opened: id })}
          onAdd={() => setPurpose({ key: key + 1, adding: true })}
          onRemoved={leave}
        />
      )}
    </>
  );
}
