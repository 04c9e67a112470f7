import { Archive, ArchiveRestore, ListPlus } from "lucide-react";

/** What each list is called, and where its chats can be moved. */
export const shelves = {
  "": {
    name: "Chats",
    about: "",
    empty: "No chats yet.",
    move: { to: "archive", label: "Archive", done: "Archived", Icon: Archive },
  },
  archive: {
    name: "Archived",
    about: "A new message brings a chat back.",
    empty: "No chat is archived.",
    move: { to: "", label: "Unarchive", done: "Unarchived", Icon: ArchiveRestore },
  },
  runs: {
    name: "Runs",
    about: "Chats of “dowser run”. One joins your list when you go on with it.",
    empty: "There are no runs.",
    move: { to: "", label: "Move to the list", done: "Moved", Icon: ListPlus },
  },
} as const;
