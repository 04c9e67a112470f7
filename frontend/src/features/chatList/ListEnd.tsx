import { type RefObject, useEffect, useEffectEvent, useRef } from "react";

interface ListEndProps {
  scroller: RefObject<HTMLElement | null>;
  onNear: () => void;
}

/** Marks the end of the rows that are drawn, and says when it is about to be scrolled into view. */
export function ListEnd({ scroller, onNear }: ListEndProps) {
  const mark = useRef<HTMLDivElement>(null);
  const report = useEffectEvent(onNear);
  useEffect(() => {
    if (!mark.current) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && report(),
      { root: scroller.current, rootMargin: "0px 0px 150px" },
    );
    observer.observe(mark.current);
    return () => observer.disconnect();
  }, [scroller]);
  return <div ref={mark} />;
}
