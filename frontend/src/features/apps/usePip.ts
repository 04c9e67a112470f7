import { type CSSProperties, type KeyboardEvent, type PointerEvent, useRef, useState } from "react";
import { type Area, DEFAULT_PIP, moveBox, type PipBox, resizeBox } from "./pipBox";

const KEY_STEP = 16;
// The room that stays free between the App and the composer.
const GAP = 8;

const arrows: Record<string, [number, number]> = {
  ArrowLeft: [-KEY_STEP, 0],
  ArrowRight: [KEY_STEP, 0],
  ArrowUp: [0, -KEY_STEP],
  ArrowDown: [0, KEY_STEP],
};

function areaAround(handle: Element): Area {
  const { width, height } = (handle.closest(".app-area") ?? document.body).getBoundingClientRect();
  return { width, height: height - GAP };
}

/** A floating App's place, and the props of the handles that move and resize it by pointer or arrow keys. */
export function usePip() {
  const [box, setBox] = useState(DEFAULT_PIP);
  const [dragging, setDragging] = useState(false);
  const start = useRef<{ x: number; y: number; box: PipBox }>(undefined);

  const handle = (change: typeof moveBox) => ({
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      const shown = moveBox(box, 0, 0, areaAround(event.currentTarget));
      start.current = { x: event.clientX, y: event.clientY, box: shown };
      setDragging(true);
    },
    onPointerMove({ clientX, clientY, currentTarget }: PointerEvent) {
      const from = start.current;
      if (from) setBox(change(from.box, clientX - from.x, clientY - from.y, areaAround(currentTarget)));
    },
    onLostPointerCapture() {
      start.current = undefined;
      setDragging(false);
    },
    onKeyDown(event: KeyboardEvent) {
      const step = arrows[event.key];
      if (!step) return;
      event.preventDefault();
      const area = areaAround(event.currentTarget);
      setBox((now) => change(moveBox(now, 0, 0, area), ...step, area));
    },
  });

  // The style clamps too, because the area shrinks under the box when an approval or a nudge appears.
  const style: CSSProperties = {
    width: `min(${box.width}px, 100%)`,
    height: `min(${box.height}px, 100% - ${GAP}px)`,
    top: `clamp(0px, 100% - ${box.height + GAP}px, ${box.top}px)`,
    right: `clamp(0px, 100% - ${box.width}px, ${box.right}px)`,
  };
  return { style, dragging, move: handle(moveBox), resize: handle(resizeBox) };
}
