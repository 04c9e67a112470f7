import { Check, Copy } from "lucide-react";
import { type ComponentProps, isValidElement, lazy, Suspense, useDeferredValue, useState } from "react";
import { api } from "@/shared/api";
import { IconButton, useAction } from "@/shared/ui";
import { PathLink } from "./MarkdownPath";

const Colours = lazy(() => import("./MarkdownColours"));
const Formula = lazy(() => import("./MarkdownFormula"));

// Longer code stays plain: colouring it again as it streams would stall the window.
const colouredUpTo = 30_000;
const typesetUpTo = 5000;

// A plain word such as `test` is seldom meant as a path, unless it is like Makefile or LICENSE.
const pathLike = /[./\\]|^[A-Z][a-z]+file\b|^[A-Z]{6,}$/;

type CodeProps = ComponentProps<"code">;

function read({ className, children }: CodeProps) {
  return {
    language: /language-(\S+)/.exec(className ?? "")?.[1]?.toLowerCase() ?? "",
    code: typeof children === "string" ? children.replace(/\n$/, "") : "",
  };
}

/** Code, a path or a formula within a line. */
export function InlineCode(props: CodeProps) {
  const { language, code } = read(props);
  const plain = <code>{props.children}</code>;
  if (!language && pathLike.test(code)) return <PathLink written={code}>{plain}</PathLink>;
  if (language !== "math" || code.length > typesetUpTo) return plain;
  return (
    <Suspense fallback={plain}>
      <Formula tex={code} display={false} />
    </Suspense>
  );
}

function CopyCode({ code }: { code: string }) {
  const [copied, setCopied] = useState(false);
  const { error, run } = useAction();
  return (
    <IconButton
      label={error || (copied ? "Copied" : "Copy code")}
      onClick={() => run(() => api.Copy(code).then(() => setCopied(true)))}
      onMouseLeave={() => setCopied(false)}
      onBlur={() => setCopied(false)}
    >
      {copied ? <Check className="size-3.5" /> : <Copy className="size-3.5" />}
    </IconButton>
  );
}

/** A block of code, or a formula on lines of its own. */
export function CodeFence({ children }: ComponentProps<"pre">) {
  const { language, code } = read(isValidElement<CodeProps>(children) ? children.props : {});
  const shown = useDeferredValue(code);
  if (language === "math" && code.length <= typesetUpTo) {
    return (
      <Suspense fallback={<p>{code}</p>}>
        <Formula tex={shown} display />
      </Suspense>
    );
  }
  return (
    <div dir="ltr" className="rounded-lg border border-line bg-panel">
      <div className="flex items-center justify-between pt-0.5 pr-0.5 pl-3">
        <span className="truncate text-xs text-faint select-none">{language || "text"}</span>
        <CopyCode code={code} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus. */}
      <pre tabIndex={0}>
        <code>
          <Suspense fallback={code}>
            {language && code.length <= colouredUpTo ? <Colours code={shown} language={language} /> : code}
          </Suspense>
        </code>
      </pre>
    </div>
  );
}
