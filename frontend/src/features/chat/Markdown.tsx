import { Check, Copy, ImageIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, useRef, useState } from "react";
import { Streamdown, type StreamdownProps } from "streamdown/core";
import { api } from "@/shared/api";
import { IconButton, useAction } from "@/shared/ui";
import "./markdown.css";

/** A link that opens in the system's browser. It has no href, so nothing can navigate the window to it. */
function Link({ href, children }: { href?: string; children?: ReactNode }) {
  const { error, run } = useAction();
  if (!href || !/^https?:\/\//i.test(href)) return <span>{children}</span>;
  const open = () => run(() => api.OpenLink(href));
  return (
    <>
      {/* biome-ignore lint/a11y/useSemanticElements: a real link could be dragged, or opened from a menu, in this window. */}
      <span
        role="link"
        tabIndex={0}
        title={href}
        className="cursor-pointer rounded-sm text-accent underline decoration-accent/40 underline-offset-2 hover:decoration-accent"
        onClick={open}
        onKeyDown={(event) => event.key === "Enter" && open()}
      >
        {children}
      </span>
      {error && <span className="text-danger"> ({error})</span>}
    </>
  );
}

/** An image's address could carry the chat's text to a stranger, so it is a link and never loaded. */
function ImageLink({ src, alt }: ComponentProps<"img">) {
  return (
    <Link href={src}>
      <ImageIcon className="mr-1 inline align-text-bottom" />
      {alt || "Image"}
    </Link>
  );
}

function Code({ children }: ComponentProps<"pre">) {
  const block = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState(false);
  const { error, run } = useAction();
  const copy = async () => {
    await api.Copy(block.current?.textContent ?? "");
    setCopied(true);
  };
  return (
    <div className="relative">
      <pre ref={block}>{children}</pre>
      <IconButton
        label={error || (copied ? "Copied" : "Copy code")}
        className="absolute top-1.5 right-1.5 bg-panel"
        onClick={() => run(copy)}
        onMouseLeave={() => setCopied(false)}
        onBlur={() => setCopied(false)}
      >
        {copied ? <Check className="size-3.5" /> : <Copy className="size-3.5" />}
      </IconButton>
    </div>
  );
}

function Table({ children }: ComponentProps<"table">) {
  return (
    <div className="overflow-x-auto">
      <table>{children}</table>
    </div>
  );
}

// Plain elements, which markdown.css styles, stand in for Streamdown's own.
const plainTags = "blockquote code h1 h2 h3 h4 h5 h6 hr li ol p strong tbody td th thead tr ul".split(" ");
const components = {
  ...Object.fromEntries(plainTags.map((tag) => [tag, tag])),
  a: Link,
  img: ImageLink,
  pre: Code,
  table: Table,
} as StreamdownProps["components"];

// With no HTML parser among the plugins, HTML in a reply stays text.
const rehypePlugins: StreamdownProps["rehypePlugins"] = [];

/** A model's reply. It loads nothing and runs nothing, whatever the text says. */
export default function Markdown({ text, streaming }: { text: string; streaming: boolean }) {
  return (
    <Streamdown
      className="markdown"
      dir="auto"
      components={components}
      rehypePlugins={rehypePlugins}
      parseIncompleteMarkdown={streaming}
    >
      {text}
    </Streamdown>
  );
}
