import { lazy, Suspense } from "react";
import { useFileViewer } from "@/shared/fileViewer";

const FileDialog = lazy(() => import("./FileDialog"));

/** Shows the file whose path was clicked in a reply. Its code loads on the first click. */
export function FileViewer() {
  const file = useFileViewer((state) => state.file);
  return <Suspense>{file && <FileDialog {...file} />}</Suspense>;
}
