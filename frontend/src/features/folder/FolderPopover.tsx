import { Check, X } from "lucide-react";
import { type ComponentProps, type FormEvent, type ReactElement, useRef, useState } from "react";
import { api, type RecentFolder } from "@/shared/api";
import { focusComposer } from "@/shared/focusComposer";
import { Button, Callout, cx, IconButton, Input, useAction } from "@/shared/ui";
import { Popover } from "@/shared/ui/Popover";
import { useData } from "@/shared/useData";
import { folderName, useFolderProblem } from "./useFolderProblem";

/** What the choice of a folder needs from the window. */
export interface FolderProps {
  /** The chat's folder, or "". */
  folder: string;
  running: boolean;
  onChange: (folder: string) => Promise<void>;
}

function Option({ chosen, children, ...rest }: ComponentProps<"button"> & { chosen: boolean }) {
  return (
    <button
      type="button"
      aria-pressed={chosen}
      className="flex h-8 w-full min-w-0 items-center gap-2 rounded-md px-2 text-left enabled:hover:bg-fill focus-visible:bg-fill focus-visible:-outline-offset-2"
      {...rest}
    >
      {children}
      {chosen && <Check className="ml-auto size-3.5 text-accent" />}
    </button>
  );
}

interface RecentProps extends RecentFolder {
  chosen: boolean;
  onChoose: () => void;
  onForget: () => void;
}

function Recent({ path, short, chosen, onChoose, onForget }: RecentProps) {
  const problem = useFolderProblem(path);
  return (
    <div data-testid="recent-folder" className="flex items-center">
      <Option chosen={chosen} title={problem || path} onClick={onChoose}>
        <span className={cx("max-w-2/3 shrink-0 truncate font-medium", problem && "text-faint")}>
          {folderName(path)}
        </span>
        {problem && <span className="shrink-0 text-xs text-warning">Not found</span>}
        <span className="min-w-0 flex-1 truncate text-xs text-faint">{short}</span>
      </Option>
      {!chosen && (
        <IconButton label={`Remove ${folderName(path)} from this list`} onClick={onForget}>
          <X className="size-3.5" />
        </IconButton>
      )}
    </div>
  );
}

function Choices({ folder, running, onChange }: FolderProps) {
  const { data: recent = [], error: listError } = useData(api.RecentFolders);
  const [forgotten, setForgotten] = useState<string[]>([]);
  const [typed, setTyped] = useState("");
  const input = useRef<HTMLInputElement>(null);
  const { busy, error, run, clearError } = useAction();

  const listed = recent.filter(({ path }) => !forgotten.includes(path));
  if (folder && !listed.some(({ path }) => path === folder)) listed.unshift({ path: folder, short: folder });

  const act = (action: () => Promise<void>) => busy || run(action);
  const choose = async (path: string) => onChange(path && (await api.RememberFolder(path)));

  async function browse() {
    const path = await api.ChooseFolder();
    if (path) await choose(path);
  }

  async function forget(path: string) {
    input.current?.focus();
    await api.ForgetFolder(path);
    setForgotten([...forgotten, path]);
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    event.stopPropagation(); // React would pass it on to the composer's form.
    if (typed.trim()) act(() => choose(typed));
  }

  return (
    <>
      <form className="flex flex-col gap-2 border-b border-line p-3" onSubmit={submit}>
        <p className="text-xs text-faint">
          {running
            ? "The folder can be changed after this turn."
            : "The agent can read and edit the files of its folder, and run commands there."}
        </p>
        <fieldset disabled={running} className="flex min-w-0 items-center gap-2">
          <Input
            ref={input}
            aria-label="Path of a folder"
            aria-invalid={Boolean(error && typed)}
            data-testid="chat-folder"
            placeholder="Type a path, such as ~/notes"
            value={typed}
            onChange={(event) => {
              setTyped(event.target.value);
              clearError();
            }}
          />
          {typed.trim() && (
            <Button type="submit" variant="primary">
              Use
            </Button>
          )}
          <Button onClick={() => act(browse)}>Browse…</Button>
        </fieldset>
        {(error || listError) && (
          <Callout tone="danger" data-testid="folder-error" className="max-h-24 overflow-y-auto">
            {error || listError}
          </Callout>
        )}
      </form>
      <div className="overflow-y-auto p-1">
        <fieldset disabled={running} aria-label="Recent folders" className="min-w-0 disabled:opacity-60">
          {listed.map((one) => (
            <Recent
              key={one.path}
              {...one}
              chosen={one.path === folder}
              onChoose={() => act(() => choose(one.path))}
              onForget={() => act(() => forget(one.path))}
            />
          ))}
          <Option data-testid="no-folder" chosen={!folder} onClick={() => act(() => choose(""))}>
            <span className="font-medium">No folder</span>
          </Option>
        </fieldset>
      </div>
    </>
  );
}

/** The choice of a chat's folder. It is open when first mounted. */
export default function FolderPopover({ trigger, ...props }: FolderProps & { trigger: ReactElement }) {
  const [open, setOpen] = useState(true);
  const hasChosen = useRef(false);
  return (
    <Popover
      trigger={trigger}
      open={open}
      onOpenChange={setOpen}
      aria-label="Folder"
      data-testid="folders"
      className="max-h-(--radix-popover-content-available-height) w-96"
      onCloseAutoFocus={(event) => {
        if (!hasChosen.current) return;
        hasChosen.current = false;
        event.preventDefault();
        focusComposer();
      }}
    >
      <Choices
        {...props}
        onChange={async (folder) => {
          await props.onChange(folder);
          hasChosen.current = true;
          setOpen(false);
        }}
      />
    </Popover>
  );
}
