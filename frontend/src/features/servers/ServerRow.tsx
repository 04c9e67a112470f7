import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type ServerStatus } from "@/shared/api";
import { count } from "@/shared/count";
import { withoutHtml } from "@/shared/errors";
import { useServerTitle } from "@/shared/serverTitles";
import { SignInWait } from "@/shared/signIn";
import {
  Badge,
  Button,
  Callout,
  CodeBlock,
  cx,
  Disclosure,
  IconButton,
  Segmented,
  Switch,
  useAction,
} from "@/shared/ui";
import ConfirmDialog from "@/shared/ui/ConfirmDialog";
import { addressOf, canSignIn } from "./launch";
import { ServerAccess } from "./ServerAccess";
import { ServerForm, useServerDraft } from "./ServerForm";
import { ServerLog } from "./ServerLog";
import { ServerTools } from "./ServerTools";
import { originOf, toolsSummary } from "./words";

const states = {
  disabled: { label: "Off", dot: "bg-control" },
  idle: { label: "Starts when needed", dot: "bg-accent" },
  connecting: { label: "Connecting…", dot: "bg-warning" },
  ready: { label: "Connected", dot: "bg-success" },
  failed: { label: "Failed", dot: "bg-danger" },
  unauthorized: { label: "Signed out", dot: "bg-warning" },
};

const scopes = [
  { value: "all", label: "All chats" },
  { value: "chosen", label: "Chosen chats" },
] as const;

/** The one step that would get a server working. */
function nextStep({ server, state }: ServerStatus) {
  if (!server.disabled) {
    if (state === "unauthorized" && canSignIn(server))
      return { id: "sign-in", label: "Sign in", call: api.SignIn };
    if (state === "failed" || state === "unauthorized")
      return { id: "retry", label: "Retry", call: api.Reconnect };
  }
  return undefined;
}

