import { Minus, Plus, X } from "lucide-react";
import { type KeyboardEvent, useLayoutEffect, useRef, useState } from "react";
import { api } from "@/shared/api";
import { reveal } from "@/shared/reveal";
import { SaveButton } from "@/shared/SaveButton";
import { Button, Callout, cx, IconButton, Spinner } from "@/shared/ui";
import { Dialog, DialogTitle } from "@/shared/ui/Dialog";
import { useData } from "@/shared/useData";
import { imageFileName, openingScale, type Size, wholeScale } from "./picture";

const zoomStep = 1.5;
const maxScale = 8;
// The padding around the picture, and room for a scroll bar.
const margin = 48;

/** What the viewer shows. */
export interface ViewerProps {
  name: string;
  /** Returns the picture as a data: address. It must be stable. */
  read: () => Promise<string>;
  /** The class of what shows through the picture. */
  backdrop?: string;
  /** Saves something other than the picture's Base64. */
  save?: () => Promise<boolean>;
}

function useRoom() {
  const [stage, setStage] = useState<HTMLElement | null>(null);
  const [room, setRoom] = useState<Size>();
  useLayoutEffect(() => {
    if (!stage) return;
    const measure = () => setRoom({ width: stage.offsetWidth - margin, height: stage.offsetHeight - margin });
    const observer = new ResizeObserver(measure);
    observer.observe(stage, { box: "border-box" });
    return () => observer.disconnect();
  }, [stage]);
  return { stage, setStage, room };
}

/** A picture at its true shape, as large as the window allows, to zoom, scroll and save. */
export default function PictureViewer(props: ViewerProps & { onClose: () => void }) {
  const { name, read, backdrop = "checkered", onClose } = props;
  const { data: src, error } = useData(read);
  const { stage, setStage, room } = useRoom();
  const [size, setSize] = useState<Size>();
  const [broken, setBroken] = useState(false);
  const [chosen, setChosen] = useState<number>();
  const whole = size && room ? wholeScale(size, room) : 1;
  const scale = chosen ?? (size && room ? openingScale(size, room) : 1);
  const problem = error || (broken && "It is damaged, or in a format that this computer cannot open.");

  // What is in the middle of the view stays there.
  const middle = useRef<{ x: number; y: number }>(undefined);
  const zoomTo = (wanted: number) => {
    if (!stage) return;
    middle.current = {
      x: (stage.scrollLeft + stage.clientWidth / 2) / stage.scrollWidth,
      y: (stage.scrollTop + stage.clientHeight / 2) / stage.scrollHeight,
    };
    setChosen(Math.min(maxScale, Math.max(whole, wanted)));
  };
  useLayoutEffect(() => {
    if (!stage || !middle.current) return;
    const { x, y } = middle.current;
    stage.scrollTo(
      x * stage.scrollWidth - stage.clientWidth / 2,
      y * stage.scrollHeight - stage.clientHeight / 2,
    );
  }, [stage, chosen]);

  function zoomByKey({ key, ctrlKey, metaKey }: KeyboardEvent) {
    const closer = scale * zoomStep;
    const wanted = { "+": closer, "=": closer, "-": scale / zoomStep, "0": whole, "1": 1 }[key];
    if (wanted && !ctrlKey && !metaKey) zoomTo(wanted);
  }
  const saveImage = (address: string) =>
    api.SaveImage(imageFileName(name, address), address.slice(address.indexOf(",") + 1));

  return (
    <Dialog
      data-testid="picture-viewer"
      aria-describedby={undefined}
      className="h-full flex-col"
      onClose={onClose}
      onKeyDown={zoomByKey}
      onOpenAutoFocus={(event) => {
        // The arrow keys then scroll the picture.
        event.preventDefault();
        (event.target as HTMLElement).querySelector("section")?.focus();
      }}
    >
      <div className="flex h-11 shrink-0 items-center gap-1 border-b border-line pr-2 pl-4">
        <DialogTitle className="min-w-0 truncate font-semibold">{reveal(name)}</DialogTitle>
        <span className="mr-auto shrink-0 px-1 text-xs text-faint tabular-nums">
          {size && `${size.width} × ${size.height}`}
        </span>
        <IconButton label="Zoom out" onClick={() => zoomTo(scale / zoomStep)}>
          <Minus />
        </IconButton>
        <span role="status" className="w-10 shrink-0 text-center text-xs text-soft tabular-nums">
          {size && `${Math.max(1, Math.round(scale * 100))}%`}
        </span>
        <IconButton label="Zoom in" onClick={() => zoomTo(scale * zoomStep)}>
          <Plus />
        </IconButton>
        <Button variant="ghost" data-testid="picture-fit" onClick={() => zoomTo(whole)}>
          Fit
        </Button>
        <Button variant="ghost" onClick={() => zoomTo(1)}>
          Actual size
        </Button>
        {src && <SaveButton label="Save the image…" save={props.save ?? (() => saveImage(src))} />}
        <IconButton label="Close" onClick={onClose}>
          <X />
        </IconButton>
      </div>
      <section
        ref={setStage}
        aria-label="Picture"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
        tabIndex={0}
        className="grid min-h-0 flex-1 overflow-auto bg-panel outline-none"
      >
        <div className="m-auto p-4">
          {problem && <Callout tone="danger">This image cannot be shown. {problem}</Callout>}
          {!problem && !size && <Spinner className="appear-late text-faint" />}
          {src && !problem && (
            <img
              src={src}
              alt={name}
              draggable={false}
              className={cx("max-w-none", backdrop, !size && "invisible absolute")}
              style={size && { width: size.width * scale, height: size.height * scale }}
              onLoad={({ currentTarget: { naturalWidth, naturalHeight } }) =>
                // An SVG need not state a size.
                setSize({ width: naturalWidth || 300, height: naturalHeight || 150 })
              }
              onError={() => setBroken(true)}
            />
          )}
        </div>
      </section>
    </Dialog>
  );
}
