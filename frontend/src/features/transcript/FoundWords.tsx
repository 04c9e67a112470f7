import { type RefObject, useLayoutEffect, useRef } from "react";
import { bestHit, type Found, findHits, type Hit } from "@/shared/found";
import "./found.css";

// A row's text comes in steps, as its code and content load, and its neighbours are measured over several frames.
const settleMs = 3000;
const mostMarks = 1000;
const userEvents = ["wheel", "pointerdown", "keydown"] as const;

type PlacedHit = Hit & { node: Node };

function hitsIn(row: Element, query: string): PlacedHit[] {
  const hits: PlacedHit[] = [];
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const hit of findHits(node.nodeValue ?? "", query)) hits.push({ ...hit, node });
  }
  return hits;
}

function rangeOf({ node, start, end }: PlacedHit): Range {
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, end);
  return range;
}

/** Marks a row's hits without changing what React drew, and returns the one to go to. */
function mark(row: Element, { query, source }: Found): Range | undefined {
  const hits = hitsIn(row, query);
  // A card's heading and arguments, or the message above an attachment, may have the word too.
  const inContent = hits.filter(({ node }) =>
    node.parentElement?.closest("section:not([aria-label=Arguments]) pre"),
  );
  const best = (source && bestHit(inContent)) || bestHit(hits);
  if (!best) return undefined;
  const from = Math.max(0, hits.indexOf(best) - mostMarks / 2);
  // Safari before 17.2 has no highlights. There the row's tint must do.
  CSS.highlights?.set("found", new Highlight(...hits.slice(from, from + mostMarks).map(rangeOf)));
  return rangeOf(best);
}

/** Scrolls each box around a word, out to the transcript, so that the word is in its middle. */
function centre(word: Range, transcript: HTMLElement): void {
  for (
    let box = word.startContainer.parentElement;
    box && transcript.contains(box);
    box = box.parentElement
  ) {
    const { overflowX, overflowY } = getComputedStyle(box);
    const [inner, outer] = [word.getBoundingClientRect(), box.getBoundingClientRect()];
    const down = Math.round(inner.top + inner.height / 2 - (outer.top + outer.height / 2));
    if (overflowY === "auto" && Math.abs(down) > 1) box.scrollTop += down;
    if (overflowX === "auto" && (inner.left < outer.left || inner.right > outer.right)) {
      box.scrollLeft += inner.left - (outer.left + outer.width / 2);
    }
  }
}

interface FoundWordsProps {
  found: Found;
  /** The match that the user has moved on from. It outlasts the row, which a fold can close and open again. */
  left: RefObject<Found | undefined>;
  /** Called before each scroll. It must be stable. */
  onScroll: () => void;
}

/**
 * Marks the words of a search in the row that it is drawn in, and scrolls to them. It holds them in view
 * while the page settles, unless the user moves first.
 */
export function FoundWords({ found, left, onScroll }: FoundWordsProps) {
  const anchor = useRef<HTMLSpanElement>(null);

  useLayoutEffect(() => {
    const row = anchor.current?.parentElement;
    const transcript = row?.closest<HTMLElement>("section");
    if (!row || !transcript) return;
    let word: Range | undefined;
    let frame = 0;
    let settledAt = 0;

    const aim = () => {
      if (left.current === found) return;
      onScroll();
      // Text that is not drawn, such as a link's address, can match too.
      if (word?.getClientRects().length) centre(word, transcript);
      else transcript.scrollTop += row.getBoundingClientRect().top - transcript.getBoundingClientRect().top;
      if (performance.now() < settledAt) frame = requestAnimationFrame(aim);
    };
    const refresh = () => {
      word = mark(row, found);
      settledAt = performance.now() + settleMs;
      cancelAnimationFrame(frame);
      aim();
    };
    const letGo = () => {
      left.current = found;
    };

    const observer = new MutationObserver(refresh);
    observer.observe(row, { subtree: true, childList: true, characterData: true });
    for (const type of userEvents) addEventListener(type, letGo, { capture: true, passive: true });
    refresh();
    return () => {
      observer.disconnect();
      cancelAnimationFrame(frame);
      for (const type of userEvents) removeEventListener(type, letGo, true);
      CSS.highlights?.delete("found");
    };
  }, [found, left, onScroll]);

  return <span ref={anchor} hidden />;
}
