import { type ComponentProps, lazy, Suspense, type SyntheticEvent, use, useEffect, useState } from "react";
import { RowContext } from "@/shared/row";
import type { ViewerProps } from "./PictureViewer";

const PictureViewer = lazy(() => import("./PictureViewer"));

// React passes a dialog's events up to whatever opened it.
const keepInside = (event: SyntheticEvent) => event.stopPropagation();

/** A button that opens a picture in the viewer. */
export function PictureButton({ picture, ...rest }: ComponentProps<"button"> & { picture: ViewerProps }) {
  const [open, setOpen] = useState(false);
  const { hold } = use(RowContext);
  // A reply that streams may push this row out of the list meanwhile.
  useEffect(() => (open ? hold() : undefined), [open, hold]);
  return (
    <>
      <button
        type="button"
        data-testid="open-picture"
        aria-label={`Open ${picture.name}`}
        aria-haspopup="dialog"
        title={picture.name}
        onClick={() => setOpen(true)}
        {...rest}
      />
      {open && (
        // biome-ignore lint/a11y/noStaticElementInteractions: it only ends the events of the dialog.
        <span hidden onClick={keepInside} onKeyDown={keepInside}>
          <Suspense>
            <PictureViewer {...picture} onClose={() => setOpen(false)} />
          </Suspense>
        </span>
      )}
    </>
  );
}
