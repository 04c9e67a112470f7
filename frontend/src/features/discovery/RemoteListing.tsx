import { CircleCheck } from "lucide-react";
import { type FormEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { api, type Offer, type Refusal } from "@/shared/api";
import { useServerTitle } from "@/shared/serverTitles";
import { SignInWait } from "@/shared/signIn";
import { Badge, Button, Callout, useAction } from "@/shared/ui";
import { AuthBadge } from "./AuthBadge";
import { wasCancelled } from "./installs";
import { Listing } from "./Listing";
import { OfferFields } from "./OfferFields";
import { Caution, Provenance } from "./Provenance";
import { useOfferValues } from "./useOfferValues";
import { caution, offerTitle } from "./words";

interface RemoteListingProps {
  offer: Offer;
  badges?: ReactNode;
  /** The name of its server, if that is installed for all chats. */
  installedAs?: string;
  install: (values: Record<string, string>) => Promise<Refusal | null>;
}

/** A server that can be installed for all chats. One with a form or a caution shows that before it is contacted. */
export function RemoteListing({ offer: listed, badges, installedAs, install }: RemoteListingProps) {
  const form = useRef<HTMLFormElement>(null);
  const [opened, setOpened] = useState(false);
  const [withToken, setWithToken] = useState<Offer>();
  const { typed, collect, discard } = useOfferValues(form, listed);
  const { busy, error, run, clearError } = useAction();
  const offer = withToken ?? listed;
  const fields = offer.fields ?? [];
  const titleOf = useServerTitle();
  const open = (opened || (typed.values.size > 0 && fields.length > 0)) && !installedAs;

  useLayoutEffect(() => {
    // A form that opens because something was kept takes no focus.
    if (!open || !opened) return;
    form.current?.scrollIntoView({ block: "nearest" });
    const field = form.current?.querySelector<HTMLElement>(withToken ? "[type=password]" : "input, select");
    (field ?? form.current?.querySelector<HTMLElement>("[type=submit]"))?.focus();
  }, [open, opened, withToken]);

  async function connect(values: Record<string, string>) {
    const refusal = await install(values).catch((cause: unknown) => {
      if (!wasCancelled(cause)) throw cause;
    });
    // It is undefined after a Cancel.
    if (refusal === null) discard();
    if (!refusal) return;
    setWithToken(refusal.form);
    setOpened(true);
    throw new Error(refusal.message);
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    if (busy) return;
    if (!open && (fields.length > 0 || caution(offer))) return setOpened(true);
    const values = collect(fields);
    if (values) void run(() => connect(values));
  }

  function cancel() {
    if (busy) return void api.CancelInstallOf(listed.endpoint);
    discard();
    setOpened(false);
    clearError();
  }

  const buttons = (
    <div className="flex shrink-0 justify-end gap-1.5">
      {(busy || open) && (
        <Button variant="ghost" data-testid="listing-cancel" onClick={cancel}>
          Cancel
        </Button>
      )}
      <Button
        type="submit"
        variant={open ? "primary" : "secondary"}
        data-testid="listing-install"
        aria-label={`${open ? "Connect to" : "Install"} ${offerTitle(offer)}`}
        busy={busy}
      >
        {open ? "Connect" : "Install"}
      </Button>
    </div>
  );
  const installed = (
    <p
      role="status"
      title={`Installed as ${titleOf(installedAs)}`}
      className="flex shrink-0 items-center gap-1.5 text-success"
    >
      <CircleCheck />
      Active in all chats
    </p>
  );

  return (
    <form ref={form} noValidate className="flex scroll-my-3 flex-col gap-2" onSubmit={submit}>
      <Listing
        title={offerTitle(offer)}
        description={offer.description}
        whole={open}
        badges={
          <>
            {offer.api && <Badge>API</Badge>}
            {badges}
            {!installedAs && <AuthBadge offer={offer} tone="neutral" />}
          </>
        }
        action={installedAs ? installed : !open && buttons}
      >
        <Provenance offer={offer} />
        {open && <Caution offer={offer} />}
      </Listing>
      {open && <OfferFields offer={offer} {...typed} />}
      {error && !installedAs && <Callout tone="danger">{error}</Callout>}
      {busy && <SignInWait match={({ nudgeId }) => !nudgeId} />}
      {open && buttons}
    </form>
  );
}
