import { type FormEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { api, type Nudge } from "@/shared/api";
import { useServerTitle } from "@/shared/serverTitles";
import { SignInWait } from "@/shared/signIn";
import { Button, Callout, useAction } from "@/shared/ui";
import { install, useCanContinue, useIsInstalling } from "./installs";
import { OfferFields } from "./OfferFields";
import { OfferSummary } from "./OfferSummary";
import { useOfferValues } from "./useOfferValues";

interface OfferFormProps {
  nudge: Nudge;
  /** The buttons that turn the offer down. */
  decline: ReactNode;
  onSettled: () => void;
}

/** An answer may come late, when the user is typing somewhere else. */
function mayMoveFocus(form: HTMLElement | null): boolean {
  return document.activeElement === document.body || Boolean(form?.contains(document.activeElement));
}

/** The inside of a server's pending nudge. Nothing reaches the server before Install, or Connect where there is a form. */
export function OfferForm({ nudge, decline, onSettled }: OfferFormProps) {
  const fields = nudge.offer.fields ?? [];
  const [started, setStarted] = useState(false);
  const [ownValues, setOwnValues] = useState(false);
  const [continues, setContinues] = useState(false);
  const titleOf = useServerTitle();
  // Go clears `reuses` when the saved token is refused, which is when the name is needed.
  const [savedAs, setSavedAs] = useState(nudge.reuses);
  const { error, run, clearError } = useAction();
  const busy = useIsInstalling(nudge.id);
  const form = useRef<HTMLFormElement>(null);
  const { typed, collect, discard } = useOfferValues(form, nudge.offer, nudge.chatId);
  const canContinue = useCanContinue(nudge.chatId);
  const actions = useRef<HTMLDivElement>(null);

  if (nudge.reuses && nudge.reuses !== savedAs) setSavedAs(nudge.reuses);
  const reusing = Boolean(nudge.reuses) && !ownValues;
  const asked = reusing ? 0 : fields.length;
  // A refusal can add a token field to an offer that had none, which opens the form.
  const shown = started || typed.values.size > 0 ? asked : 0;
  // An open form stays open, even if the nudge comes to reuse a server.
  if (shown > 0 && !ownValues) setOwnValues(true);
  // An open form has one button, which keeps the choice that opened it.
  const offersBoth = canContinue && shown === 0;
  const connectContinues = canContinue && shown > 0 && continues;

  useLayoutEffect(() => {
    // A form that opens because something was kept takes no focus.
    if (!started || (shown === 0 && !error) || !mayMoveFocus(form.current)) return;
    const inputs = [...(form.current?.querySelectorAll<HTMLInputElement>("input, select") ?? [])];
    const blank = inputs.find((input) => input.required && !input.value);
    const secret = inputs.find((input) => error && input.type === "password");
    actions.current?.scrollIntoView({ block: "nearest" });
    (blank ?? secret ?? inputs[0])?.focus();
  }, [started, shown, error]);

  function start(thenContinue: boolean) {
    if (busy) return;
    setStarted(true);
    setContinues(thenContinue);
    const values = shown >= asked && collect(reusing ? [] : fields);
    if (!values) return;
    void run(async () => {
      const installed = await install(nudge.id, values, thenContinue);
      if (installed) discard();
      if (installed && mayMoveFocus(form.current)) onSettled();
    });
  }

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    start(connectContinues);
  }

  function cancel() {
    actions.current?.querySelector<HTMLElement>("[aria-disabled]")?.focus(); // The busy button.
    void api.CancelInstall(nudge.id);
  }

  function switchValues() {
    setStarted(true);
    setOwnValues(!ownValues);
    clearError();
  }

  return (
    <form
      ref={form}
      noValidate
      className="group/offer flex flex-wrap items-center gap-x-3 gap-y-2"
      onSubmit={submit}
    >
      <OfferSummary nudge={nudge} whole={shown > 0} />
      {(shown > 0 || error) && (
        <div className="flex min-w-0 basis-full flex-col gap-2 pl-6.5">
          {shown > 0 && <OfferFields offer={nudge.offer} {...typed} />}
          {shown > 0 && savedAs && fields.some(({ secret }) => secret) && (
            <p data-testid="nudge-replaces" className="text-xs text-soft wrap-anywhere">
              If <bdi className="font-medium">{titleOf(savedAs)}</bdi> refuses its saved token, a new one
              replaces it in every chat. If that token still works, or other values differ, this adds a second
              server.
            </p>
          )}
          {error && (
            <Callout tone="danger" data-testid="nudge-error">
              {error}
            </Callout>
          )}
        </div>
      )}
      <SignInWait match={({ nudgeId }) => nudgeId === nudge.id} />
      <div ref={actions} className="ml-auto flex scroll-my-3 flex-wrap justify-end gap-1.5">
        {/* A sign-in has a Cancel of its own. */}
        {busy && (
          <Button
            data-testid="nudge-cancel"
            className="group-has-[[role=status]]/offer:hidden"
            onClick={cancel}
          >
            Cancel
          </Button>
        )}
        <div className="flex">{decline}</div>
        {nudge.reuses && fields.length > 0 && (
          <Button data-testid="nudge-other-values" disabled={busy} onClick={switchValues}>
            {reusing ? "Other values…" : "Use saved values"}
          </Button>
        )}
        <Button
          type="submit"
          variant={offersBoth ? "secondary" : "primary"}
          data-testid="nudge-install"
          busy={busy && !(offersBoth && continues)}
          disabled={busy && offersBoth && continues}
        >
          {reusing ? "Use in this chat" : shown > 0 ? "Connect" : "Install"}
          {connectContinues && " and continue"}
        </Button>
        {offersBoth && (
          <Button
            variant="primary"
            data-testid="nudge-continue"
            title="The model then goes on with what you asked"
            busy={busy && continues}
            disabled={busy && !continues}
            onClick={() => start(true)}
          >
            {reusing ? "Use" : "Install"} and continue
          </Button>
        )}
      </div>
    </form>
  );
}
