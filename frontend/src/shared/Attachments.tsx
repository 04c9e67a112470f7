import { FileText, X } from "lucide-react";
import { use, useCallback, useEffect, useState } from "react";
import { AttachedImage, isImage } from "@/shared/AttachedImage";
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

function Content({ name, text = "", scans }: Attachment) {
  return (
    <>
      <CodeBlock label={name} text={text} compact />
      {scans && <ScannedPages scans={scans} />}
    </>
  );
}

/** The content of an attachment that came to the page without it. */
function StoredContent({ itemId, index }: { itemId: number; index: number }) {
  const { data, error } = useData(useCallback(() => api.Attachment(itemId, index), [itemId, index]));
  if (error) return <Callout tone="danger">This attachment cannot be read. {error}</Callout>;
  return data ? <Content {...data} /> : <Spinner className="text-faint" />;
}

/** A thumbnail or a chip for each attachment, which opens to exactly what the model gets. */
export function Attachments({ attachments, itemId, hidden = [], className, onRemove }: AttachmentsProps) {
  const [openIndex, setOpenIndex] = useState<number>();
  const shown = [...attachments.entries()].filter(([index]) => !hidden.includes(index));
  const { found } = use(RowContext);
  useEffect(() => {
    if (found?.attachment) setOpenIndex(found.attachment - 1);
  }, [found]);
  const opened = attachments.find((attachment, index) => index === openIndex && !isImage(attachment));
  const remove = (index: number) => {
    setOpenIndex(undefined);
    onRemove?.(index);
  };
  return (
    <div className={cx("flex max-w-full flex-col gap-1.5", className)}>
      <ul aria-label="Attachments" className="flex max-w-full flex-wrap items-end gap-1.5 text-xs">
        {shown.map(([index, attachment]) =>
          isImage(attachment) ? (
            <AttachedImage
              key={`${index} of ${shown.length}`}
              attachment={attachment}
              itemId={itemId}
              index={index}
              onRemove={onRemove && (() => remove(index))}
            />
          ) : (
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
                title={attachment.name}
                aria-expanded={index === openIndex}
                className="flex min-w-0 items-center gap-1.5 rounded-md px-1.5 hover:text-ink"
                onClick={() => setOpenIndex(index === openIndex ? undefined : index)}
              >
                <FileText className="size-3.5" />
                <span className="truncate">{attachment.name}</span>
              </button>
              {onRemove && (
                <button
                  type="button"
                  data-testid="attachment-remove"
                  aria-label={`Remove ${attachment.name}`}
                  title="Remove"
                  className="rounded-md pr-1.5 hover:text-ink"
                  onClick={() => remove(index)}
                >
                  <X className="size-3" />
                </button>
              )}
            </li>
          ),
        )}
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
