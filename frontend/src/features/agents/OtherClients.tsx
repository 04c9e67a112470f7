import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { api } from "@/shared/api";
import { CodeBlock, IconButton, Section } from "@/shared/ui";

const ways = [
  {
    title: "Your servers in any MCP client",
    hint: "Add this to the client’s list of servers.",
    text: '{"mcpServers": {"dowser": {"command": "dowser", "args": ["mcp"]}}}',
  },
  {
    title: "Dowser’s agent in an editor",
    hint: "For Zed’s settings. Other ACP clients take the same command.",
    text: '{"agent_servers": {"Dowser": {"type": "custom", "command": "dowser", "args": ["acp"]}}}',
  },
  {
    title: "Your servers over HTTP",
    hint: "Listens on this computer only, and prints its address and tokens.",
    text: "dowser serve",
  },
];

/** How to use Dowser from other programs. */
export function OtherClients() {
  const [copied, setCopied] = useState("");
  return (
    <Section
      title="Dowser in other programs"
      description="Each of these needs the dowser command on your PATH."
    >
      {ways.map(({ title, hint, text }) => (
        <div key={title} className="flex flex-col gap-1.5">
          <div className="flex items-center gap-2">
            <div className="min-w-0 flex-1">
              <p className="font-medium">{title}</p>
              <p className="text-xs text-soft">{hint}</p>
            </div>
            <IconButton
              label={copied === text ? "Copied" : `Copy: ${title}`}
              onClick={() => api.Copy(text).then((done) => setCopied(done ? text : ""))}
              onBlur={() => setCopied("")}
            >
              {copied === text ? <Check className="size-3.5" /> : <Copy className="size-3.5" />}
            </IconButton>
          </div>
          <CodeBlock label={title} text={text} />
        </div>
      ))}
    </Section>
  );
}
