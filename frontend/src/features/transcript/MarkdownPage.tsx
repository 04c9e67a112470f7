import { Code, ImageIcon, Maximize2, Minimize2, Play, RotateCcw, Square } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { api } from "@/shared/api";
import { SaveButton } from "@/shared/SaveButton";
import { IconButton } from "@/shared/ui";
import { hasHung, previewId } from "@/shared/watchdog";
import { Block, BlockButton, BlockNote, type Fence, Source } from "./MarkdownBlock";
import { PreviewFrame } from "./MarkdownFrame";
import { BlockPicture } from "./MarkdownPicture";
import { hostsIn } from "./previewReport";
import { svgImage } from "./svgImage";

const maxSvgLength = 1_000_000;

function useHasHung(code: string): boolean {
  const [hung, setHung] = useState(false);
  useEffect(() => void hasHung(previewId(code)).then(setHung), [code]);
  return hung;
}

/** An HTML or SVG block that is complete. SVG shows as an image; scripts run only after a click on Run. */
export function Page({ fence, isSvg }: { fence: Fence; isSvg: boolean }) {
  const { code, fileName } = fence;
  const tooLong = code.length > maxSvgLength;
  const image = useMemo(() => (isSvg && !tooLong ? svgImage(code) : undefined), [isSvg, tooLong, code]);
  const hosts = useMemo(() => (image ? hostsIn(code) : []), [image, code]);
  const hung = useHasHung(code);
  const [wantsSource, setWantsSource] = useState(false);
  // Each run has a number, so that Restart makes a new frame. It is 0 while nothing runs.
  const [run, setRun] = useState(0);
  // While the page fills the chat, this is the height that its place keeps.
  const [placeHeight, setPlaceHeight] = useState<number>();
  const place = useRef<HTMLDivElement>(null);
  const fills = placeHeight !== undefined;
  const shrink = () => setPlaceHeight(undefined);

  const shown = wantsSource || run ? undefined : image;
  const canRun = !image || /<script|\son[a-z]+\s*=|:hover/i.test(code);
  const saveImage = () => api.SaveText(fileName.replace(/\.\w+$/, ".svg"), image?.text ?? code);
  const actions = (
    <>
      {image && !run && (
        <BlockButton data-testid="block-switch" onClick={() => setWantsSource(!wantsSource)}>
          {shown ? <Code /> : <ImageIcon />}
          {shown ? "Source" : "Picture"}
        </BlockButton>
      )}
      {run > 0 && (
        <>
          <IconButton label="Restart" onClick={() => setRun(run + 1)}>
            <RotateCcw className="size-3.5" />
          </IconButton>
          <IconButton
            label={fills ? "Make smaller" : "Fill the chat"}
            data-testid="block-fill"
            onClick={({ detail }) =>
              detail < 2 && setPlaceHeight(fills ? undefined : place.current?.offsetHeight)
            }
          >
            {fills ? <Minimize2 className="size-3.5" /> : <Maximize2 className="size-3.5" />}
          </IconButton>
        </>
      )}
      {canRun && (
        <BlockButton
          data-testid="block-run"
          title={run ? "Stop, and show the block" : "Run in a sandbox with no network"}
          onClick={({ detail }) => {
            if (detail > 1) return;
            setRun(run ? 0 : 1);
            shrink();
          }}
        >
          {run ? <Square /> : <Play />}
          {run ? "Stop" : "Run"}
        </BlockButton>
      )}
    </>
  );

  useEffect(() => {
    if (!fills) return;
    const leave = (event: KeyboardEvent) => {
      if (event.key !== "Escape" || event.defaultPrevented) return;
      event.preventDefault();
      setPlaceHeight(undefined);
    };
    document.addEventListener("keydown", leave);
    return () => document.removeEventListener("keydown", leave);
  }, [fills]);

  return (
    <div ref={place} style={{ height: placeHeight }}>
      <Block
        fence={fence}
        actions={actions}
        saveButton={shown && <SaveButton label="Save as SVG…" save={saveImage} />}
        // As a full-screen App does, it leaves its row without being moved, which would reload it.
        data-mode={fills ? "fullscreen" : undefined}
        className={fills ? "visible fixed inset-0 z-10" : undefined}
      >
        {run > 0 && <PreviewFrame key={run} html={code} fills={fills} onEscape={shrink} />}
        {shown && (
          <BlockPicture name={fileName} source={code} image={shown} backdrop="paper" save={saveImage} />
        )}
        {shown && hosts.length > 0 && (
          <BlockNote>A preview has no network, so this picture goes without {hosts.join(", ")}.</BlockNote>
        )}
        {!run && !shown && <Source {...fence} />}
        {!run && isSvg && !image && (
          <BlockNote failed>
            This picture cannot be drawn:{" "}
            {tooLong
              ? `it has more than ${maxSvgLength.toLocaleString()} characters.`
              : "it has no <svg> element."}
          </BlockNote>
        )}
        {!run && !shown && hung && (
          <BlockNote>This page stopped the window from responding when it last ran.</BlockNote>
        )}
      </Block>
    </div>
  );
}
