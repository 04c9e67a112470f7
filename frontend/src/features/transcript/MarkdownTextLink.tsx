import type { ComponentProps } from "react";

/** What looks and acts like a link. It has no href, so nothing can navigate the window to it. */
export function TextLink({ onOpen, ...rest }: ComponentProps<"span"> & { onOpen: () => void }) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a real link could be dragged, or opened from a menu, in this window.
    <span
      role="link"
      tabIndex={0}
      className="cursor-pointer rounded-sm text-accent underline decoration-accent/40 underline-offset-2 hover:decoration-accent"
      onClick={onOpen}
      onKeyDown={(event) => {
        if (event.key !== "Enter") return;
        event.preventDefault(); // Else the key would also press the first button of a dialog that it opens.
        onOpen();
      }}
      {...rest}
    />
  );
}
