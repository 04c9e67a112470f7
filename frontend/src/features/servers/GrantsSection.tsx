import { api } from "@/shared/api";
import { pinOfScope } from "@/shared/pins";
import { useServerTitle } from "@/shared/serverTitles";
import { Button, Callout, Empty, Section, Spinner, useAction } from "@/shared/ui";
import { useData } from "@/shared/useData";
import { grantTitle } from "./words";

async function readGrants() {
  const [grants, chats] = await Promise.all([api.Grants(), api.Chats()]);
  const titles = new Map(chats.map(({ id, title }) => [id, title]));
  const placeOf = (chatId: string) => {
    const pin = pinOfScope(chatId);
    if (pin) return `In the pinned App “${pin.name}”`;
    return chatId ? `In the chat “${titles.get(chatId) || "New chat"}”` : "In every chat";
  };
  return grants.map((grant) => ({ grant, where: placeOf(grant.chatId) }));
}

/** The remembered approvals, each of which can be revoked. */
export function GrantsSection() {
  const { data: grants, error } = useData(readGrants, "servers");
  const titleOf = useServerTitle();
  const revoking = useAction();
  const problem = error || revoking.error;
  return (
    <Section
      title="Remembered approvals"
      description="These run without asking, until a tool’s definition changes."
    >
      {problem && <Callout tone="danger">{problem}</Callout>}
      {!grants && !error && <Spinner className="text-faint" />}
      {grants?.length === 0 && (
        <Empty title="Nothing is remembered">What you allow always, or for a chat, is listed here.</Empty>
      )}
      <ul className="divide-y divide-line rounded-lg border border-line empty:hidden">
        {grants?.map(({ grant, where }) => (
          <li key={JSON.stringify(grant)} data-testid="grant" className="flex items-center gap-2 px-3 py-2">
            <div className="min-w-0 flex-1">
              <p className="font-medium wrap-anywhere">{grantTitle(grant)}</p>
              <p className="truncate text-xs text-faint">
                {titleOf(grant.server) || "Built in"} · {where}
              </p>
            </div>
            <Button
              data-testid="revoke"
              aria-label={`Revoke ${grantTitle(grant)}`}
              onClick={() => revoking.run(() => api.Revoke(grant))}
            >
              Revoke
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
