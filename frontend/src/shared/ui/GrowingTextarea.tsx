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

  useLayoutEffect(() => {
    const element = area.current;
    if (!element) return;
    element.style.height = "";
    if (!rest.value) return;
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
