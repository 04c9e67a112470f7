import { type ComponentProps, isValidElement, lazy, Suspense, useDeferredValue } from "react";
import { useIsCodeFenceIncomplete } from "streamdown/core";
import { readFence } from "./blockFile";
import { Block, type Fence, Source } from "./MarkdownBlock";
import { Diagram } from "./MarkdownDiagram";
import { Page } from "./MarkdownPage";
import { PathLink } from "./MarkdownPath";

const Formula = lazy(() => import("./MarkdownFormula"));

const typesetUpTo = 5000;

// A plain word such as `test` is seldom meant as a path, unless it is like Makefile or LICENSE.
const pathLike = /[./\\]|^[A-Z][a-z]+file\b|^[A-Z]{6,}$/;
const svgStart = /^\s*(<\?xml[^>]*>\s*)?(<!doctype svg[^>]*>\s*)?<svg[\s>]/i;

/** `metastring` is what follows the language on a fence's first line. */
type CodeProps = ComponentProps<"code"> & { metastring?: string };

function read({ className, metastring, children }: CodeProps): Fence {
  return {
    ...readFence(/language-(\S+)/.exec(className ?? "")?.[1] ?? "", metastring),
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

function DisplayedFormula({ tex }: { tex: string }) {
  const shown = useDeferredValue(tex);
  return (
    <Suspense fallback={<p>{tex}</p>}>
      <Formula tex={shown} display />
    </Suspense>
  );
}

/** A block of code, a diagram, a page, or a formula on lines of its own. */
export function CodeFence({ children }: ComponentProps<"pre">) {
  const fence = read(isValidElement<CodeProps>(children) ? children.props : {});
  const { language, code } = fence;
  const isComplete = !useIsCodeFenceIncomplete();
  const isSvg =
    language === "svg" ||
    (["", "xml", "html"].includes(language) && svgStart.test(code) && /<\/svg>$/i.test(code.trimEnd()));
  if (language === "math" && code.length <= typesetUpTo) return <DisplayedFormula tex={code} />;
  if (isComplete && ["mermaid", "mmd"].includes(language)) return <Diagram fence={fence} />;
  if (isComplete && (isSvg || ["html", "htm"].includes(language)))
    return <Page fence={fence} isSvg={isSvg} />;
  return (
    <Block fence={fence}>
      <Source {...fence} />
    </Block>
  );
}
