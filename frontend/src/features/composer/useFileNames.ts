import { useCallback } from "react";
import { api, type Completions } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { useData } from "@/shared/useData";

function noteOn({ names, more, leftOut, cut }: Completions): string {
  return [
    names.length === 0 && "No file matches.",
    more > 0 && `${more.toLocaleString()} more match.`,
    cut && "The folder is too large to read whole: start with a subfolder’s name and a slash.",
    leftOut && "What git ignores shows only if you type its path.",
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * The names in `folder` that fit what is `typed` after an @, and a note about them. Until they come,
 * `pending` is set and the names are those for the text before.
 */
export function useFileNames(folder: string, typed: string | undefined) {
  const { data } = useData(
    useCallback(async () => {
      if (!folder || typed === undefined) return undefined;
      return api.CompleteFiles(folder, typed).then(
        (found) => ({ folder, typed, names: found.names, note: noteOn(found) }),
        (cause: unknown) => ({ folder, typed, names: [], note: errorText(cause) }),
      );
    }, [folder, typed]),
  );
  if (typed === undefined) return { names: [], note: "", pending: false };
  if (!folder) {
    return {
      names: [],
      note: "To mention a file, first choose a folder with the folder button below.",
      pending: false,
    };
  }
  if (data?.folder !== folder) return { names: [], note: "Reading the folder…", pending: true };
  return { names: data.names, note: data.note, pending: data.typed !== typed };
}
