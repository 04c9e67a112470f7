import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

// How near to the end, in pixels, still counts as being there.
const slack = 8;

function scrollsUp({ key, shiftKey }: KeyboardEvent): boolean {
  return ["ArrowUp", "PageUp", "Home"].includes(key) || (key === " " && shiftKey);
}

/** Keeps a scroller at its end while it or its content changes size, unless the user has scrolled up. */
export function usePinnedToBottom(
  scroller: RefObject<HTMLElement | null>,
  content: RefObject<HTMLElement | null>,
  lastRowId: number | undefined,
) {
  const pinned = useRef(true);
  const [away, setAway] = useState(false);
  const onReplaced = useRef(() => {});

  useLayoutEffect(() => {
    const viewport = scroller.current;
    if (!viewport || !content.current) return;
    let lastTop = 0;
    let lastEnd = 0;
    // Whether the user holds the scroll bar, or drags a selection.
    let dragging = false;

    const notePosition = () => {
      const top = viewport.scrollTop;
      const end = viewport.scrollHeight - viewport.clientHeight;
      const atEnd = end - top <= slack;
      // Rows that change size move the position too, so only moving up with no such change unpins.
      const movedUp = top < lastTop && (end === lastEnd || dragging);
      // A scroll up begins at the end too, so being there pins only what has arrived there.
      if (atEnd) pinned.current ||= top > lastTop || end < lastEnd;
      else if (movedUp) pinned.current = false;
      lastTop = top;
      lastEnd = end;
      setAway(!pinned.current && !atEnd);
    };
    const follow = () => {
      if (pinned.current) viewport.scrollTop = viewport.scrollHeight;
      notePosition();
    };

    // New rows have estimated heights at first, which can pull the position up. If they then
    // measure the same as the old ones, no change of size shows that the user did not do that.
    let frame = 0;
    onReplaced.current = () => {
      lastTop = viewport.scrollTop;
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(follow);
    };

    // While text streams the size changes constantly, so only the input itself shows that the user scrolls up.
    const unpin = () => {
      if (viewport.scrollTop > 0) pinned.current = false;
    };
    const noteWheel = (event: WheelEvent) => {
      if (event.deltaY < 0) unpin();
    };
    const noteKey = (event: KeyboardEvent) => {
      if (event.target instanceof Element && event.target.closest("input, textarea, select")) return;
      if (scrollsUp(event)) unpin();
      // The browser would head for where the end is now, and fall short of a growing reply.
      if (event.key === "End" || (event.key === "ArrowDown" && event.metaKey)) {
        event.preventDefault();
        pinned.current = true;
        follow();
      }
    };
    const notePointer = (event: PointerEvent) => {
      dragging = event.buttons !== 0;
    };

    const observer = new ResizeObserver(follow);
    observer.observe(viewport);
    observer.observe(content.current);
    const listening = new AbortController();
    const { signal } = listening;
    viewport.addEventListener("scroll", notePosition, { signal, passive: true });
    viewport.addEventListener("wheel", noteWheel, { signal, passive: true });
    viewport.addEventListener("keydown", noteKey, { signal });
    viewport.addEventListener("pointerdown", notePointer, { signal });
    viewport.addEventListener("pointermove", notePointer, { signal });
    window.addEventListener("pointerup", notePointer, { signal });
    follow();
    return () => {
      cancelAnimationFrame(frame);
      observer.disconnect();
      listening.abort();
    };
  }, [scroller, content]);

  useLayoutEffect(() => onReplaced.current(), [lastRowId]);

  const pin = useCallback(() => {
    pinned.current = true;
    setAway(false);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [scroller]);

  const release = useCallback(() => {
    pinned.current = false;
    setAway(true);
  }, []);

  // `away` is for drawing, and is a render behind `pinned`.
  return { away, pinned, pin, release };
}
