import { type FormEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Tool } from "@/shared/api";
import {
  Button,
  Callout,
  CodeArea,
  type ControlProps,
  Field,
  Input,
  Select,
  TextInput,
  useAction,
} from "@/shared/ui";
import { Dialog, DialogDescription, DialogTitle } from "@/shared/ui/Dialog";
import { type FormField, formArguments, formFields, valueText } from "./schemaForm";

interface ArgumentInputProps extends ControlProps {
  field: FormField;
  value: string;
  onText: (text: string) => void;
}

function ArgumentInput({ field, onText, ...control }: ArgumentInputProps) {
  const props = {
    ...control,
    "data-testid": `tool-field-${field.name}`,
    "aria-required": field.required,
    onChange: (event: { target: { value: string } }) => onText(event.target.value),
  };
  const unset = !(field.required && field.initial) && (
    <option value="">{field.required ? "Choose…" : "Not set"}</option>
  );
  switch (field.kind) {
    case "string":
      return <TextInput {...props} />;
    case "json":
      return <CodeArea {...props} placeholder="JSON" />;
    case "boolean":
      return (
        <Select {...props}>
          {unset}
          <option value="true">Yes</option>
          <option value="false">No</option>
        </Select>
      );
    case "enum":
      return (
        <Select {...props}>
          {unset}
          {field.choices.map(valueText).map((choice) => (
            <option key={choice} value={choice}>
              {choice}
            </option>
          ))}
        </Select>
      );
    default: {
      const bounded = field.minimum !== undefined && field.maximum !== undefined;
      return (
        <Input
          {...props}
          inputMode="decimal"
          placeholder={bounded ? `${field.minimum} to ${field.maximum}` : "Number"}
        />
      );
    }
  }
}

interface ToolFormProps {
  tool: Tool;
  onRun: (argumentsJson: string) => Promise<void>;
  onClose: () => void;
}

/** A dialog that asks for a tool's arguments, as its schema describes them, and runs it. */
export default function ToolForm({ tool, onRun, onClose }: ToolFormProps) {
  const fields = useMemo(() => formFields(tool.inputSchema), [tool]);
  const [texts, setTexts] = useState(new Map<string, string>());
  const [refusals, setRefusals] = useState(0);
  const { busy, error, run } = useAction();
  const form = useRef<HTMLFormElement>(null);
  const { json, errors } = formArguments(fields, texts);

  useLayoutEffect(() => {
    if (refusals > 0) form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [refusals]);

  function submit(event: FormEvent) {
    event.preventDefault();
    if (errors.size > 0) setRefusals(refusals + 1);
    else if (!busy) void run(() => onRun(json).then(onClose));
  }

  return (
    <Dialog
      onClose={onClose}
      className="max-w-md"
      onInteractOutside={(event) => texts.size > 0 && event.preventDefault()}
      onOpenAutoFocus={(event) => {
        event.preventDefault();
        form.current?.querySelector<HTMLElement>("input, textarea, select, [type=submit]")?.focus();
      }}
    >
      <form
        ref={form}
        data-testid="tool-form"
        noValidate
        className="flex min-w-0 flex-1 flex-col"
        onSubmit={submit}
      >
        <div className="flex min-h-0 flex-col gap-4 overflow-y-auto p-5">
          <div>
            <DialogTitle className="text-lg font-semibold wrap-anywhere">
              {tool.title || tool.name}
            </DialogTitle>
            <p className="font-mono text-xs text-faint wrap-anywhere">{tool.catalogName}</p>
            <DialogDescription className="mt-2 max-h-32 overflow-y-auto whitespace-pre-wrap text-soft wrap-anywhere">
              {tool.description}
            </DialogDescription>
          </div>
          {fields.length === 0 && <p className="text-faint">This tool asks for no input.</p>}
          {fields.map((field) => (
            <Field
              key={field.name}
              label={field.label}
              hint={field.description}
              optional={!field.required}
              error={refusals > 0 ? errors.get(field.name) : undefined}
            >
              {(control) => (
                <ArgumentInput
                  {...control}
                  field={field}
                  value={texts.get(field.name) ?? field.initial}
                  onText={(text) => setTexts(new Map(texts).set(field.name, text))}
                />
              )}
            </Field>
          ))}
        </div>
        <div className="flex flex-wrap justify-end gap-2 border-t border-line bg-panel px-5 py-3">
          {error && (
            <Callout tone="danger" className="basis-full">
              {error}
            </Callout>
          )}
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" data-testid="tool-run" busy={busy}>
            Run
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
