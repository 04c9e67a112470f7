import { Folder, FolderX } from "lucide-react";
import { lazy, Suspense, startTransition, useState } from "react";
import { Button, cx } from "@/shared/ui";
import type { FolderProps } from "./FolderPopover";
import { folderName, useFolderProblem } from "./useFolderProblem";

const FolderPopover = lazy(() => import("./FolderPopover"));

/** Names the chat's folder, and opens the choice of it. The choice's code loads on the first click. */
export function FolderButton(props: FolderProps) {
  const { folder } = props;
  const [wanted, setWanted] = useState(false);
  const problem = useFolderProblem(folder);
  const button = (
    <Button
      variant="ghost"
      data-testid="open-folders"
      aria-haspopup="dialog"
      aria-label={folder ? `Folder: ${folderName(folder)}${problem && ", not found"}` : "No folder"}
      title={problem || folder || "Choose a folder to work in"}
      className={cx(folder && "min-w-18 shrink!")}
      onClick={() => startTransition(() => setWanted(true))}
    >
      {problem ? <FolderX className="size-3.5 text-warning" /> : <Folder className="size-3.5" />}
      <span className={cx("max-w-40 truncate", !folder && "max-[899px]:hidden", problem && "text-warning")}>
        {folder ? folderName(folder) : "No folder"}
      </span>
    </Button>
  );
  return (
    <Suspense fallback={button}>{wanted ? <FolderPopover trigger={button} {...props} /> : button}</Suspense>
  );
}