/** One installed server: where it is from, how it is doing and what it offers. */
export function ServerRow({ status }: { status: ServerStatus }) {
  const { server, error, tools, problems = [] } = status;
  const { name } = server;
  const titleOf = useServerTitle();
  const stepping = useAction();
  const title = titleOf(name);
  const changing = useAction();
  const [mode, setMode] = useState<"edit" | "remove">();
  const [typed, setTyped] = useServerDraft(server);
  const [part, setPart] = useState<"tools" | "chats" | "problems" | "access" | "log">();
  const state = server.disabled ? "disabled" : status.state;
  const step = nextStep(status);
  // The button says all that a plain "sign in first" would. A reason may start with a command, so its case stays.
  const reason = error && step?.id !== "sign-in" ? withoutHtml(error) : "";
  const problem = changing.error || (state !== "ready" && stepping.error) || reason;
  const disclosure = (own: typeof part) => ({
    open: part === own,
    onClick: () => setPart(part === own ? undefined : own),
  });

  // Only a server that runs can say which tools it has.
  function findTools() {
    setPart("tools");
    void stepping.run(() => api.Reconnect(name));
  }

  async function signOut() {
    await api.SignOut(name);
    // The refusal is what makes the row say "Signed out" and offer to sign in.
    if (!server.disabled) await api.Reconnect(name).catch(() => undefined);
  }

  async function setEnabled(on: boolean) {
    await api.SetServerEnabled(name, on);
    if (on) await api.Reconnect(name);
  }

  return (
    <li data-testid="server-row" data-server={name} data-state={state} className="flex flex-col gap-1.5 p-3">
      <div className="flex items-center gap-1">
        <div className="mr-1 min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <h4 title={`In commands: ${name}`} className="truncate font-semibold">
              {title}
            </h4>
            {server.api && <Badge>API</Badge>}
            {server.confinement?.on && <Badge>Confined</Badge>}
            {server.demo && <Badge tone="accent">Demo</Badge>}
            {server.protocol && <Badge>Protocol {server.protocol}</Badge>}
            <span role="status" className="flex shrink-0 items-center gap-1.5 text-xs text-soft">
              <span className={cx("size-1.5 rounded-full", states[state].dot)} />
              {state === "unauthorized" && !canSignIn(server) ? "Access refused" : states[state].label}
            </span>
          </div>
          <p title={addressOf(server)} className="truncate text-xs text-faint">
            {originOf(server)} · <span className="font-mono">{addressOf(server)}</span>
          </p>
          {server.api && (
            <p
              data-testid="server-api"
              title={server.api.description}
              className="truncate text-xs text-faint"
            >
              Described by <span className="font-mono">{server.api.description}</span>
            </p>
          )}
        </div>
        {step && (
          <Button
            data-testid={`server-${step.id}`}
            busy={stepping.busy}
            onClick={() => stepping.run(() => step.call(name))}
          >
            {step.label}
          </Button>
        )}
        {server.signedIn && step?.id !== "sign-in" && (
          <Button variant="ghost" data-testid="server-sign-out" onClick={() => changing.run(signOut)}>
            Sign out
          </Button>
        )}
        <IconButton label={`Edit ${title}`} data-testid="server-edit" onClick={() => setMode("edit")}>
          <Pencil className="size-3.5" />
        </IconButton>
        <IconButton
          label={`Remove ${title}`}
          data-testid="server-remove"
          className="mr-1"
          onClick={() => setMode("remove")}
        >
          <Trash2 className="size-3.5" />
        </IconButton>
        <Switch
          label={`Run ${title}`}
          data-testid="server-enabled"
          on={!server.disabled}
          onChange={(on) => changing.run(() => setEnabled(on))}
        />
      </div>
      <SignInWait match={(signIn) => signIn.server === name} />
      {problem && (
        <Callout tone="danger" className="max-h-40 overflow-y-auto">
          {problem}
        </Callout>
      )}
      {(mode === "edit" || typed) && <ServerForm server={server} onDone={() => setMode(undefined)} />}
      <div className="flex flex-wrap items-center gap-x-4">
        {tools.length > 0 && (
          <Disclosure data-testid="server-show-tools" {...disclosure("tools")}>
            {toolsSummary(tools)}
          </Disclosure>
        )}
        {state === "idle" && (
          <Disclosure data-testid="server-find-tools" open={false} onClick={findTools}>
            Tools
          </Disclosure>
        )}
        {!server.disabled && (
          <Disclosure data-testid="server-show-chats" {...disclosure("chats")}>
            {server.allChats ? "In all chats" : "In chosen chats"}
          </Disclosure>
        )}
        {problems.length > 0 && (
          <Disclosure data-testid="server-show-problems" {...disclosure("problems")}>
            {count(problems.length, "problem")} in its description
          </Disclosure>
        )}
        {server.command && (
          <Disclosure data-testid="server-show-access" {...disclosure("access")}>
            Access
          </Disclosure>
        )}
        <Disclosure data-testid="server-show-log" {...disclosure("log")}>
          Log
        </Disclosure>
      </div>
      {part === "tools" && tools.length > 0 && <ServerTools tools={tools} />}
      {part === "chats" && !server.disabled && (
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <Segmented
            label={`Where ${title} is used`}
            testId="server-chats"
            options={scopes}
            value={server.allChats ? "all" : "chosen"}
            onChange={(scope) => changing.run(() => api.SetServerForAllChats(name, scope === "all"))}
          />
          <p className="text-xs text-faint">A chat’s own switch, under Tools, has the last word.</p>
        </div>
      )}
      {part === "problems" && problems.length > 0 && (
        <CodeBlock label={`Problems of ${title}`} text={problems.join("\n")} />
      )}
      {part === "access" && server.command && <ServerAccess server={server} />}
      {part === "log" && <ServerLog name={name} />}
      {mode === "remove" && (
        <ConfirmDialog
          title={`Remove ${title}?`}
          description={`Its tools leave every chat. Its saved secrets, sign-in, approvals and App data are deleted${server.confinement ? ", and so is what it keeps in its own folder" : ""}.`}
          verb="Remove"
          onConfirm={() => api.RemoveServer(name).then(() => setTyped(undefined))}
          onClose={() => setMode(undefined)}
        />
      )}
    </li>
  );
}
