import { use, useEffect, useEffectEvent, useRef, useState } from "react";
import { api } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { asRecord } from "@/shared/json";
import { RowContext } from "@/shared/row";
import { cx } from "@/shared/ui";
import { noteAppActive, noteAppGone, previewId, watchdogKnows } from "@/shared/watchdog";
import { BlockNote } from "./MarkdownBlock";
import { type Report, withMessage } from "./previewReport";

const loadTimeoutSeconds = 30;

interface FrameProps {
  html: string;
  /** It fills its parent, in place of having a height of its own. */
  fills: boolean;
  onEscape: () => void;
}

/** Runs a page in the App sandbox while mounted. There is no bridge: the window listens, and sends it nothing. */
export function PreviewFrame({ html, fills, onEscape }: FrameProps) {
  const iframe = useRef<HTMLIFrameElement>(null);
  const [report, setReport] = useState<Report>({ wanted: [] });
  const [failure, setFailure] = useState("");
  const escaped = useEffectEvent(onEscape);
  const { hold } = use(RowContext);
  // Scrolling away must not lose what was done in the page.
  useEffect(hold, [hold]);

  useEffect(() => {
    const id = previewId(html);
    const proxy = iframe.current?.contentWindow;
    const running = new AbortController();
    const timer = setTimeout(setFailure, loadTimeoutSeconds * 1000, "Its sandbox did not load.");

    async function load() {
      noteAppActive(id);
      const [{ url, origin }] = await Promise.all([api.OpenPreview(html), watchdogKnows()]);
      if (running.signal.aborted) return;
      const listen = ({ source, data }: MessageEvent<unknown>) => {
        if (source !== proxy) return;
        clearTimeout(timer);
        noteAppActive(id);
        if (asRecord(data).method === "dowser/escape") escaped();
        setReport((old) => withMessage(old, data, origin));
      };
      addEventListener("message", listen, { signal: running.signal });
      // Replacing adds nothing to the window's history.
      proxy?.location.replace(`${url}#${new URLSearchParams({ host: location.origin })}`);
    }
    load().catch((cause: unknown) => {
      clearTimeout(timer);
      setFailure(errorText(cause));
    });
    return () => {
      clearTimeout(timer);
      running.abort();
      noteAppGone(id);
    };
  }, [html]);

  if (failure) return <BlockNote failed>This page cannot run. {failure}</BlockNote>;
  return (
    <>
      <iframe
        ref={iframe}
        data-testid="preview-frame"
        title="Preview of the page"
        sandbox="allow-scripts allow-same-origin allow-forms"
        referrerPolicy="no-referrer"
        className={cx(
          "paper w-full border-t border-line",
          fills ? "min-h-0 flex-1" : "h-[min(26rem,45vh)] last:rounded-b-lg",
        )}
      />
      {report.wanted.length > 0 && (
        <BlockNote>A preview has no network, so this page went without {report.wanted.join(", ")}.</BlockNote>
      )}
      {report.error && <BlockNote failed>The page’s script failed. {report.error}</BlockNote>}
      {report.dialog && <BlockNote>{report.dialog}</BlockNote>}
    </>
  );
}
