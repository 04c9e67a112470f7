import { ExternalLink, KeyRound, MessageCircleQuestion, Pin } from "lucide-react";
import { type Approval, api } from "@/shared/api";
import { digest } from "@/shared/digest";
import { useSchemaForm } from "@/shared/schema/useSchemaForm";
import { useServerTitle } from "@/shared/serverTitles";
import { Button, Callout, CodeBlock, useAction } from "@/shared/ui";
import { QuestionCard } from "./QuestionCard";

/** The host is given as a browser reads it, so that look-alike letters show as Punycode. */
function wordsFor({ kind, scope, url = "" }: Approval, server: string, hasFields: boolean) {
  switch (kind) {
    case "signIn":
      return {
        Icon: KeyRound,
        question: `Sign in to ${server}?`,
        detail: "Your browser opens, and the call goes on once you have signed in",
        yes: "Sign in",
      };
    case "pin":
      return {
        Icon: Pin,
        question: `Use an older protocol with ${server}?`,
        detail: `Its tool stopped at a question that it can ask only with version ${scope}`,
        note: "The tool runs again from its start. You can undo the pin in Settings > Servers.",
        yes: "Pin and run again",
      };
    case "link":
      return {
        Icon: ExternalLink,
        question: `Open ${URL.canParse(url) ? new URL(url).host : "this link"} in your browser?`,
        detail: `Asked by the server ${server}`,
        yes: "Open",
      };
    default:
      return {
        Icon: MessageCircleQuestion,
        question: `The server ${server} has a question`,
        detail: "Your answer goes to this server. Never enter a password or a key here",
        yes: hasFields ? "Submit" : "Accept",
      };
  }
}

interface ServerQuestionProps {
  approval: Approval;
  queued: number;
  onAnswered: () => void;
}

/** What a server asks for in the middle of a call: a form, a link to open, a sign-in or an older protocol. */
export default function ServerQuestion({ approval, queued, onAnswered }: ServerQuestionProps) {
  const { id, kind, message, url, warning } = approval;
  const titleOf = useServerTitle();
  const { busy, error, run } = useAction();
  const answer = (send: () => Promise<void>) => {
    if (!busy) void run(() => send().then(discard).then(onAnswered));
  };
  // A restart ends the call. The answers come back when the server asks the same again, under a new id.
  const key = `question/${approval.server}/${digest([message, approval.schema])}`;
  const { formProps, inputs, discard } = useSchemaForm(
    approval.schema,
    { chatId: approval.chatId, key },
    (json) => answer(() => (kind === "form" ? api.SubmitForm(id, json) : api.Answer(id, "once"))),
    "null",
  );
  const { yes, note, ...words } = wordsFor(approval, titleOf(approval.server), inputs.length > 0);

  return (
    <QuestionCard {...words} queued={queued}>
      <form {...formProps} className="flex flex-col gap-2 pl-6">
        <div className="-m-1 flex max-h-[36vh] flex-col gap-3 overflow-y-auto p-1 empty:hidden">
          {message && (
            <p dir="auto" className="whitespace-pre-wrap wrap-anywhere">
              {message}
            </p>
          )}
          {note && <p className="text-soft">{note}</p>}
          {inputs}
        </div>
        {url && <CodeBlock label="Address" text={url} compact />}
        {warning && <Callout tone="warning">{warning}</Callout>}
        {error && <Callout tone="danger">{error}</Callout>}
        <div className="mt-1 flex gap-2">
          <Button type="submit" variant="primary" data-testid="approve-once">
            {yes}
          </Button>
          <Button
            variant="ghost"
            data-testid="approve-deny"
            onClick={() => answer(() => api.Answer(id, "deny"))}
          >
            Decline
          </Button>
        </div>
      </form>
    </QuestionCard>
  );
}
