import { expect, test } from "vitest";
import { bestHit, findHits } from "./found";

const marked = (text: string, query: string) =>
  findHits(text, query).map(({ start, end }) => text.slice(start, end));

test("words are found whatever their case and accents, and only the last may be unfinished", () => {
  expect(marked("A Cafe\u0301 in ZÜRICH, a cafeteria", '"café" zur')).toEqual(["Cafe\u0301", "ZÜRICH"]);
  expect(marked("東京タワーと京タ", " 京タ")).toEqual(["京タ", "京タ"]);
  expect(marked("a => b", "=>")).toEqual(["=>"]);
  expect(marked("anything", " ")).toEqual([]);
});

test("the best hit is of the rarest word, and whole", () => {
  expect(bestHit(findHits("the cat, the dog, the wombat", "the wombat"))?.start).toBe(22);
  expect(bestHit(findHits("m33 m3", "m3"))?.start).toBe(4);
  expect(bestHit([])).toBeUndefined();
});
