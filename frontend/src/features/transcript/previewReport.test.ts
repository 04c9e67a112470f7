import { expect, test } from "vitest";
import { hostsIn, type Report, withMessage } from "./previewReport";

const own = "http://127.1.2.3:4000";
const blocked = (address: unknown) => ({ method: "dowser/csp-violation", params: { blocked: address } });
const after = (messages: unknown[]) =>
  messages.reduce<Report>((report, message) => withMessage(report, message, own), { wanted: [] });

test("each host and missing file is named once", () => {
  const addresses = [
    "https://cdn.example/a.js",
    "https://cdn.example/b.js",
    `${own}/app.css`,
    `${own}/mcp-app-guest?token=x`,
    "inline",
    7,
  ];
  expect(after([...addresses.map(blocked), null, { method: "tools/call" }])).toEqual({
    wanted: ["cdn.example", "app.css"],
  });
});

test("a page cannot make the report grow without end", () => {
  const many = Array.from({ length: 100 }, (_, n) => blocked(`https://h${n}.example`));
  const report = after([...many, { method: "dowser/error", params: { message: "x".repeat(9000) } }]);
  expect([report.wanted.length, report.error?.length]).toEqual([6, 300]);
});

test("a namespace or a link in an SVG is no download", () => {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg"><style>@import url('https://fonts.example/a');</style>
    <a href="https://link.example"/><image x="1" xlink:href="https://photos.example/a.png"/></svg>`;
  expect(hostsIn(svg)).toEqual(["fonts.example", "photos.example"]);
});
