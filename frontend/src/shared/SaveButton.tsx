import { Check, CircleAlert, Download } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./ui/Button";
import { useAction } from "./ui/useAction";

interface SaveButtonProps {
  label: string;
  testId?: string;
  /** Opens the system's dialog, and resolves to false if it is cancelled. */
  save: () => Promise<boolean>;
}

/** Saves something as a file. Put it in a flex row, where a failure is said beside it. */
export function SaveButton({ label, testId = "save", save }: SaveButtonProps) {
  const [saved, setSaved] = useState(false);
  const { busy, error, run } = useAction();
  const done = saved ? Check : Download;
  const Icon = error ? CircleAlert : done;
  return (
    <>
      {error && (
        <span role="alert" title={error} className="min-w-0 truncate px-1 text-xs text-danger">
          Not saved. {error}
        </span>
      )}
      <IconButton
        label={saved ? "Saved" : label}
        data-testid={testId}
        onClick={({ detail }) => !busy && detail < 2 && run(() => save().then(setSaved))}
        onMouseLeave={() => setSaved(false)}
        onBlur={() => setSaved(false)}
      >
        <Icon className="size-3.5" />
      </IconButton>
    </>
  );
}
