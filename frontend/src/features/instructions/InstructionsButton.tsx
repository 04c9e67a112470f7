import { ScrollText } from "lucide-react";
import { lazy, Suspense, useDeferredValue } from "react";
import { useSetup } from "@/shared/chats";
import { Button } from "@/shared/ui";
import { showInstructions, useInstructionsOpen } from "./dialog";

const InstructionsDialog = lazy(() => import("./InstructionsDialog"));

/** Opens the chat's instructions, and shows whether it has any. The dialog's code loads on the first click. */
export function InstructionsButton({ onOpenSettings }: { onOpenSettings: () => void }) {
  // Deferred, the dialog appears as soon as its code has loaded; a fallback would hold it back.
  const open = useDeferredValue(useInstructionsOpen());
  const hasOwn = Boolean(useSetup().instructions);
  return (
    <>
      <Button
        variant="ghost"
        data-testid="open-instructions"
        data-set={hasOwn}
        aria-haspopup="dialog"
        title={hasOwn ? "This chat has its own instructions" : "Instructions, and what the model is told"}
        className="last:-mr-3"
        onClick={() => showInstructions(true)}
      >
        <ScrollText className="size-3.5" />
        <span className="max-[899px]:sr-only">Instructions</span>
        {hasOwn && <span role="img" aria-label="set" className="size-1.5 rounded-full bg-accent" />}
      </Button>
      <Suspense>
        {open && (
          <InstructionsDialog onOpenSettings={onOpenSettings} onClose={() => showInstructions(false)} />
        )}
      </Suspense>
    </>
  );
}
