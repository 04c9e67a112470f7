import { KeyRound } from "lucide-react";
import { create } from "zustand";
import { api, onEvents, type SignIn } from "./api";
import { Button } from "./ui";

const useSignIns = create<SignIn[]>(() => []);

/** Keeps track of the sign-ins that wait for the browser. */
export function watchSignIns(): void {
  onEvents((batch) => {
    for (const event of batch) {
      if (event.type !== "signIn") continue;
      const others = useSignIns.getState().filter(({ server }) => server !== event.signIn.server);
      useSignIns.setState(event.signIn.url ? [...others, event.signIn] : others, true);
    }
  });
}

/** The sign-ins that `match`, each with its address, in case no browser has opened. */
export function SignInWait({ match }: { match: (signIn: SignIn) => boolean }) {
  return useSignIns()
    .filter(match)
    .map(({ server, title, url = "" }) => (
      <div
        key={server}
        role="status"
        data-testid="sign-in-wait"
        className="flex w-full min-w-0 items-start gap-2 rounded-lg border border-line bg-panel p-3"
      >
        <KeyRound className="mt-0.5 text-soft" />
        <div className="min-w-0 flex-1">
          <p className="font-medium wrap-anywhere">Sign in to {title || server} in your browser</p>
          <p
            dir="ltr"
            title={url}
            data-testid="sign-in-address"
            className="truncate font-mono text-xs text-faint"
          >
            {url}
          </p>
        </div>
        <Button onClick={() => api.Copy(url)}>Copy link</Button>
        <Button variant="ghost" data-testid="sign-in-cancel" onClick={() => api.CancelSignIn(server)}>
          Cancel
        </Button>
      </div>
    ));
}
