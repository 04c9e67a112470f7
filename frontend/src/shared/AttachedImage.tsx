import { X } from "lucide-react";
import { use, useCallback, useEffect, useState } from "react";
import { type Attachment, api } from "@/shared/api";
import { Thumbnail } from "@/shared/pictures/Thumbnail";
import { RowContext } from "@/shared/row";

const addressOf = ({ mimeType, data }: Attachment) => `data:${mimeType};base64,${data}`;

/** Whether an attachment is an image, also if it came to the page without its bytes. An SVG is attached as text. */
export function isImage({ mimeType = "", data, text }: Attachment): boolean {
  return Boolean(data) || (!text && /^image\/(png|jpeg|gif|webp)$/.test(mimeType));
}

// One at a time, since Go reads a whole message and decodes a whole image for each.
let lastThumbnail: Promise<unknown> = Promise.resolve();

/** A small copy of a stored image, once its row is in view. If there is none, opening the image says why. */
function useStoredThumbnail(itemId: number | undefined, index: number): string | undefined {
  const { inView } = use(RowContext);
  const [src, setSrc] = useState<string>();
  useEffect(() => {
    if (!itemId || !inView || src) return;
    let wanted = true;
    lastThumbnail = lastThumbnail
      .then(() => (wanted ? api.Thumbnail(itemId, index).then(setSrc) : undefined))
      .catch(() => undefined);
    return () => {
      wanted = false;
    };
  }, [itemId, index, inView, src]);
  return src;
}

interface AttachedImageProps {
  attachment: Attachment;
  /** The message that has it, once it is sent. */
  itemId?: number;
  index: number;
  onRemove?: () => void;
}

/** An image in a list of attachments. */
export function AttachedImage({ attachment, itemId, index, onRemove }: AttachedImageProps) {
  const { name, data } = attachment;
  const storedIn = data ? undefined : itemId;
  const small = useStoredThumbnail(storedIn, index);
  const readStored = useCallback(
    () => api.Attachment(storedIn ?? 0, index).then(addressOf),
    [storedIn, index],
  );
  return (
    <li data-testid="attachment" className="relative flex max-w-full">
      <Thumbnail
        name={name}
        src={data ? addressOf(attachment) : small}
        height={onRemove ? 56 : 96}
        read={storedIn ? readStored : undefined}
      />
      {onRemove && (
        <button
          type="button"
          data-testid="attachment-remove"
          aria-label={`Remove ${name}`}
          title="Remove"
          className="absolute top-0.5 right-0.5 rounded-xl border border-edge bg-surface p-0.5 text-soft hover:text-ink"
          onClick={onRemove}
        >
          <X className="size-3" />
        </button>
      )}
    </li>
  );
}
