import { Check, Copy } from "lucide-react";
import { type ComponentProps, lazy, type ReactNode, Suspense, useDeferredValue, useState } from "react";
import { api } from "@/shared/api";
import { SaveButton } from "@/shared/SaveButton";
import { cx, IconButton, useAction } from "@/shared/ui";

const Colours = lazy(() => import("./MarkdownColours"));

// Longer code stays plain: colouring it again as it streams would stall the window.
const colouredUpTo = 30_000;

/** A fenced block of a reply. */
export interface Fence {
  language: string;
  fileName: string;
  code: string;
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

/** A block's text, in colour. */
export function Source({ language, code }: Fence) {
  const shown = useDeferredValue(code);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
    <pre tabIndex={0}>
      <code>
        <Suspense fallback={code}>
          {language && code.length <= colouredUpTo ? <Colours code={shown} language={language} /> : code}
        </Suspense>
      </code>
    </pre>
  );
}

/** A line in a block that says what went wrong, or what was left out. */
export function BlockNote({ failed, children }: { failed?: boolean; children: ReactNode }) {
  return (
    <div
      role="status"
      data-testid="block-note"
      className={cx(
        "flex shrink-0 items-center justify-between gap-3 border-t border-line px-3 py-2 text-xs wrap-anywhere",
        failed ? "text-danger" : "text-soft",
      )}
    >
      {children}
    </div>
  );
}

interface BlockProps extends ComponentProps<"div"> {
  fence: Fence;
  /** Buttons that go before Copy and Save. */
  actions?: ReactNode;
  /** Stands in for the button that saves the source. */
  saveButton?: ReactNode;
}

/** The frame of a fenced block, with its language and its buttons. */
export function Block({ fence, actions, saveButton, className, children, ...rest }: BlockProps) {
  const { language, fileName, code } = fence;
  return (
    <div
      dir="ltr"
      data-testid="block"
      data-language={language}
      className={cx("flex flex-col bg-panel", className ?? "rounded-lg border border-line")}
      {...rest}
    >
      <div className="flex shrink-0 items-center p-0.5 pl-3">
        <span className="mr-auto truncate text-xs text-faint select-none">{language || "text"}</span>
        {actions}
        <CopyCode code={code} />
        {saveButton ?? (
          <SaveButton label="Save as a file…" save={() => api.SaveText(fileName, `${code}\n`)} />
        )}
      </div>
      {children}
    </div>
  );
}

/** A small button with a word, for a block's header. */
export function BlockButton(props: ComponentProps<"button">) {
  return (
    <button
      type="button"
      className="flex h-7.5 shrink-0 items-center gap-1.5 rounded-md px-2 text-xs font-medium text-soft hover:bg-ink/7 hover:text-ink *:size-3.5"
      {...props}
    />
  );
}
