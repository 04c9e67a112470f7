import { type ComponentProps, type KeyboardEvent, useImperativeHandle, useLayoutEffect, useRef } from "react";
import { cx } from "./cx";

/** Reports whether a key press belongs to an input method. WebKit marks the last one only by its code. */
function isComposing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === 229;
}

/** A text area as tall as its text. Enter submits its form, and Shift+Enter starts a new line. */
export function GrowingTextarea({ ref, className, onKeyDown, ...rest }: ComponentProps<"textarea">) {
  const area = useRef<HTMLTextAreaElement>(null);
  useImperativeHandle(ref, () => area.current as HTMLTextAreaElement, []);

  const fitted = useRef({ text: "", width: 0 });
  useLayoutEffect(() => {
    const element = area.current;
    if (!element) return;
    // Measuring from one line lays out all that is around it again, which text that has only grown does not need.
    const width = rest.value ? element.offsetWidth : 0;
    const hasOnlyGrown = element.value.startsWith(fitted.current.text) && width <= fitted.current.width;
    fitted.current = { text: element.value, width };
    if (!hasOnlyGrown) element.style.height = "";
    // Under zoom, the two heights are rounded apart by up to a pixel.
    if (!rest.value || element.scrollHeight - element.clientHeight <= 1) return;
    element.style.height = `${element.scrollHeight + element.offsetHeight - element.clientHeight}px`;
  }, [rest.value]);

  function handleKey(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (isComposing(event)) return;
    onKeyDown?.(event);
    if (event.defaultPrevented || event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }

  return (
    <textarea ref={area} rows={1} className={cx("resize-none", className)} onKeyDown={handleKey} {...rest} />
  );
}
