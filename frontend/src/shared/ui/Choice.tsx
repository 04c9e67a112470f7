import { useId } from "react";

/** One of a few exclusive options. Each gets the test id `<testId>-<value>`. */
export interface ChoiceProps<T extends string> {
  label: string;
  testId: string;
  options: readonly { value: T; label: string; description?: string }[];
  value: T;
  disabled?: boolean;
  onChange: (value: T) => void;
}

function useRadios<T extends string>({ value, onChange }: ChoiceProps<T>) {
  const name = useId();
  return (own: T) => ({ name, value: own, checked: own === value, onChange: () => onChange(own) });
}

/** A choice as one row of short labels. */
export function Segmented<T extends string>(props: ChoiceProps<T>) {
  const radio = useRadios(props);
  return (
    <fieldset
      aria-label={props.label}
      disabled={props.disabled}
      className="flex w-fit shrink-0 rounded-md bg-fill p-0.5 disabled:opacity-60"
    >
      {props.options.map(({ value, label, description }) => (
        <label
          key={value}
          data-testid={`${props.testId}-${value}`}
          title={description}
          className="relative flex h-7 items-center whitespace-nowrap rounded-sm px-2.5 font-medium text-soft outline-accent hover:text-ink has-checked:bg-surface has-checked:text-ink has-checked:ring has-checked:ring-edge has-focus-visible:outline-2"
        >
          <input type="radio" className="sr-only" {...radio(value)} />
          {label}
        </label>
      ))}
    </fieldset>
  );
}

/** A choice as a list, with each option explained. */
export function RadioList<T extends string>(props: ChoiceProps<T>) {
  const radio = useRadios(props);
  return (
    <fieldset
      aria-label={props.label}
      disabled={props.disabled}
      className="min-w-0 divide-y divide-line overflow-hidden rounded-lg border border-line disabled:opacity-60"
    >
      {props.options.map(({ value, label, description }) => (
        <label
          key={value}
          data-testid={`${props.testId}-${value}`}
          className="flex gap-2.5 px-3 py-2 hover:bg-panel"
        >
          <input
            type="radio"
            className="mt-0.5 size-4 shrink-0 appearance-none rounded-full border border-control checked:border-5 checked:border-accent"
            {...radio(value)}
          />
          <span>
            <span className="block font-medium">{label}</span>
            <span className="block text-xs text-soft">{description}</span>
          </span>
        </label>
      ))}
    </fieldset>
  );
}
