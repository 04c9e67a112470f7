import { Plus, X } from "lucide-react";
import { useState } from "react";
import type { ProviderView, SettingsView } from "@/shared/api";
import { overriddenNote } from "@/shared/settings";
import { Button, Disclosure, Field, IconButton, Input, Select } from "@/shared/ui";
import { type HeaderRow, withNewRow } from "./headers";
import { presetOf } from "./providers";

interface HeaderFieldsProps {
  rows: HeaderRow[];
  isOverridden: boolean;
  onChange: (rows: HeaderRow[]) => void;
}

/** A provider's custom headers. A saved value can be replaced or removed, but never read back. */
function HeaderFields({ rows, isOverridden, onChange }: HeaderFieldsProps) {
  const change = (id: number, edit: Partial<HeaderRow>) =>
    onChange(rows.map((row) => (row.id === id ? { ...row, ...edit } : row)));
  return (
    <fieldset className="flex min-w-0 flex-col gap-2">
      <legend className="mb-1 font-medium">Custom headers</legend>
      {rows.map((row) => (
        <div key={row.id} className="grid grid-cols-[2fr_3fr] gap-3">
          <Input
            aria-label="Header name"
            data-testid="header-name"
            placeholder="Name"
            autoFocus={!row.isSaved && !row.name}
            disabled={row.isSaved}
            value={row.name}
            onChange={(event) => change(row.id, { name: event.target.value })}
          />
          <div className="flex min-w-0 items-center gap-1">
            <Input
              type="password"
              aria-label={`Value of ${row.name || "the header"}`}
              data-testid="header-value"
              placeholder={row.isSaved ? "Saved. Type to replace it." : "Value"}
              value={row.value}
              onChange={(event) => change(row.id, { value: event.target.value })}
            />
            <IconButton
              label={`Remove ${row.name || "the header"}`}
              data-testid="remove-header"
              onClick={() => onChange(rows.filter(({ id }) => id !== row.id))}
            >
              <X />
            </IconButton>
          </div>
        </div>
      ))}
      <Button className="w-fit" data-testid="add-header" onClick={() => onChange(withNewRow(rows))}>
        <Plus />
        Add header
      </Button>
      <p className="text-xs text-faint">
        Sent with every request to this provider, and kept as safely as its key.
        {isOverridden && " DOWSER_HEADERS in the environment adds to these, and wins over them."}
      </p>
    </fieldset>
  );
}

interface AdvancedFieldsProps {
  view: SettingsView;
  provider: ProviderView;
  api: string;
  headers: HeaderRow[];
  onApiChange: (api: string) => void;
  onHeadersChange: (rows: HeaderRow[]) => void;
}

/** The settings that few providers need. Closed, it says how many are set. */
export function AdvancedFields({
  view,
  provider,
  api,
  headers,
  onApiChange,
  onHeadersChange,
}: AdvancedFieldsProps) {
  const [open, setOpen] = useState(false);
  const count = headers.length + (api ? 1 : 0);
  const isApiFixed = view.overridden.includes("api");
  return (
    <div className="flex flex-col gap-3">
      <Disclosure open={open} data-testid="model-advanced" onClick={() => setOpen(!open)}>
        Advanced{!open && count > 0 && ` · ${count} set`}
      </Disclosure>
      {open && presetOf(provider.id) !== "anthropic" && (
        <Field label="API" hint={isApiFixed ? overriddenNote("api") : undefined}>
          {(control) => (
            <Select
              {...control}
              data-testid="setting-api"
              disabled={isApiFixed}
              value={api}
              onChange={(event) => onApiChange(event.target.value)}
            >
              <option value="">Automatic</option>
              <option value="chat">Chat Completions</option>
              <option value="responses">Responses</option>
            </Select>
          )}
        </Field>
      )}
      {open && (
        <HeaderFields
          rows={headers}
          isOverridden={view.overridden.includes("headers")}
          onChange={onHeadersChange}
        />
      )}
    </div>
  );
}
