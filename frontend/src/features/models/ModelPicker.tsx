import { Check, CornerDownLeft } from "lucide-react";
import { useEffect, useState } from "react";
import { api, type Model, type SavedProvider } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { Callout, cx, Input, Spinner } from "@/shared/ui";
import { useData } from "@/shared/useData";
import { bestModel, type Listing, type ModelGroup, modelGroups } from "./modelGroups";
import { hostOf } from "./providers";

/** How many of a provider's models show at first, so that the next provider is in reach. */
const shownAtFirst = 6;

const row =
  "flex h-7.5 w-full items-center gap-2 rounded-md px-2 text-left hover:bg-fill focus-visible:bg-fill focus-visible:-outline-offset-2";

/** Asks all providers at once, so that a slow one holds up no other. */
function useListings(providers: SavedProvider[] | undefined): Record<string, Listing> {
  const [listings, setListings] = useState<Record<string, Listing>>({});
  useEffect(() => {
    for (const { id } of providers ?? []) {
      void api
        .ProviderModels(id)
        .then(
          (names) => ({ names }),
          (cause: unknown) => ({ error: errorText(cause) }),
        )
        .then((listing) => setListings((old) => ({ ...old, [id]: listing })));
    }
  }, [providers]);
  return listings;
}

interface GroupProps {
  group: ModelGroup;
  isOnly: boolean;
  chosen: Model | undefined;
  best: Model | undefined;
  onPick: (model: Model) => void;
}

function Group({ group: { provider, listing, names, isTyped }, isOnly, chosen, best, onPick }: GroupProps) {
  const [wantsAll, setWantsAll] = useState(false);
  const shown = isOnly || wantsAll ? names : names.slice(0, shownAtFirst);
  const is = (model: Model | undefined, name: string) =>
    model?.provider === provider.id && model.name === name;
  return (
    <fieldset data-testid="model-group" data-provider={provider.id} aria-busy={!listing} className="min-w-0">
      <legend className="flex w-full items-center gap-2 px-2 pt-2 pb-1 text-xs text-faint">
        <span className="max-w-2/3 shrink-0 truncate font-medium">{provider.name}</span>
        <span className="min-w-0 flex-1 truncate text-right">{hostOf(provider.address)}</span>
        {!listing && <Spinner className="size-3" />}
      </legend>
      {shown.map((name, index) => (
        <button
          key={name}
          type="button"
          data-testid={isTyped ? "model-typed" : "model-option"}
          // A provider is one stop for Tab, and the arrows walk its models.
          tabIndex={index === 0 ? 0 : -1}
          aria-pressed={is(chosen, name)}
          title={name}
          className={cx(row, is(best, name) && "bg-fill")}
          onClick={() => onPick({ provider: provider.id, name })}
        >
          <span className={cx("min-w-0 flex-1 truncate", isTyped && "text-soft")}>
            {isTyped ? `Use “${name}”` : name}
          </span>
          {is(chosen, name) && <Check className="size-3.5 text-accent" />}
          {is(best, name) && <CornerDownLeft className="size-3.5 text-faint" />}
        </button>
      ))}
      {!isOnly && names.length > shownAtFirst && (
        <button type="button" className={cx(row, "text-soft")} onClick={() => setWantsAll(!wantsAll)}>
          {wantsAll ? "Show fewer" : `Show all ${names.length}`}
        </button>
      )}
      {listing?.error && (
        <p
          role="status"
          title={listing.error}
          className="mx-2 my-1 line-clamp-3 text-xs text-soft wrap-anywhere"
        >
          The models cannot be listed. {listing.error}
        </p>
      )}
    </fieldset>
  );
}

/** What a feature that offers a choice of model is given, by `app`, to show in a Popover. */
export interface ModelPickerProps {
  chosen?: Model;
  onPick: (model: Model) => void;
}

/** Finds a model among those of all providers that are set up. It changes nothing itself. */
export default function ModelPicker({ chosen, onPick }: ModelPickerProps) {
  const [filter, setFilter] = useState("");
  const [isEntered, setEntered] = useState(false);
  const { data: providers, error } = useData(api.SavedProviders);
  const groups = modelGroups(providers ?? [], useListings(providers), chosen, filter);
  const best = bestModel(groups, chosen, filter);
  // An Enter that came before the list is not lost.
  useEffect(() => {
    if (!isEntered || !best) return;
    setEntered(false);
    onPick(best);
  }, [isEntered, best, onPick]);
  return (
    <div className="flex min-h-0 flex-col">
      <div className="px-2 pt-2">
        <Input
          aria-label="Find a model"
          data-testid="find-model"
          placeholder="Find a model"
          value={filter}
          onChange={(event) => {
            setFilter(event.target.value);
            setEntered(false);
          }}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
            event.preventDefault();
            setEntered(filter.trim() !== "");
          }}
        />
      </div>
      <div data-testid="model-list" className="max-h-72 min-h-16 overflow-y-auto p-1">
        {groups.map((group) => (
          <Group
            key={group.provider.id}
            group={group}
            isOnly={groups.length === 1}
            chosen={chosen}
            best={best}
            onPick={onPick}
          />
        ))}
        {providers?.length === 0 && (
          <p className="px-2 py-4 text-center text-faint">No provider is set up.</p>
        )}
        {error && <Callout tone="danger">{error}</Callout>}
      </div>
    </div>
  );
}
