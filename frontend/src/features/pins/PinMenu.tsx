import { Pencil, PinOff } from "lucide-react";
import { RowMenu } from "@/shared/ui/RowMenu";

const items = [
  ["rename", "Rename", Pencil],
  ["unpin", "Unpin…", PinOff],
] as const;

/** What can be done with a pinned App from the list. */
type PinAction = (typeof items)[number][0];

/** The open menu of a pinned App's row. */
export default function PinMenu({ onClosed }: { onClosed: (action?: PinAction) => void }) {
  return <RowMenu label="App actions" name="pin" items={items} onClosed={onClosed} />;
}
