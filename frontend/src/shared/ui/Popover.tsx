import { Popover as Radix } from "radix-ui";
import type { ComponentProps, ReactElement } from "react";
import { cx } from "./cx";
import { moveFocus } from "./moveFocus";

interface PopoverProps extends ComponentProps<typeof Radix.Content> {
  trigger: ReactElement;
  open: boolean;
  onOpenChange: (open: boolean) => void;
}

/** A panel above its trigger, in which the arrow keys move the focus. `className` gives its size. */
export function Popover({ trigger, open, onOpenChange, className, ...props }: PopoverProps) {
  return (
    <Radix.Root open={open} onOpenChange={onOpenChange}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          side="top"
          align="start"
          sideOffset={6}
          collisionPadding={12}
          className={cx(
            "z-10 flex max-w-(--radix-popover-content-available-width) flex-col rounded-lg border border-edge bg-surface shadow-popover outline-none",
            className,
          )}
          onKeyDown={moveFocus}
          {...props}
        />
      </Radix.Portal>
    </Radix.Root>
  );
}
