import { ChevronDown } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { cx } from "./cx";
import { GrowingTextarea } from "./GrowingTextarea";

const control =
  "block w-full rounded-md border border-edge bg-surface px-2.5 text-sm text-ink focus-visible:-outline-offset-1 disabled:bg-panel disabled:text-faint aria-invalid:border-danger";

// What is typed in these is names, addresses and code, which the system must not correct.
const verbatim = { autoComplete: "off", autoCorrect: "off", autoCapitalize: "off", spellCheck: false };

/** What ties a control to its label, hint and error. */
export interface ControlProps {
  id: string;
  "aria-describedby": string | undefined;
  "aria-invalid": boolean;
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  optional?: boolean;
  children: (control: ControlProps) => ReactNode;
}

/** A labelled control, with a hint or an error below it. */
export function Field({ label, hint, error, optional, children }: FieldProps) {
  const id = useId();
  const note = error || hint;
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <label htmlFor={id} className="font-medium wrap-anywhere">
        {label}
        {optional && <span className="ml-1.5 text-xs font-normal text-faint">optional</span>}
      </label>
      {children({ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": Boolean(error) })}
      {note && (
        <p
          id={`${id}-note`}
          role={error ? "alert" : undefined}
          className={cx("text-xs wrap-anywhere", error ? "text-danger" : "text-faint")}
        >
          {note}
        </p>
      )}
    </div>
  );
}

/** A one-line input. */
export function Input({ className, ...rest }: ComponentProps<"input">) {
  return <input className={cx(control, "h-8", className)} {...verbatim} {...rest} />;
}

/** An input that starts as one line and takes more. */
export function TextInput(props: ComponentProps<"textarea">) {
  return <GrowingTextarea className={cx(control, "max-h-40 py-1.25")} {...verbatim} {...props} />;
}

/** An input of several lines of code. */
export function CodeArea(props: ComponentProps<"textarea">) {
  return (
    <textarea
      rows={3}
      className={cx(control, "resize-y py-1.5 font-mono text-xs")}
      {...verbatim}
      {...props}
    />
  );
}

/** The system's own drop-down list. */
export function Select(props: ComponentProps<"select">) {
  return (
    <div className="relative">
      <select className={cx(control, "h-8 appearance-none pr-8")} {...props} />
      <ChevronDown className="pointer-events-none absolute top-2 right-2 text-faint" />
    </div>
  );
}
