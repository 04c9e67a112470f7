import { Paperclip } from "lucide-react";
import { lazy, Suspense, startTransition, useState } from "react";
import { Button } from "@/shared/ui";

const ResourcePicker = lazy(() => import("./ResourcePicker"));

/** Opens the list of resources. The dialog hands the focus back to where `onOpen` puts it. */
export function AttachButton({ onOpen }: { onOpen: () => void }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        variant="ghost"
        data-testid="open-resources"
        aria-haspopup="dialog"
        onClick={() => {
          onOpen();
          startTransition(() => setOpen(true));
        }}
      >
        <Paperclip className="size-3.5" />
        Attach
      </Button>
      <Suspense>{open && <ResourcePicker onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}
