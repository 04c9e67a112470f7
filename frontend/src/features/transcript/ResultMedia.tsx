import { useEffect, useRef, useState } from "react";
import { api } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { Thumbnail } from "@/shared/pictures/Thumbnail";
import { cx } from "@/shared/ui";
import type { MediaPart } from "./result";

/** Holds the place of an image or a sound, and reads it once that place is in sight. */
function Unread({ itemId, part }: { itemId: number; part: MediaPart }) {
  const place = useRef<HTMLDivElement>(null);
  const [data, setData] = useState<string>();
  const [error, setError] = useState("");

  useEffect(() => {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.at(-1)?.isIntersecting) return;
      observer.disconnect();
      api.ResultMedia(itemId, part.block).then(setData, (cause: unknown) => setError(errorText(cause)));
    });
    if (place.current) observer.observe(place.current);
    return () => observer.disconnect();
  }, [itemId, part.block]);

  if (data !== undefined) return <Media {...part} data={data} />;
  if (error)
    return (
      <p className="text-xs text-danger">
        This {part.kind} cannot be read. {error}
      </p>
    );
  return (
    <div
      ref={place}
      data-testid="unread-media"
      className={cx("w-80 max-w-full rounded-md bg-fill", part.kind === "image" ? "h-80" : "h-8")}
    />
  );
}

function Media({ kind, mimeType, data }: MediaPart) {
  const [broken, setBroken] = useState(false);
  const src = `data:${mimeType};base64,${data}`;
  if (broken)
    return (
      <p className="text-xs text-faint">
        This {kind} is damaged, or in a format that this computer cannot open.
      </p>
    );
  if (kind === "image")
    return <Thumbnail src={src} name="Tool result" height={320} onError={() => setBroken(true)} />;
  return (
    // biome-ignore lint/a11y/useMediaCaption: MCP audio comes with no captions.
    <audio
      controls
      preload="none"
      src={src}
      aria-label="Returned by the tool"
      className="w-80 max-w-full"
      onError={() => setBroken(true)}
    />
  );
}

/** An image or a sound in a tool's result. */
export function ResultMedia({ itemId, part }: { itemId: number; part: MediaPart }) {
  return part.data ? <Media {...part} /> : <Unread itemId={itemId} part={part} />;
}
