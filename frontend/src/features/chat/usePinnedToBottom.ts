import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

// How near to the end, in pixels, still counts as being there.
const slack = 8;

/** Keeps a scroller at its end while it or its content changes size, unless the user has scrolled up. */
export function usePinnedToBottom(
  scroller: RefObject<HTMLElement | null>,
  content: RefObject<HTMLElement | null>,
) {
  const pinned = useRef(true);
  const [away, setAway] = useState(false);

  useLayoutEffect(() => {
    const viewport = scroller.current;
    if (!viewport || !content.current) return;
    let lastTop = 0;

    const notePosition = () => {
      const atEnd = viewport.scrollHeight - viewport.scrollTop - viewport.clientHeight <= slack;
      // Growth also takes the end out of view, so only moving up lets go.
      pinned.current = atEnd || (pinned.current && viewport.scrollTop >= lastTop);
      lastTop = viewport.scrollTop;
      setAway(!pinned.current);
    };
    const follow = () => {
      if (pinned.current) viewport.scrollTop = viewport.scrollHeight;
      notePosition();
    };

    const observer = new ResizeObserver(follow);
    observer.observe(viewport);
    observer.observe(content.current);
    viewport.addEventListener("scroll", notePosition, { passive: true });
    follow();
    return () => {
      observer.disconnect();
      viewport.removeEventListener("scroll", notePosition);
    };
  }, [scroller, content]);

  const pin = useCallback(() => {
    pinned.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [scroller]);

  return { away, pin };
}
