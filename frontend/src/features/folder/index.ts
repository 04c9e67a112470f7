export { FileViewer } from "./FileViewer";
export { FolderButton } from "./FolderButton";
