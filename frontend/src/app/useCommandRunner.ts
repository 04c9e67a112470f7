import { useEffect, useEffectEvent } from "react";
import { onMenuCommand } from "@/shared/api/window";
import { useAction } from "@/shared/ui";
import { type Command, type Controls, currentCommands } from "./commands";
import { onSpareEscape, shortcutKey } from "./shortcuts";

/** Runs the commands of shortcuts and of the native menu, and keeps the last failure. */
export function useCommandRunner(controls: Controls) {
  const action = useAction();
  const run = (command: Command) => void action.run(async () => command.run(controls));

  const runMatch = useEffectEvent((matches: (command: Command) => boolean) => {
    const command = currentCommands().find(matches);
    // A dialog may hold something typed, so nothing happens behind one.
    if (!command || (!command.overDialogs && document.querySelector("[role$=dialog]"))) return false;
    run(command);
    return true;
  });

  useEffect(() => onMenuCommand((chosen) => runMatch(({ id }) => id === chosen)), []);
  useEffect(() => {
    return onSpareEscape((event) => {
      if (runMatch(({ id }) => id === "stop")) event.preventDefault();
    });
  }, []);
  useEffect(() => {
    const handleKey = (event: KeyboardEvent) => {
      const pressed = shortcutKey(event);
      if (pressed && !event.defaultPrevented && runMatch(({ key }) => key === pressed))
        event.preventDefault();
    };
    window.addEventListener("keydown", handleKey);
    return () => window.removeEventListener("keydown", handleKey);
  }, []);

  return { run, error: action.error, clearError: action.clearError };
}
