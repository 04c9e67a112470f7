import { KeyRound, Radar } from "lucide-react";
import { type FormEvent, useLayoutEffect, useRef, useState } from "react";
import { api, type Nudge, type Field as OfferField } from "@/shared/api";
import { Badge, Button, Callout, cx, Field, Input, Select, useAction } from "@/shared/ui";

function OfferInput({ field }: { field: OfferField }) {
  const shared = {
    name: field.name,
    defaultValue: field.default,
    required: field.required,
    "data-testid": "nudge-field",
  };
  return (
    <Field label={field.label || field.name} hint={field.description} optional={!field.required}>
      {(control) =>
        field.choices?.length ? (
          <Select {...control} {...shared}>
            {!field.default && <option value="">Choose…</option>}
            {field.choices.map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </Select>
        ) : (
          <Input
            {...control}
            {...shared}
            type={field.secret ? "password" : "text"}
            placeholder={field.placeholder}
          />
        )
      }
    </Field>
  );
}

/** The inside of a pending nudge. Nothing reaches the server before Install, or Connect where there is a form. */
export function OfferForm({ nudge: { id, offer }, onSettled }: { nudge: Nudge; onSettled: () => void }) {
  const fields = offer.fields ?? [];
  const [revealed, setRevealed] = useState(false);
  const { busy, error, run } = useAction();
  const form = useRef<HTMLFormElement>(null);
  const actions = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (!revealed && !error) return;
    form.current?.querySelector<HTMLElement>("input, select")?.focus();
    actions.current?.scrollIntoView({ block: "nearest" });
  }, [revealed, error]);

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    if (fields.length > 0 && !revealed) return setRevealed(true);
    const data = new FormData(event.currentTarget);
    const values = Object.fromEntries(fields.map(({ name }) => [name, String(data.get(name) ?? "").trim()]));
    void run(() => api.Install(id, values).then(onSettled));
  }

  return (
    <form ref={form} noValidate className="flex flex-wrap items-center gap-x-3 gap-y-2" onSubmit={submit}>
      <div className="flex min-w-0 flex-1 basis-56 gap-2.5">
        <Radar className="mt-0.5 text-accent" />
        <div className="min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <h2 className="truncate font-semibold">{offer.title || offer.name}</h2>
            {offer.demo && <Badge tone="accent">Demo</Badge>}
            {(offer.auth === "header" || offer.auth === "oauth") && (
              <Badge tone="warning">
                <KeyRound className="size-3" />
                auth required
              </Badge>
            )}
          </div>
          <p title={offer.description} className={cx("text-soft wrap-anywhere", !revealed && "line-clamp-2")}>
            {offer.description}
          </p>
          <p className="mt-0.5 flex flex-wrap gap-x-3 text-xs text-faint wrap-anywhere">
            <span>
              Found on <bdi className="font-medium text-soft">{offer.source}</bdi>
            </span>{" "}
            <span>
              Connects to <bdi className="font-medium text-soft">{offer.endpointHost}</bdi>
            </span>
          </p>
        </div>
      </div>
      {(revealed || error) && (
        <div className="flex min-w-0 basis-full flex-col gap-2 pl-6.5">
          {revealed && offer.instructions && (
            <p className="whitespace-pre-wrap wrap-anywhere">{offer.instructions}</p>
          )}
          {revealed &&
            fields.map((field) => (
              <OfferInput
                key={field.name}
                field={field.description === offer.instructions ? { ...field, description: "" } : field}
              />
            ))}
          {error && (
            <Callout tone="danger" data-testid="nudge-error">
              {error}
            </Callout>
          )}
        </div>
      )}
      <div ref={actions} className="ml-auto flex scroll-my-3 gap-1.5">
        <Button
          variant="ghost"
          data-testid="nudge-dismiss"
          disabled={busy}
          onClick={() => run(() => api.Dismiss(id).then(onSettled))}
        >
          Dismiss
        </Button>
        <Button type="submit" variant="primary" data-testid="nudge-install" busy={busy}>
          {revealed ? "Connect" : "Install"}
        </Button>
      </div>
    </form>
  );
}
