import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { api } from "@/shared/api";
import { useChats, useSetup } from "@/shared/chats";
import { viewFile } from "@/shared/fileViewer";
import { TextLink } from "./MarkdownTextLink";

const maxPathLength = 1000;

/** The paths that wait to be looked up, by folder. One call serves all that were drawn together. */
const batches = new Map<string, { written: string[]; existing: Promise<string[]> }>();

async function exists(folder: string, written: string): Promise<boolean> {
  let batch = batches.get(folder);
  if (!batch) {
    const all: string[] = [];
    const existing = new Promise((done) => setTimeout(done)).then(() => {
      batches.delete(folder);
      return api.ExistingPaths(folder, all).catch((): string[] => []); // The folder's button says what is wrong.
    });
    batch = { written: all, existing };
    batches.set(folder, batch);
  }
  batch.written.push(written);
  return (await batch.existing).includes(written);
}

/** Whether this is within a link, which then has the click. */
export const InLink = createContext(false);

/** Text that opens the viewer if `written` names a file of the chat's folder, and else stays as it is. */
export function PathLink({ written, children }: { written: string; children: ReactNode }) {
  const { folder = "" } = useSetup();
  const running = useChats((state) => state.snapshot?.chat.running);
  const wanted = !use(InLink) && folder !== "" && written.length <= maxPathLength;
  const [found, setFound] = useState("");
  const key = `${folder}\n${written}`;

  // It looks again when `running` changes, since a turn may have made or removed the file.
  useEffect(() => {
    if (!wanted) return;
    let current = true;
    void exists(folder, written).then((there) => current && setFound(there ? key : ""));
    return () => {
      current = false;
    };
  }, [wanted, folder, written, key, running]);

  if (found !== key) return children;
  return (
    <TextLink data-testid="path-link" title={`View ${written}`} onOpen={() => viewFile({ folder, written })}>
      {children}
    </TextLink>
  );
}
