import { useRef } from "react";
import { Input } from "./Field";

/** Renames a row of the sidebar in place. Escape ends it with the old title. */
export function TitleField({
  title,
  onDone,
}: {
  title: string;
  onDone: (typed: string, byKey: boolean) => void;
}) {
  const done = useRef(false);
  const finish = (typed: string, byKey: boolean) => {
    if (done.current) return;
    done.current = true;
    onDone(typed.trim(), byKey);
  };
  return (
    <Input
      autoFocus
      aria-label="Title"
      data-testid="chat-title"
      className="h-7.5! px-1.75!"
      maxLength={200}
      defaultValue={title}
      onFocus={(event) => event.target.select()}
      onBlur={(event) => finish(event.target.value, false)}
      onKeyDown={(event) => {
        event.stopPropagation();
        if (event.nativeEvent.isComposing || event.keyCode === 229) return;
        if (event.key !== "Enter" && event.key !== "Escape") return;
        event.preventDefault();
        finish(event.key === "Enter" ? event.currentTarget.value : title, true);
      }}
    />
  );
}
