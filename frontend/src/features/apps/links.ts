import { create } from "zustand";

const MAX_LINK_LENGTH = 8192;

interface LinkQuestion {
  link: URL;
  answer: (agreed: boolean) => void;
}

/** The link that each App waits to open, by item. */
export const useLinkQuestions = create<Record<number, LinkQuestion>>(() => ({}));

function webLink(address: string): URL {
  if (address.length > MAX_LINK_LENGTH) throw new Error(`A link may have ${MAX_LINK_LENGTH} characters`);
  const link = /^\s*https?:/i.test(address) && URL.canParse(address) && new URL(address);
  if (!link) throw new Error("Only a valid http or https address can be opened");
  return link;
}

/** Asks the user about a link, and resolves with the address that they saw. The question goes with its request. */
export async function confirmLink(itemId: number, address: string, cancelled: AbortSignal): Promise<string> {
  cancelled.throwIfAborted();
  const link = webLink(address);
  // Replacing the question would let an App change the address just before the click.
  if (useLinkQuestions.getState()[itemId]) throw new Error("Another link is waiting for the user’s answer");
  const asking = new AbortController();
  const agreed = await new Promise<boolean>((answer) => {
    cancelled.addEventListener("abort", () => answer(false), { signal: asking.signal });
    useLinkQuestions.setState({ [itemId]: { link, answer } });
  });
  asking.abort();
  useLinkQuestions.setState(({ [itemId]: _, ...others }) => others, true);
  if (!agreed) throw new Error("The user did not open the link");
  return link.href;
}
