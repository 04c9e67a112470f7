import { Code, Workflow } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { api } from "@/shared/api";
import { SaveButton } from "@/shared/SaveButton";
import { useResolvedTheme } from "@/shared/theme";
import { Spinner } from "@/shared/ui";
import { type Drawing, drawDiagram, forgetDrawing, keptDrawing } from "./diagrams";
import { Block, BlockButton, BlockNote, type Fence, Source } from "./MarkdownBlock";
import { BlockPicture } from "./MarkdownPicture";
import { svgImage } from "./svgImage";

const imageOf = (drawing?: Drawing) =>
  drawing && "svg" in drawing ? svgImage(drawing.svg, drawing) : undefined;

/** Saves a diagram in its light colours, since most programs show an SVG on white. */
async function saveDiagram({ code, fileName }: Fence): Promise<boolean> {
  const image = imageOf(await drawDiagram({ source: code, dark: false }));
  if (!image) throw new Error("The diagram could not be drawn.");
  return api.SaveText(fileName.replace(/\.\w+$/, ".svg"), image.text);
}

/** A Mermaid block that is complete: its diagram, or its source and why it has none. */
export function Diagram({ fence }: { fence: Fence }) {
  const dark = useResolvedTheme() === "dark";
  const request = useMemo(() => ({ source: fence.code, dark }), [fence.code, dark]);
  const [drawing, setDrawing] = useState(() => keptDrawing(request));
  const [attempt, setAttempt] = useState(0);
  const [wantsSource, setWantsSource] = useState(false);
  const image = useMemo(() => imageOf(drawing), [drawing]);

  useEffect(() => {
    const wanted = new AbortController();
    void drawDiagram(request, wanted.signal).then((drawn) => !wanted.signal.aborted && setDrawing(drawn));
    return () => wanted.abort();
  }, [request, attempt]);

  function retry() {
    forgetDrawing(request);
    setDrawing(undefined);
    setAttempt(attempt + 1);
  }

  const shown = wantsSource ? undefined : image;
  const save = () => saveDiagram(fence);
  return (
    <Block
      fence={fence}
      saveButton={shown && <SaveButton label="Save as SVG…" save={save} />}
      actions={
        <>
          {!drawing && <Spinner className="appear-late mx-2 text-faint" />}
          {image && (
            <BlockButton data-testid="block-switch" onClick={() => setWantsSource(!wantsSource)}>
              {shown ? <Code /> : <Workflow />}
              {shown ? "Source" : "Diagram"}
            </BlockButton>
          )}
        </>
      }
    >
      {shown ? (
        <BlockPicture name="Diagram" source={fence.code} image={shown} backdrop="bg-surface" save={save} />
      ) : (
        <Source {...fence} />
      )}
      {drawing && "problem" in drawing && (
        <BlockNote failed>
          <div className="min-w-0">
            <p className="font-medium">This diagram cannot be drawn.</p>
            <p className="line-clamp-6 whitespace-pre-wrap font-mono">{drawing.problem}</p>
          </div>
          {drawing.mayRetry && <BlockButton onClick={retry}>Try again</BlockButton>}
        </BlockNote>
      )}
    </Block>
  );
}
