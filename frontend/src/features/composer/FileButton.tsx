import { Paperclip } from "lucide-react";
import { useRef } from "react";
import { IconButton } from "@/shared/ui";

/** Opens the system's file picker. */
export function FileButton({ onChosen }: { onChosen: (files: File[]) => void }) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton
        label="Attach documents, images or text files"
        data-testid="attach-files"
        onClick={() => picker.current?.click()}
      >
        <Paperclip className="size-3.5" />
      </IconButton>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        data-testid="file-input"
        onChange={({ target }) => {
          onChosen([...(target.files ?? [])]);
          target.value = ""; // Lets the same file be chosen again.
        }}
      />
    </>
  );
}
