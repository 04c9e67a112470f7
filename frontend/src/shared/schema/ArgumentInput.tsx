import { exactJson, keepDigits } from "../exact";
import { asArray } from "../json";
import { Checkbox, CodeArea, type ControlProps, Input, Select, TextInput } from "../ui";
import { exampleOf, type FormField, valueText } from "./schemaForm";

interface ArgumentInputProps extends ControlProps {
  field: FormField;
  value: string;
  onText: (text: string) => void;
}

function Choices({ field, value, onText, ...control }: ArgumentInputProps) {
  const chosen = asArray(JSON.parse(keepDigits(value || "[]"))).map((choice) => exactJson(choice));
  const isChosen = (choice: unknown) => chosen.includes(exactJson(choice));
  function toggle(choice: unknown, on: boolean) {
    const next = field.choices.filter((other) => (other === choice ? on : isChosen(other)));
    onText(next.length > 0 ? exactJson(next) : "");
  }
  return (
    <fieldset {...control} aria-label={field.label} tabIndex={-1} className="flex flex-wrap gap-x-4 gap-y-1">
      {field.choices.map((choice, index) => (
        // biome-ignore lint/a11y/noLabelWithoutControl: Checkbox is an input.
        <label key={index} className="flex gap-1.5 wrap-anywhere">
          <Checkbox checked={isChosen(choice)} onChange={({ target }) => toggle(choice, target.checked)} />
          {field.choiceLabels[index]}
        </label>
      ))}
    </fieldset>
  );
}

/** The control that suits a field. */
export function ArgumentInput({ field, onText, ...control }: ArgumentInputProps) {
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
      return <TextInput {...props} placeholder={exampleOf(field)} />;
    case "choices":
      return <Choices {...control} field={field} onText={onText} />;
    case "json":
      return <CodeArea {...props} placeholder={`JSON, such as ${exampleOf(field)}`} />;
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
          {field.choices.map(valueText).map((choice, index) => (
            <option key={choice} value={choice}>
              {field.choiceLabels[index]}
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
