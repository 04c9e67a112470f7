/** A floating App's size, and its distance from the top right corner of the area that it floats in. */
export interface PipBox {
  top: number;
  right: number;
  width: number;
  height: number;
}

/** The size of that area. */
export interface Area {
  width: number;
  height: number;
}

export const DEFAULT_PIP: PipBox = { top: 12, right: 12, width: 400, height: 320 };

const MIN_WIDTH = 240;
const MIN_HEIGHT = 140;

const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

/** `box` moved by a distance, as far as it stays inside `area`. */
export function moveBox(box: PipBox, dx: number, dy: number, area: Area): PipBox {
  const width = Math.min(box.width, area.width);
  const height = Math.min(box.height, area.height);
  return {
    width,
    height,
    top: clamp(box.top + dy, 0, area.height - height),
    right: clamp(box.right - dx, 0, area.width - width),
  };
}

/** `box` with its bottom left corner moved by a distance. */
export function resizeBox(box: PipBox, dx: number, dy: number, area: Area): PipBox {
  return {
    ...box,
    width: clamp(box.width - dx, MIN_WIDTH, area.width - box.right),
    height: clamp(box.height + dy, MIN_HEIGHT, area.height - box.top),
  };
}
