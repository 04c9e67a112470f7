import type { Approval, Confinability } from "@/shared/api";
import { asArray, asRecord, asString } from "@/shared/json";
import { isPinScope } from "@/shared/pinIds";
import { reveal } from "@/shared/reveal";
import { requestText } from "./Request";

interface Words {
  question: string;
  detail: string;
  request: string;
  once: string;
  always?: string;
  /** Spells out "For this chat". */
  forChat?: string;
}

/** All the text that a sampling request would give the model. */
function samplingText({ systemPrompt, messages }: Approval["arguments"]): string {
  const lines = asArray(messages).map((message) => {
    const { role, content } = asRecord(message);
    const blocks = [content].flat().map((block) => asString(asRecord(block).text));
    return `${role === "assistant" ? "Assistant" : "User"}: ${blocks.join("\n")}`;
  });
  return [...(systemPrompt ? [`System: ${asString(systemPrompt)}`] : []), ...lines].join("\n");
}

/** What an approval's card says. */
export function wordsFor(approval: Approval): Words {
  const name = approval.title || approval.catalogName;
  const place = isPinScope(approval.chatId) ? "while it is pinned" : "in this chat";
  if (approval.kind === "sampling") {
    return {
      question: `Let the App “${name}” use your model?`,
      detail: "The model gets only this text, and the App gets its answer",
      request: samplingText(approval.arguments),
      once: "Allow once",
      always: `Allow ${place}`,
    };
  }
  const call = { detail: `Tool: ${approval.catalogName}`, request: requestText(approval) };
  if (approval.kind === "refresh" && approval.caller === "app") {
    return {
      ...call,
      question: `Let this App run “${name}” as it opens?`,
      once: "Run once",
      always: "Run whenever I open this App",
    };
  }
  if (approval.caller === "app") {
    return {
      ...call,
      question: `Let this App call its server’s tools ${place}?`,
      once: `Allow ${place}`,
    };
  }
  if (approval.kind === "refresh") {
    return {
      ...call,
      question: `Run “${name}” again?`,
      once: "Run once",
      // Only a tool that may change something comes with a warning.
      always: approval.warning ? "Run without asking when I click" : "Run whenever I open this App",
    };
  }
  if (approval.needs) return { ...call, ...beyondConfinement(approval) };
  const scope = scopeText(approval);
  return {
    ...call,
    question: approval.shell ? "Run this command?" : `Let the model use “${name}”?`,
    once: "Allow once",
    forChat: `Allow ${scope}, in this chat only`,
    always: `Always allow ${scope}`,
  };
}

/** What a lasting yes covers, less the command and the folder that the card shows already. */
function scopeText({ shell, scope }: Approval): string {
  const text = reveal(scope || "this tool");
  if (!shell) return text;
  if (text.startsWith('exactly "')) return "this exact command";
  const place = shell.details?.[0]?.replace(/^folder: /, " in ");
  return place && text.endsWith(place) ? text.slice(0, -place.length) : text;
}

function beyondConfinement({ needs, shell }: Approval): Omit<Words, "request"> {
  if (needs === "network") {
    return {
      question: "Let this command use the network?",
      detail: "It stays confined to the folder",
      once: "Allow once",
      forChat: "Let every confined command of this chat use the network",
    };
  }
  if (shell) {
    return {
      question: "Run this command unconfined?",
      detail: "It can reach all that you can, and may run what the model wrote in the folder",
      once: "Run once, unconfined",
    };
  }
  return { question: "Change this file?", detail: "Confinement does not cover it", once: "Allow once" };
}

/** What a person who may choose confinement should know of it, if anything. */
export function confinementNotes({ unavailable, gaps }: Confinability = {}): string {
  if (unavailable) return `Confinement is not available: ${reveal(unavailable)}.`;
  return gaps ? `Limits of a confined command on this computer: ${gaps.join(" ")}` : "";
}
