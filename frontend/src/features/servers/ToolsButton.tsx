import { Wrench } from "lucide-react";
import { lazy, Suspense, startTransition, useState } from "react";
import { Button } from "@/shared/ui";
import type { ToolListProps } from "./ToolsPopover";

const ToolsPopover = lazy(() => import("./ToolsPopover"));

/** Opens the list of a chat's tools. The list's code loads on the first click. */
export function ToolsButton(props: ToolListProps) {
  const [wanted, setWanted] = useState(false);
  const button = (
    <Button
      variant="ghost"
      data-testid="open-tools"
      aria-haspopup="dialog"
      title="Tools"
      onClick={() => startTransition(() => setWanted(true))}
    >
      <Wrench className="size-3.5" />
      <span className="max-[899px]:sr-only">Tools</span>
    </Button>
  );
  return (
    <Suspense fallback={button}>{wanted ? <ToolsPopover trigger={button} {...props} /> : button}</Suspense>
  );
}
