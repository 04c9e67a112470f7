import { useKeptForms } from "@/shared/chats";
import { Button, Callout } from "@/shared/ui";

/** Says that something typed could not be stored or read back. It lies over dialogs, where most forms are. */
export function KeptFormsProblem() {
  const problem = useKeptForms((state) => state.problem);
  return (
    // A dialog hides from screen readers all but live regions that were there when it opened.
    <div aria-live="polite" className="pointer-events-auto fixed top-2 right-4 z-30 max-w-sm">
      {problem && (
        <Callout tone="warning" data-testid="not-kept" className="shadow-popover">
          <p>{problem}</p>
          <Button
            className="mt-2"
            // An open dialog would take the press for one outside it, and close.
            onPointerDown={(event) => event.stopPropagation()}
            onClick={() => useKeptForms.setState({ problem: "" })}
          >
            Dismiss
          </Button>
        </Callout>
      )}
    </div>
  );
}
