import { Check } from "lucide-react";
import { type FormEvent, useId, useRef, useState } from "react";
import {
  api,
  type ModelChoice,
  type ProviderView,
  type SavedProvider,
  type SettingsView,
} from "@/shared/api";
import { overriddenNote } from "@/shared/settings";
import { Button, Callout, Checkbox, Field, Input, Select, useAction } from "@/shared/ui";
import { AdvancedFields } from "./AdvancedFields";
import { DiscoveryQuestion } from "./DiscoveryQuestion";
import { checkRows, type HeaderRow, headerChanges, savedRows } from "./headers";
import { KeyField } from "./KeyField";
import { ModelList } from "./ModelList";
import { namedProvider, presetOf } from "./providers";
import { newProviderForm, useProviderDraft } from "./useProviderDraft";

interface FormProps {
  view: SettingsView;
  providers: ProviderView[];
  saved: SavedProvider[];
  /** The ID of the provider to begin with, if not the default. */
  opened?: string;
  /** Sets up a further provider, and changes none of those that are saved. */
  adding: boolean;
  onAdded: (id: string) => void;
  onCancel: () => void;
}

/** What sends the key and the headers to the Base URL, now or from the next turn on. */
type Use = "list" | "test" | "save";

/** One provider's address, key and model. */
export function ModelForm({ view: whole, providers, saved, opened, adding, onAdded, onCancel }: FormProps) {
  const { draft, keep, settle } = useProviderDraft(
    adding ? newProviderForm : (opened ?? ""),
    opened ? { provider: opened, keepDefault: true } : {},
    providers,
  );
  const { edits, name = "" } = draft;
  const [listed, setListed] = useState<ModelChoice>();
  const [outcome, setOutcome] = useState("");
  const [asking, setAsking] = useState<{ question: string; use: Use; about: string }>();
  const [asksDiscovery, setAsksDiscovery] = useState(false);
  const defaultId = useId();
  const saveButton = useRef<HTMLButtonElement>(null);
  const test = useAction();
  const save = useAction();
  const { values } = whole;
  const suggested = providers.find(({ hasSavedKey, keyVariable }) => hasSavedKey || keyVariable)?.id;
  const isSaved = (wanted: string) => saved.some((one) => one.id === wanted);
  const usual = values.provider || saved[0]?.id || (!values.base_url && suggested) || "openai";
  const unused = providers.find((one) => !isSaved(one.id))?.id ?? "compatible";
  const selected = edits.provider ?? (adding ? unused : usual);
  const needsName = adding && isSaved(selected);
  const preset = providers.find((one) => one.id === presetOf(selected));
  // One that was just added is not listed at once.
  const isUnlisted = needsName || !providers.some((one) => one.id === selected);
  const provider =
    isUnlisted && preset
      ? namedProvider(preset, needsName ? name : selected.slice(preset.id.length + 1))
      : providers.find((one) => one.id === selected);
  const id = provider?.id ?? selected;
  const kept = adding ? undefined : saved.find((one) => one.id === id);
  const inForce = values.provider ? id === values.provider : saved.length === 0;
  const isDefaultFixed = whole.overridden.includes("provider");
  const keepDefault = !inForce && (isDefaultFixed || (edits.keepDefault ?? (adding && whole.modelReady)));
  // The environment fixes the default provider's settings, and no other's.
  const view = keepDefault ? { ...whole, overridden: [] } : whole;
  const fixed = (key: string) => view.overridden.includes(key);
  const isAzure = presetOf(id) === "azure";
  const savedHeaders = provider?.headerNames ?? [];
  const headers = draft.headers ?? savedRows(savedHeaders);
  const choice: ModelChoice = {
    baseUrl: (inForce && !kept) || fixed("base_url") ? values.base_url : (kept?.baseUrl ?? ""),
    model: inForce || fixed("model") ? values.model : (kept?.model ?? ""),
    api: (inForce && !kept) || fixed("api") ? values.api : (kept?.api ?? ""),
    apiKey: "",
    ...edits,
    provider: id,
    keepDefault,
    headers: headerChanges(savedHeaders, headers),
  };

  function clear() {
    setOutcome("");
    test.clearError();
    save.clearError();
  }

  const current = { ...draft, edits: { ...edits, provider: selected } };

  function edit(change: Partial<ModelChoice>, newName = name) {
    // What was typed for one provider, its key above all, never goes to another. Nor does a yes to one address.
    const agreed = change.baseUrl === undefined && edits.agreed;
    keep(
      change.provider
        ? { edits: change }
        : { ...current, name: newName, edits: { ...current.edits, ...change, agreed } },
    );
    if (change.model === undefined) setAsking(undefined);
    if (change.model === undefined) setListed(undefined);
    clear();
  }

  function editHeaders(rows: HeaderRow[]) {
    keep({ ...current, headers: rows });
    setListed(undefined);
    clear();
  }

  const address = `${id} ${choice.baseUrl}`;

  function check() {
    checkRows(headers);
    if (needsName && !name.trim())
      throw new Error(`Give this provider a name, since ${preset?.name} is set up already.`);
    if (needsName && isSaved(id)) throw new Error(`Another provider has the name ${provider?.name}.`);
  }

  /** Resolves to false if the user has to be asked first. */
  async function mayUse(use: Use, chosen: ModelChoice): Promise<boolean> {
    const question = await api.ModelQuestion(chosen);
    setAsking(question ? { question, use, about: address } : undefined);
    return !question;
  }

  async function list(chosen: ModelChoice) {
    if (needsName && (!name.trim() || isSaved(id))) return;
    // The list itself says what is wrong with an address.
    if (await mayUse("list", chosen).catch(() => true)) setListed(chosen);
  }

  function saveIt(chosen: ModelChoice) {
    setListed(undefined);
    clear();
    void save.run(async () => {
      check();
      if (!(await mayUse("save", chosen))) return;
      await api.SaveModel(chosen);
      settle(chosen);
      if (adding) onAdded(chosen.provider);
      const asks = !view.modelReady && (await api.TakeDiscoveryQuestion());
      if (asks) setAsksDiscovery(true);
      if (chosen.keepDefault || asks) setOutcome("Saved");
      else setOutcome(view.modelReady ? "Saved for new chats" : "Saved. Close Settings to begin.");
    });
  }

  function answered(text: string) {
    setAsksDiscovery(false);
    setOutcome(text);
    saveButton.current?.focus();
  }

  function tryIt(chosen: ModelChoice) {
    setListed(undefined);
    clear();
    void test.run(async () => {
      check();
      if (!(await mayUse("test", chosen))) return;
      await api.TestModel(chosen);
      setOutcome(`${chosen.model} answered`);
    });
  }

  function agree(use: Use) {
    keep({ ...current, edits: { ...current.edits, agreed: true } });
    void { list, test: tryIt, save: saveIt }[use]({ ...choice, agreed: true });
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    saveIt(choice);
  }

  const hint = (key: string, text?: string) => (fixed(key) ? overriddenNote(key) : text);
  const isMoved = kept && choice.baseUrl !== kept.baseUrl;
  const moves = isMoved ? "This replaces the saved address. To keep both, use Add provider." : undefined;
  const error = save.error || test.error;
  if (!provider) return null;
  return (
    <form className="flex flex-col gap-4" onSubmit={submit}>
      {adding && <h3 className="text-md font-semibold">Add a provider</h3>}
      <div className="grid grid-cols-[2fr_3fr] gap-3">
        <Field label="Provider" hint={hint("provider")}>
          {(control) => (
            <Select
              {...control}
              data-testid="setting-provider"
              disabled={fixed("provider")}
              value={selected}
              autoFocus={adding || opened !== undefined}
              onChange={(event) => edit({ provider: event.target.value })}
            >
              {providers
                .filter((one) => !adding || one.id === presetOf(one.id))
                .map((one) => (
                  <option key={one.id} value={one.id}>
                    {one.name}
                  </option>
                ))}
            </Select>
          )}
        </Field>
        <Field label="Base URL" optional={provider.baseUrl !== ""} hint={hint("base_url", moves)}>
          {(control) => (
            <Input
              {...control}
              data-testid="setting-base_url"
              disabled={fixed("base_url")}
              placeholder={
                provider.baseUrl || (isAzure ? "https://NAME.openai.azure.com" : "https://example.com/v1")
              }
              value={choice.baseUrl}
              onChange={(event) => edit({ baseUrl: event.target.value })}
            />
          )}
        </Field>
      </div>
      {needsName && (
        <Field label="Name" hint="Tells it from the other provider of this kind.">
          {(control) => (
            <Input
              {...control}
              data-testid="provider-name"
              placeholder="work"
              maxLength={32}
              value={name}
              onChange={(event) => edit({}, event.target.value)}
            />
          )}
        </Field>
      )}
      <KeyField view={view} provider={provider} choice={choice} onChange={(apiKey) => edit({ apiKey })} />
      <div className="flex flex-col gap-2">
        <Field label={isAzure ? "Deployment" : "Model"} hint={hint("model")}>
          {(control) => (
            <Input
              {...control}
              data-testid="setting-model"
              disabled={fixed("model")}
              placeholder={isAzure ? "The name of your deployment" : "Choose from the list, or type a name"}
              value={choice.model}
              // The key goes to an address only once the user has finished typing both.
              onFocus={() => listed || list(choice)}
              onChange={(event) => edit({ model: event.target.value })}
            />
          )}
        </Field>
        {listed && !isAzure && (
          <ModelList
            className="h-34 rounded-md border border-line"
            source={listed}
            filter={choice.model}
            chosen={choice.model}
            onPick={(model) => edit({ model })}
          />
        )}
      </div>
      <AdvancedFields
        key={selected}
        view={view}
        provider={provider}
        api={choice.api ?? ""}
        headers={headers}
        onApiChange={(chosen) => edit({ api: chosen })}
        onHeadersChange={editHeaders}
      />
      {!inForce && !isDefaultFixed && (
        <label htmlFor={defaultId} className="flex w-fit gap-2">
          <Checkbox
            id={defaultId}
            data-testid="use-for-new-chats"
            checked={!keepDefault}
            onChange={(event) => edit({ keepDefault: !event.target.checked })}
          />
          Use this model for new chats
        </label>
      )}
      {asking?.about === address && (
        <Callout tone="warning">
          <p data-testid="key-question">{asking.question} If not, type what that address should get.</p>
          <Button className="mt-2" data-testid="send-saved-key" onClick={() => agree(asking.use)}>
            Send to this address
          </Button>
        </Callout>
      )}
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="flex items-center gap-2">
        <Button ref={saveButton} type="submit" variant="primary" data-testid="save-model" busy={save.busy}>
          Save
        </Button>
        <Button data-testid="test-model" busy={test.busy} onClick={() => tryIt(choice)}>
          Test connection
        </Button>
        {adding && (
          <Button variant="ghost" onClick={onCancel}>
            Cancel
          </Button>
        )}
        <p role="status" className="ml-1 flex min-w-0 items-center gap-1.5 text-soft">
          {outcome && <Check className="text-success" />}
          <span className="truncate">{outcome}</span>
        </p>
      </div>
      <div aria-live="polite" className="empty:-mt-4">
        {asksDiscovery && values.discovery_mode === "off" && <DiscoveryQuestion onAnswered={answered} />}
      </div>
    </form>
  );
}
