import { create } from "zustand";

/** A path as a reply wrote it, and the folder in which it is looked for. */
export interface NamedFile {
  folder: string;
  written: string;
}

/** The file that the viewer shows, if it is open. */
export const useFileViewer = create<{ file?: NamedFile }>(() => ({}));

/** Opens the viewer on a file, or closes it. */
export function viewFile(file: NamedFile | undefined): void {
  useFileViewer.setState({ file });
}
