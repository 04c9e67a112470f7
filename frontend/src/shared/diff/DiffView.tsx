import { memo, useEffect, useMemo, useState } from "react";
import type { Diff } from "@/shared/api";
import { count } from "@/shared/count";
import { reveal } from "@/shared/reveal";
import { Badge, Button, cx } from "@/shared/ui";
import { type DiffLine, diffLines } from "./diffLines";
import { LineCounts } from "./LineCounts";
import { markWords, type Piece, type Stretch, withMarks } from "./pieces";

// Laying out thousands of rows, or a minified file's one row, stalls the window, so the rest waits for a click.
const shownAtFirst = 300;
const shownByClick = 2000;
const shownOfLine = 2000;
// Later rows have neither syntax colours nor marked words.
const decoratedRows = 1000;

const looks = {
  added: { sign: "+", colours: "bg-success-tint", mark: "bg-success-line/70" },
  removed: { sign: "−", colours: "bg-danger-tint", mark: "bg-danger-line/70" },
  same: { sign: "", colours: "text-soft", mark: "" },
  gap: { sign: "", colours: "bg-panel text-faint", mark: "" },
  note: { sign: "", colours: "text-faint italic", mark: "" },
};

/** The rows' syntax colours, which follow once the grammars have loaded. */
function useColours({ path, old, new: now }: Diff, lines: DiffLine[]) {
  const [found, setFound] = useState<{ lines: DiffLine[]; colours: Map<number, Piece[]> }>();
  useEffect(() => {
    let wanted = true;
    import("./colourLines")
      .then(({ colourLines }) => {
        if (wanted) setFound({ lines, colours: colourLines(path, old, now, lines.slice(0, decoratedRows)) });
      })
      .catch(() => undefined); // The diff is whole without colours.
    return () => {
      wanted = false;
    };
  }, [path, old, now, lines]);
  return found?.lines === lines ? found.colours : undefined;
}

const Row = memo(function Row(props: { line: DiffLine; colours?: Piece[]; marks?: Stretch[] }) {
  const { kind, text, number } = props.line;
  const [whole, setWhole] = useState(false);
  const cut = !whole && text.length > shownOfLine;
  const pieces = cut ? [{ text: text.slice(0, shownOfLine) }] : (props.colours ?? [{ text }]);
  return (
    <div data-line={kind} className={cx("flex font-mono leading-5", looks[kind].colours)}>
      <span className="w-11 shrink-0 select-none text-right text-faint">{number}</span>
      <span className="w-6 shrink-0 select-none text-center text-soft">{looks[kind].sign}</span>
      <span className="min-w-0 whitespace-pre-wrap pr-2.5 wrap-anywhere">
        {withMarks(pieces, props.marks).map((piece, index) =>
          piece.marked ? (
            <mark key={index} className={cx("py-0.5 text-ink", looks[kind].mark)}>
              {reveal(piece.text)}
            </mark>
          ) : (
            <span key={index} className={piece.className}>
              {reveal(piece.text)}
            </span>
          ),
        )}
        {cut && (
          <Button className="my-1 flex! font-sans" onClick={() => setWhole(true)}>
            Show the other {count(text.length - shownOfLine, "character")} of this line
          </Button>
        )}
      </span>
    </div>
  );
});

interface DiffViewProps {
  diff: Diff;
  /** Leaves the scrolling to what holds it. */
  compact?: boolean;
  /** Leaves out the frame and the file's name. */
  bare?: boolean;
}

/** A change to one file. */
export default function DiffView({ diff, compact, bare }: DiffViewProps) {
  const lines = useMemo(() => diffLines(diff.old ?? "", diff.new ?? ""), [diff.old, diff.new]);
  const marks = useMemo(() => markWords(lines, decoratedRows), [lines]);
  const colours = useColours(diff, lines);
  const [limit, setLimit] = useState(shownAtFirst);
  const hidden = lines.length - limit;
  const total = (wanted: string) => lines.filter(({ kind }) => kind === wanted).length;
  return (
    <div
      data-testid="diff"
      className={cx("shrink-0 overflow-hidden text-xs", !bare && "rounded-md border border-line")}
    >
      {!bare && (
        <div className="flex items-center gap-2 border-b border-line bg-panel px-2.5 py-1.5">
          <span className="min-w-0 flex-1 font-mono text-soft wrap-anywhere">{reveal(diff.path)}</span>
          {lines.length === 0 && <Badge>No change</Badge>}
          <LineCounts added={total("added")} removed={total("removed")} />
        </div>
      )}
      <section
        aria-label={`Changes to ${diff.path}`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
        tabIndex={0}
        className={cx("overflow-y-auto focus-visible:-outline-offset-2", !compact && "max-h-64")}
      >
        {lines.slice(0, limit).map((line, row) => (
          <Row key={row} line={line} colours={colours?.get(row)} marks={marks.get(row)} />
        ))}
        {hidden > 0 && (
          <Button className="m-2" onClick={() => setLimit(limit + shownByClick)}>
            {hidden <= shownByClick
              ? `Show all ${count(lines.length, "line")}`
              : `Show ${shownByClick.toLocaleString()} of the other ${count(hidden, "line")}`}
          </Button>
        )}
      </section>
    </div>
  );
}
