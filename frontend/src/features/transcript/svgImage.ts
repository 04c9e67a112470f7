import type { Size } from "@/shared/pictures/picture";

// An icon that states no size is enlarged to this.
const minUnsizedSide = 160;
const maxSide = 100_000;

/** SVG for an `img` element, in which no web view runs its scripts or loads what it names. */
export interface SvgImage extends Size {
  /** The text of a file that stands alone. */
  text: string;
  src: string;
}

/** A length that does not depend on what is around the picture, or 0. */
function fixedLength(written: string | null): number {
  const [, amount, unit = "px"] = /^\s*([\d.]+)(px|pt|mm|cm|in)?\s*$/.exec(written ?? "") ?? [];
  return Number(amount) * ({ pt: 96 / 72, mm: 96 / 25.4, cm: 96 / 2.54, in: 96 }[unit] ?? 1) || 0;
}

function sizeOf(svg: SVGSVGElement): Size {
  const [width, height] = [fixedLength(svg.getAttribute("width")), fixedLength(svg.getAttribute("height"))];
  const [, , boxWidth = 0, boxHeight = 0] = (svg.getAttribute("viewBox") ?? "")
    .trim()
    .split(/[\s,]+/)
    .map(Number);
  if ((width && height) || !(boxWidth > 0 && boxHeight > 0))
    return { width: width || 300, height: height || 150 };
  const scale =
    width / boxWidth || height / boxHeight || Math.max(1, minUnsizedSide / Math.max(boxWidth, boxHeight));
  return { width: boxWidth * scale, height: boxHeight * scale };
}

/** Reads SVG as leniently as a web page does, since models leave out what a file needs, such as `xmlns`. */
export function svgImage(source: string, size?: Size): SvgImage | undefined {
  // This document is never shown, so it runs and loads nothing.
  const svg = new DOMParser().parseFromString(source, "text/html").querySelector("svg");
  if (!svg) return undefined;
  const stated = size ?? sizeOf(svg);
  const shrink = Math.min(1, maxSide / Math.max(stated.width, stated.height));
  const [width, height] = [Math.ceil(stated.width * shrink), Math.ceil(stated.height * shrink)];
  svg.setAttribute("width", String(width));
  svg.setAttribute("height", String(height));
  const text = new XMLSerializer().serializeToString(svg);
  // Through UTF-8, which mends the half of a surrogate pair that encodeURIComponent would refuse.
  const wellFormed = new TextDecoder().decode(new TextEncoder().encode(text));
  return { width, height, text, src: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(wellFormed)}` };
}
