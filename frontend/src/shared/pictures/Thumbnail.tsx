import { ImageIcon } from "lucide-react";
import { useCallback, useState } from "react";
import { cx } from "@/shared/ui";
import { PictureButton } from "./PictureButton";

// The longest that a thumbnail is for its breadth. Of a longer picture it shows the start.
const maxRatio = 3;
// Of a tall picture, a low thumbnail shows less rather than become a sliver.
const minWidth = 48;
// The least that can be hit with a pointer.
const minSide = 24;

interface ThumbnailProps {
  name: string;
  /** A data: address, or undefined while it is being read. */
  src?: string;
  /** The most that it may have, in pixels. */
  height: number;
  /** Reads the whole picture, if `src` is a small copy. It must be stable. */
  read?: () => Promise<string>;
  onError?: () => void;
}

function boxOf({ naturalWidth, naturalHeight }: HTMLImageElement, maxHeight: number) {
  // An SVG need not state a size.
  const [width, height] = [naturalWidth || 300, naturalHeight || 150];
  const ratio = Math.min(maxRatio, Math.max(1 / maxRatio, minWidth / maxHeight, width / height));
  const shownHeight = Math.min(maxHeight, height, width / ratio);
  return { width: Math.max(shownHeight * ratio, minSide, minSide * ratio), aspectRatio: ratio };
}

/** A picture made small, never squashed, which opens large. */
export function Thumbnail({ name, src, height, read, onError }: ThumbnailProps) {
  const [box, setBox] = useState<ReturnType<typeof boxOf>>();
  const readSrc = useCallback(async () => src ?? "", [src]);
  return (
    <PictureButton
      picture={{ name, read: read ?? readSrc }}
      className="relative inline-flex max-w-full shrink-0 cursor-zoom-in items-center justify-center self-start overflow-hidden rounded-md bg-fill align-top border border-line -outline-offset-2 hover:border-control"
      style={box ?? { width: height, height }}
    >
      {!box && <ImageIcon className="text-faint" />}
      {src && (
        <img
          src={src}
          alt={name}
          draggable={false}
          className={cx(
            "checkered absolute inset-0 size-full object-cover object-top-left",
            !box && "invisible",
          )}
          onLoad={({ currentTarget }) => setBox(boxOf(currentTarget, height))}
          onError={onError}
        />
      )}
    </PictureButton>
  );
}
