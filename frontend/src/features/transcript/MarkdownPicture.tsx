import { useCallback, useEffect, useMemo, useState } from "react";
import { PictureButton } from "@/shared/pictures/PictureButton";
import { cx } from "@/shared/ui";
import { hasHung, noteAppActive, noteAppGone, previewId, watchdogKnows } from "@/shared/watchdog";
import { BlockButton, BlockNote } from "./MarkdownBlock";
import type { SvgImage } from "./svgImage";

const maxHeight = 480;
// A taller picture is shrunk only so far, since its text must stay readable. Then it is cut.
const minScale = 0.6;
const columnWidth = 700;
// A picture is watched for this long after it has loaded, which covers its first paint.
const watchedMs = 2000;

interface PictureProps {
  name: string;
  /** The block's text, by which the picture is known after a restart. */
  source: string;
  image: SvgImage;
  /** The class of what shows through it. */
  backdrop: string;
  save: () => Promise<boolean>;
}

/** A block as an image, which opens large. It is painted under the watchdog, since SVG can be endless work. */
export function BlockPicture({ name, source, image, backdrop, save }: PictureProps) {
  const id = useMemo(() => previewId(source), [source]);
  const [state, setState] = useState<"waiting" | "hung" | "painting" | "shown" | "broken">("waiting");
  const [insists, setInsists] = useState(false);
  const read = useCallback(async () => image.src, [image]);

  useEffect(() => {
    let current = true;
    void hasHung(id).then(async (hung) => {
      if (!current) return;
      if (hung && !insists) return setState("hung");
      noteAppActive(id);
      await watchdogKnows();
      if (current) setState("painting");
    });
    return () => {
      current = false;
      noteAppGone(id);
    };
  }, [id, insists]);

  const isAnimated = /<animate|<set\b|@keyframes/.test(source);
  useEffect(() => {
    if (state !== "broken" && (state !== "shown" || isAnimated)) return;
    const timer = setTimeout(noteAppGone, watchedMs, id);
    return () => clearTimeout(timer);
  }, [state, isAnimated, id]);

  if (state === "broken")
    return <BlockNote failed>This picture cannot be drawn: it is not valid SVG.</BlockNote>;
  if (state === "hung") {
    return (
      <BlockNote>
        This picture stopped the window from responding, so it is not drawn.
        <BlockButton onClick={() => setInsists(true)}>Draw anyway</BlockButton>
      </BlockNote>
    );
  }
  const ratio = image.width / image.height;
  const width = Math.min(image.width, columnWidth, Math.max(maxHeight * ratio, image.width * minScale));
  const isCut = width / ratio > maxHeight + 1;
  return (
    <PictureButton
      picture={{ name, read, backdrop, save }}
      title="Open larger"
      className={cx(
        "relative flex cursor-zoom-in justify-center border-t border-line p-3 -outline-offset-2 last:rounded-b-lg",
        backdrop,
      )}
    >
      <span className="relative block max-w-full" style={{ width: width, maxHeight, aspectRatio: ratio }}>
        {state !== "waiting" && (
          <img
            src={image.src}
            alt={name}
            draggable={false}
            className="absolute inset-0 size-full object-cover object-top"
            onLoad={() => setState("shown")}
            onError={() => setState("broken")}
          />
        )}
      </span>
      {isCut && (
        <span className="absolute bottom-2 rounded-md border border-edge bg-surface px-2 py-1 text-xs text-soft shadow-popover">
          Open to see all of it
        </span>
      )}
    </PictureButton>
  );
}
