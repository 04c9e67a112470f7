import { Dialog as Primitive } from "radix-ui";
import { type ComponentProps, useState } from "react";
import { cx } from "./cx";

type DialogProps = ComponentProps<typeof Primitive.Content> & { onClose: () => void };

/** A modal, open while it is mounted. On closing it hands the focus back to where it was. */
export function Dialog({ onClose, className, ...rest }: DialogProps) {
  const [opener] = useState(() => document.activeElement);
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-20 flex items-center justify-center bg-scrim p-4">
          <Primitive.Content
            className={cx(
              "flex max-h-full w-full overflow-hidden rounded-xl border border-edge bg-surface shadow-dialog outline-none",
              className,
            )}
            onCloseAutoFocus={(event) => {
              event.preventDefault();
              if (document.activeElement === document.body && opener instanceof HTMLElement) {
                opener.focus({ preventScroll: true });
              }
            }}
            {...rest}
          />
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

/** The dialog's accessible name. */
export const DialogTitle = Primitive.Title;

/** The dialog's accessible description. */
export const DialogDescription = Primitive.Description;
