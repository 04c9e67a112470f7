import { type ComponentProps, useRef } from "react";
import { api } from "@/shared/api";
import { SaveButton } from "@/shared/SaveButton";
import { csvOf } from "./blockFile";

function textOf(cell: HTMLElement): string {
  const copy = cell.cloneNode(true) as HTMLElement;
  // KaTeX writes a formula three times over, and its source is the one to keep.
  for (const formula of copy.querySelectorAll(".katex"))
    formula.replaceWith(formula.querySelector("annotation")?.textContent ?? "");
  return copy.textContent.trim();
}

/** A table, which scrolls sideways if it must and can be saved. */
export function Table({ children }: ComponentProps<"table">) {
  const table = useRef<HTMLTableElement>(null);
  const save = () => {
    const rows = Array.from(table.current?.rows ?? [], (row) => Array.from(row.cells, textOf));
    return api.SaveText("table.csv", csvOf(rows));
  };
  return (
    <div className="group/table relative">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus. */}
      <div tabIndex={0} className="overflow-x-auto rounded-lg border border-line">
        <table ref={table}>{children}</table>
      </div>
      <div className="absolute top-px right-px flex max-w-full items-center rounded-lg bg-panel opacity-0 group-hover/table:opacity-100 has-focus-visible:opacity-100 has-[[role=alert]]:opacity-100">
        <SaveButton label="Save as CSV…" testId="save-table" save={save} />
      </div>
    </div>
  );
}
