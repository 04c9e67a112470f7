// Draws Mermaid diagrams away from the page: it has no document here, and can be ended if it takes too long.
import type { Drawing, DrawRequest } from "./diagrams";

// Every system has one of these, and their letters are equally wide, so a saved diagram keeps its layout.
const fontFamily = 'Arial, "Liberation Sans", Helvetica, sans-serif';

async function draw({ source, dark }: DrawRequest): Promise<Drawing> {
  // Imported here so that no chunk imports this file, which some versions of WebKit would run a second time.
  const { default: mermaid } = await import("mermaid");
  mermaid.initialize({
    securityLevel: "strict",
    theme: dark ? "redux-dark-color" : "redux-color",
    fontFamily,
    // Shadows are filters, which are slow to paint on a large diagram.
    themeVariables: { fontFamily, dropShadow: "none" },
    linkSchemes: [],
    // Plain colours, which other programs can read in a saved file.
    output: { cssVariables: false },
  });
  try {
    const { svg, width, height } = await mermaid.render("diagram", source);
    return { svg, width, height };
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "UNSUPPORTED_DIAGRAM")
      return { problem: "Its first line names no kind of diagram that Mermaid knows, such as flowchart." };
    return { problem: error instanceof Error ? error.message : String(error) };
  }
}

addEventListener("message", ({ data }: MessageEvent<DrawRequest>) => {
  // The page hears of a Mermaid that did not load as the worker's error.
  draw(data).then((drawing) => postMessage(drawing), reportError);
});
