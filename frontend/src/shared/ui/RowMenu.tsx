import type { LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useRef } from "react";
import { cx } from "./cx";

interface RowMenuProps<Action> {
  label: string;
  /** Begins the test ids. */
  name: string;
  items: readonly (readonly [action: Action, label: string, Icon: LucideIcon])[];
  /** Called once the menu has let go of the focus, with the choice if there was one. */
  onClosed: (action?: Action) => void;
}

/** The open menu of a row of the sidebar. */
export function RowMenu<Action extends string>({ label, name, items, onClosed }: RowMenuProps<Action>) {
  const chosen = useRef<Action>(undefined);
  return (
    <DropdownMenu.Root defaultOpen modal={false}>
      <DropdownMenu.Trigger aria-label={label} tabIndex={-1} className="absolute right-7 bottom-0" />
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          data-testid={`${name}-menu`}
          align="start"
          sideOffset={2}
          collisionPadding={8}
          className="z-10 min-w-48 rounded-lg border border-edge bg-surface p-1 shadow-popover outline-none"
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            onClosed(chosen.current);
          }}
        >
          {items.map(([action, text, Icon]) => (
            <DropdownMenu.Item
              key={action}
              data-testid={`${name}-${action}`}
              className={cx(
                "flex h-7.5 cursor-default select-none items-center gap-2 rounded-md px-2 outline-none data-highlighted:bg-fill",
                action === "delete" && "text-danger",
              )}
              onSelect={() => {
                chosen.current = action;
              }}
            >
              <Icon className="size-3.5" />
              {text}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
