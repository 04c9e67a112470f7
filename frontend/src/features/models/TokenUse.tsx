import type { Setup } from "@/shared/api";
import { dollars } from "@/shared/dollars";

const short = (count: number) => count.toLocaleString("en", { notation: "compact" });
const exact = (count: number) => count.toLocaleString("en");

/** How large the chat's context is, how many tokens the chat has used, and what they cost. */
export function TokenUse({ usage }: { usage: Setup["usage"] }) {
  if (!usage) return null;
  const { context, input, cached, output, cost } = usage;
  return (
    <p
      data-testid="token-use"
      title={`This chat has sent ${exact(input)} tokens (${exact(cached)} from the cache) and received ${exact(output)}.`}
      className="ml-auto shrink-0 text-xs text-faint tabular-nums"
    >
      {short(context)} tokens in context
      <span className="max-[899px]:hidden"> · {short(input + output)} used</span>
      {cost !== undefined && ` · ${dollars(cost)}`}
    </p>
  );
}
