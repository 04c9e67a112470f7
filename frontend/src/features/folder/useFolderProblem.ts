import { useEffect, useState } from "react";
import { api } from "@/shared/api";
import { errorText } from "@/shared/errors";

/** The last part of a path. */
export function folderName(path: string): string {
  return path.split(/[\\/]/).filter(Boolean).at(-1) ?? path;
}

/** Why a folder cannot be used, if so. It looks again when the user comes back to the window. */
export function useFolderProblem(folder: string): string {
  const [found, setFound] = useState({ folder, problem: "" });
  useEffect(() => {
    if (!folder) return;
    let wanted = true;
    const check = async () => {
      const problem = await api.CheckFolder(folder).then(() => "", errorText);
      if (wanted) setFound({ folder, problem });
    };
    void check();
    addEventListener("focus", check);
    return () => {
      wanted = false;
      removeEventListener("focus", check);
    };
  }, [folder]);
  return found.folder === folder ? found.problem : "";
}
