import { FileText, Image, X } from "lucide-react";
import { use, useCallback, useEffect, useState } from "react";
import { type Attachment, api } from "@/shared/api";
import { RowContext } from "@/shared/row";
import { ScannedPages } from "@/shared/ScannedPages";
import { Callout, CodeBlock, cx, Spinner } from "@/shared/ui";
import { useData } from "@/shared/useData";

interface AttachmentsProps {
  attachments: Attachment[];
  /** The message that has them, once it is sent. */
  itemId?: number;
  /** The indexes of those to leave out. */
  hidden?: number[];
  className?: string;
  onRemove?: (index: number) => void;
}

function Content({ name, mimeType, data, text = "", scans }: Attachment) {
  if (!data) {
    return (
      <>
        <CodeBlock label={name} text={text} compact />
        {scans && <ScannedPages scans={scans} />}
      </>
    );
  }
  return (
    <img
      src={`data:${mimeType};base64,${data}`}
      alt={name}
      className="max-h-[18vh] w-fit rounded-md border border-line"
    />
  );
}

/** The content of an attachment that came to the page without it. */
function StoredContent({ itemId, index }: { itemId: number; index: number }) {
  const { data, error } = useData(useCallback(() => api.Attachment(itemId, index), [itemId, index]));
  if (error) return <Callout tone="danger">This attachment cannot be read. {error}</Callout>;
  return data ? <Content {...data} /> : <Spinner className="text-faint" />;
}

/** A chip for each attachment, which opens to exactly what the model gets. */
export function Attachments({ attachments, itemId, hidden = [], className, onRemove }: AttachmentsProps) {
  const [openIndex, setOpenIndex] = useState<number>();
  const shown = [...attachments.entries()].filter(([index]) => !hidden.includes(index));
  const { found } = use(RowContext);
  useEffect(() => {
    if (found?.attachment) setOpenIndex(found.attachment - 1);
  }, [found]);
  const opened = attachments.find((_, index) => index === openIndex);
  return (
    <div className={cx("flex max-w-full flex-col gap-1.5", className)}>
      <ul aria-label="Attachments" className="flex max-w-full flex-wrap gap-1.5 text-xs">
        {shown.map(([index, { name, mimeType }]) => (
          <li
            // New chips after a removal, so that a double click is seen to land on another one.
            key={`${index} of ${shown.length}`}
            data-testid="attachment"
            className={cx(
              "flex h-6 max-w-72 rounded-md border text-soft",
              index === openIndex ? "border-edge bg-fill" : "border-line",
            )}
          >
            <button
              type="button"
              title={name}
              aria-expanded={index === openIndex}
              className="flex min-w-0 items-center gap-1.5 rounded-md px-1.5 hover:text-ink"
              onClick={() => setOpenIndex(index === openIndex ? undefined : index)}
            >
              {mimeType?.startsWith("image/") ? (
                <Image className="size-3.5" />
              ) : (
                <FileText className="size-3.5" />
              )}
              <span className="truncate">{name}</span>
            </button>
            {onRemove && (
              <button
                type="button"
                data-testid="attachment-remove"
                aria-label={`Remove ${name}`}
                title="Remove"
                className="rounded-md pr-1.5 hover:text-ink"
                onClick={() => {
                  setOpenIndex(undefined);
                  onRemove(index);
                }}
              >
                <X className="size-3" />
              </button>
            )}
          </li>
        ))}
      </ul>
      {opened &&
        openIndex !== undefined &&
        (itemId && !opened.data && !opened.text ? (
          <StoredContent key={openIndex} itemId={itemId} index={openIndex} />
        ) : (
          <Content {...opened} />
        ))}
    </div>
  );
}
