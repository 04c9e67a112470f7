import { McpAppView, teardownApps } from "@/features/apps";
import { PinView } from "@/features/pins/PinView";
import { PinApprovals } from "@/features/questions";
import { usePins } from "@/shared/pins";
import { SignInWait } from "@/shared/signIn";

/** The open pinned App, with its questions. */
export default function PinPane({ onOpenChat }: { onOpenChat: (id: string) => void }) {
  const pin = usePins(({ pins, openId }) => pins.find(({ id }) => id === openId));
  if (!pin) return null;
  return (
    <PinView
      key={pin.id}
      pin={pin}
      AppView={McpAppView}
      teardown={teardownApps}
      onOpenChat={onOpenChat}
      questions={(onAnswered) => (
        <>
          <div className="mb-2 grid gap-2 empty:hidden">
            <SignInWait match={({ server }) => server === pin.server} />
          </div>
          <PinApprovals scope={pin.scope} onAnswered={onAnswered} />
        </>
      )}
    />
  );
}
