import { Square, SquareCheck } from "lucide-react";
import type { ComponentProps } from "react";
import { Streamdown, type StreamdownProps } from "streamdown/core";
import { CodeFence, InlineCode } from "./MarkdownCode";
import { RemoteImage } from "./MarkdownImage";
import { Link } from "./MarkdownLink";
import { Table } from "./MarkdownTable";
import { syntax } from "./markdownSyntax";
import "./markdown.css";

function TaskBox({ checked }: ComponentProps<"input">) {
  const Icon = checked ? SquareCheck : Square;
  return (
    <Icon
      role="img"
      aria-label={checked ? "Done" : "To do"}
      className="mr-0.5 -ml-5.5 inline align-[-3px] text-soft"
    />
  );
}

// Plain elements, which markdown.css styles, stand in for Streamdown's own.
const plainTags = "blockquote h1 h2 h3 h4 h5 h6 hr li ol p strong tbody td th thead tr ul".split(" ");
const components = {
  ...Object.fromEntries(plainTags.map((tag) => [tag, tag])),
  a: Link,
  code: InlineCode,
  img: RemoteImage,
  input: TaskBox,
  pre: CodeFence,
  table: Table,
} as StreamdownProps["components"];

// With no HTML parser among the plugins, HTML in a reply stays text.
const rehypePlugins: StreamdownProps["rehypePlugins"] = [];

/** A model's reply. It loads nothing unasked and runs nothing, whatever the text says. */
export default function Markdown({ text, streaming }: { text: string; streaming: boolean }) {
  return (
    <Streamdown
      className="markdown"
      dir="auto"
      components={components}
      {...syntax}
      rehypePlugins={rehypePlugins}
      parseIncompleteMarkdown={streaming}
      isAnimating={streaming}
    >
      {text}
    </Streamdown>
  );
}
