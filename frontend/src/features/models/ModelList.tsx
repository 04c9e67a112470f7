import { Check } from "lucide-react";
import { useCallback } from "react";
import { api, type ModelChoice } from "@/shared/api";
import { bestFirst } from "@/shared/rank";
import { cx, moveFocus, Spinner } from "@/shared/ui";
import { useData } from "@/shared/useData";

interface ModelListProps {
  source: Omit<ModelChoice, "model">;
  filter: string;
  chosen: string;
  className: string;
  onPick: (model: string) => void;
}

/** A provider's models, less those that `filter` rules out. It is one stop for Tab, and the arrows walk it. */
export function ModelList({ source, filter, chosen, className, onPick }: ModelListProps) {
  const { provider, baseUrl, apiKey, headers, agreed } = source;
  const { data: models, error } = useData(
    useCallback(
      () => api.ListModels({ provider, baseUrl, apiKey, headers, agreed, model: "" }),
      [provider, baseUrl, apiKey, headers, agreed],
    ),
  );
  const words = filter === chosen && models?.includes(chosen) ? [] : filter.toLowerCase().split(/\s+/);
  const found = models?.filter((name) => words.every((word) => name.toLowerCase().includes(word))) ?? [];
  const shown = bestFirst(found, words.join(" "), (name) => name);
  const stop = shown.includes(chosen) ? chosen : shown[0];
  const none = models?.length ? "No listed model has that name." : "The provider lists no models yet.";
  return (
    <fieldset
      aria-label="Models"
      aria-busy={!models && !error}
      data-testid="model-list"
      className={cx("min-w-0 overflow-y-auto p-1", className)}
      onKeyDown={(event) => {
        if (!event.key.startsWith("Arrow")) return;
        event.stopPropagation();
        moveFocus(event);
      }}
    >
      {shown.map((name) => (
        <button
          key={name}
          type="button"
          data-testid="model-option"
          tabIndex={name === stop ? 0 : -1}
          aria-pressed={name === chosen}
          className="flex h-7.5 w-full items-center gap-2 rounded-md px-2 text-left hover:bg-fill focus-visible:bg-fill focus-visible:-outline-offset-2"
          onClick={() => onPick(name)}
        >
          <span className="min-w-0 flex-1 truncate">{name}</span>
          {name === chosen && <Check className="size-3.5 text-accent" />}
        </button>
      ))}
      {shown.length === 0 && (
        <p role="status" className="flex items-center gap-2 px-2 py-1.5 text-soft wrap-anywhere">
          {!models && !error && <Spinner />}
          {error ? `The models cannot be listed. ${error}` : models ? none : "Asking for the models…"}
        </p>
      )}
    </fieldset>
  );
}
