import { expect, test } from "vitest";
import { imageFileName, openingScale } from "./picture";

test.each([
  ["a small picture keeps its size", 100, 50, 1],
  ["a photo fits", 4000, 3000, 0.2],
  ["a long screenshot fits across", 2000, 20_000, 0.5],
  ["a panorama fits from top to bottom", 20_000, 1200, 0.5],
  ["a thin strip is not enlarged", 40, 5000, 1],
])("%s", (_, width, height, scale) => {
  expect(openingScale({ width, height }, { width: 1000, height: 600 })).toBe(scale);
});

test("a file is named as its bytes are", () => {
  expect(imageFileName("Shot.PNG", "data:image/jpeg;base64,")).toBe("Shot.jpg");
  expect(imageFileName("Sales v1.2", "data:image/svg+xml;base64,")).toBe("Sales v1.2.svg");
  expect(imageFileName("", "data:image/png;base64,")).toBe("image.png");
});
