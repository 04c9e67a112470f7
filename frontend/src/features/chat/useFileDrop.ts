import { useEffect, useEffectEvent, useState } from "react";

const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files") ?? false;

/** Takes the files dropped anywhere in the window, and reports whether some are over it. */
export function useFileDrop(onDrop: (files: File[]) => void): boolean {
  const [dragging, setDragging] = useState(false);
  const dropped = useEffectEvent(onDrop);

  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) =>
      window.addEventListener(type, handle, { signal: listening.signal });
    on("dragover", (event) => {
      if (!hasFiles(event)) return;
      // Left alone, the web view would open the file in place of the page.
      event.preventDefault();
      setDragging(true);
    });
    on("dragleave", (event) => event.relatedTarget || setDragging(false));
    on("drop", (event) => {
      setDragging(false);
      if (!hasFiles(event)) return;
      event.preventDefault();
      dropped([...(event.dataTransfer?.files ?? [])]);
    });
    return () => listening.abort();
  }, []);

  return dragging;
}
