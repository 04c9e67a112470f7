// The page's end of the worker that draws diagrams, one at a time.

const timeoutSeconds = 20;
// An idle worker is ended, to give its memory back.
const idleMs = 30_000;
const maxKept = 50;

/** What the worker is asked. */
export interface DrawRequest {
  source: string;
  dark: boolean;
}

/** A diagram as SVG, or why there is none. */
export type Drawing =
  { svg: string; width: number; height: number } | { problem: string; mayRetry?: boolean };

let worker: Worker | undefined;
let idleTimer: number | undefined;
let queue: Promise<unknown> = Promise.resolve();
/** The latest drawings, so that a row which scrolls back into view has its height at once. */
const kept = new Map<string, Drawing>();

const keyOf = ({ source, dark }: DrawRequest) => `${dark} ${source}`;

function endWorker(): void {
  worker?.terminate();
  worker = undefined;
}

function askWorker(request: DrawRequest): Promise<Drawing> {
  clearTimeout(idleTimer);
  return new Promise((resolve) => {
    const finish = (drawing: Drawing) => {
      clearTimeout(timer);
      idleTimer = setTimeout(endWorker, idleMs);
      resolve(drawing);
    };
    const giveUp = (problem: string) => {
      endWorker();
      finish({ problem, mayRetry: true });
    };
    const timer = setTimeout(giveUp, timeoutSeconds * 1000, `It took more than ${timeoutSeconds} seconds.`);
    worker ??= new Worker(new URL("./diagramWorker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Drawing>) => finish(data);
    worker.onerror = ({ message }) => giveUp(message || "Mermaid did not load.");
    worker.postMessage(request);
  });
}

/** A drawing that was made before, if it is still kept. */
export function keptDrawing(request: DrawRequest): Drawing | undefined {
  return kept.get(keyOf(request));
}

/** Lets the next `drawDiagram` try again. */
export function forgetDrawing(request: DrawRequest): void {
  kept.delete(keyOf(request));
}

/** Draws a diagram when its turn comes. It resolves to nothing if `signal` has ended by then. */
export function drawDiagram(request: DrawRequest, signal?: AbortSignal): Promise<Drawing | undefined> {
  const drawn = queue.then(async () => {
    if (signal?.aborted) return undefined;
    const drawing =
      keptDrawing(request) ?? (await askWorker(request).catch((error) => ({ problem: String(error) })));
    kept.set(keyOf(request), drawing);
    for (const key of [...kept.keys()].slice(0, -maxKept)) kept.delete(key);
    return drawing;
  });
  queue = drawn;
  return drawn;
}
