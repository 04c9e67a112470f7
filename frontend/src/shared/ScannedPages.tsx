import type { Attachment } from "@/shared/api";
import { Thumbnail } from "@/shared/pictures/Thumbnail";

/** The pages of a document that the model gets as images. */
export function ScannedPages({ scans }: Required<Pick<Attachment, "scans">>) {
  return (
    <section
      aria-label="Scanned pages"
      data-testid="scans"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
      tabIndex={0}
      className="flex max-w-full items-start gap-1.5 overflow-x-auto"
    >
      {scans.map(({ page, data }) => (
        <Thumbnail key={page} src={`data:image/jpeg;base64,${data}`} name={`Page ${page}`} height={64} />
      ))}
    </section>
  );
}
