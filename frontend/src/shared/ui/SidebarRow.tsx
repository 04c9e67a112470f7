import { Ellipsis } from "lucide-react";
import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  Suspense,
  startTransition,
  useEffect,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { IconButton } from "./Button";
import { cx } from "./cx";
import { TitleField } from "./TitleField";

interface SidebarRowProps<Action extends string> extends Omit<ComponentProps<"button">, "ref"> {
  /** Names the row's test ids. */
  kind: "chat" | "pin";
  title: string;
  active: boolean;
  /** Scrolls the row into view as it becomes active. */
  reveal?: boolean;
  tabStop: boolean;
  /** Undefined while no row is selected. */
  selected?: boolean;
  /** Draws the open menu, which reports what was chosen as it closes. */
  menu: (onClosed: (action?: Action | "rename") => void) => ReactNode;
  onAction: (action: Action) => void;
  /** Gets only a title that is new and not empty. */
  onRename: (title: string) => void;
}

/** A row of the sidebar, with a menu. F2 renames it. Other props go to its main button. */
export function SidebarRow<Action extends string>({
  kind,
  title,
  active,
  reveal,
  tabStop,
  selected,
  menu,
  onAction,
  onRename,
  onKeyDown,
  ...rest
}: SidebarRowProps<Action>) {
  const [mode, setMode] = useState<"menu" | "rename">();
  // An icon in each of many rows takes megabytes, so a row gets its own once it could be seen.
  const [visited, setVisited] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const openMenu = () => startTransition(() => setMode("menu"));
  useEffect(() => {
    if (reveal && active) button.current?.scrollIntoView({ block: "nearest" });
  }, [reveal, active]);

  function perform(action?: Action | "rename") {
    setMode(action === "rename" ? "rename" : undefined);
    // A click elsewhere closes the menu too, and keeps the focus that it took.
    if (document.activeElement === document.body) button.current?.focus();
    if (action && action !== "rename") onAction(action);
  }

  function rename(typed: string, byKey: boolean) {
    if (typed && typed !== title) onRename(typed);
    if (!byKey) return setMode(undefined);
    flushSync(() => setMode(undefined));
    button.current?.focus();
  }

  function handleKey(event: KeyboardEvent<HTMLButtonElement>) {
    if (event.key !== "F2") return onKeyDown?.(event);
    setMode("rename");
    event.preventDefault();
  }

  if (mode === "rename") {
    return (
      <li>
        <TitleField title={title} onDone={rename} />
      </li>
    );
  }
  return (
    <li
      className={cx(
        "group relative flex rounded-md",
        selected && "bg-accent/12 text-ink",
        !selected && (active || mode ? "bg-fill text-ink" : "text-soft hover:bg-fill/60"),
      )}
      onPointerEnter={() => setVisited(true)}
      onFocus={() => setVisited(true)}
    >
      <button
        {...rest}
        ref={button}
        type="button"
        data-testid={`${kind}-row`}
        data-stop
        aria-pressed={selected}
        aria-current={active ? "page" : undefined}
        tabIndex={tabStop ? 0 : -1}
        title={title}
        className="flex h-7.5 min-w-0 flex-1 items-center gap-2 rounded-md px-2 text-left focus-visible:-outline-offset-2"
        onKeyDown={handleKey}
        onContextMenu={(event) => {
          event.preventDefault();
          openMenu();
        }}
      />
      <div
        className={cx("flex overflow-hidden group-focus-within:w-auto group-hover:w-auto", !mode && "w-0")}
      >
        <IconButton
          label={`Actions for ${title}`}
          data-testid={`${kind}-actions`}
          aria-haspopup="menu"
          aria-expanded={mode === "menu"}
          tabIndex={tabStop ? 0 : -1}
          className="focus-visible:-outline-offset-2"
          onClick={openMenu}
        >
          {visited && <Ellipsis className="size-3.5" />}
        </IconButton>
      </div>
      <Suspense>{mode === "menu" && menu(perform)}</Suspense>
    </li>
  );
}
