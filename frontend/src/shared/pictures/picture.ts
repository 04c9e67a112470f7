/** A width and a height in CSS pixels. */
export interface Size {
  width: number;
  height: number;
}

// A picture that would be narrower than this scrolls instead.
const readableSide = 320;
// One that is no longer than this, for its breadth, is always shown whole.
const longRatio = 3;

/** The scale at which all of a picture fits the room. It is never enlarged. */
export function wholeScale(picture: Size, room: Size): number {
  return Math.min(1, room.width / picture.width, room.height / picture.height);
}

/** The scale at which a picture opens: whole, unless it is so long that it would be a sliver. */
export function openingScale(picture: Size, room: Size): number {
  const whole = wholeScale(picture, room);
  const shorter = Math.min(picture.width, picture.height);
  const isLong = Math.max(picture.width, picture.height) > longRatio * shorter;
  if (!isLong || shorter * whole >= readableSide) return whole;
  return Math.min(1, picture.width < picture.height ? room.width / shorter : room.height / shorter);
}

const extensions: Record<string, string> = { jpeg: "jpg", "svg+xml": "svg", "x-icon": "ico" };

/** A name to save a data: address under. It ends as the bytes are, which a scaled copy's own name may not. */
export function imageFileName(name: string, src: string): string {
  const type = /^data:image\/([\w.+-]+)/.exec(src)?.[1] ?? "png";
  const stem = name.replace(/\.(png|jpe?g|gif|webp|bmp|svg|avif|ico)$/i, "");
  return `${stem || "image"}.${extensions[type] ?? type}`;
}
