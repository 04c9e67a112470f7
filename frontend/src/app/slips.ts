// Keeps a click or a key from a control that has just taken the place of the one it was meant for.
// It listens ahead of the whole page, so no control needs a guard of its own.

/** The longest gap in a double click by the systems' defaults, and about the time it takes to see a change. */
export const pauseMs = 500;

/** Marks the element that refuses the pointer for now. */
const arriving = "data-arriving";

const controls =
  "button, a, input, select, textarea, label, summary, [role=link], [role=option], [role^=menuitem]";

/** What a press would act on. React may keep an element and change its job, so its name counts too. */
interface Target {
  element: Element;
  isControl: boolean;
  name: string;
}

function targetOf(node: EventTarget | null): Target | undefined {
  if (!(node instanceof Element)) return undefined;
  const control = node.closest(controls);
  if (!control) return { element: node, isControl: false, name: "" };
  // These have the same job whatever they say.
  const keepsJob = control.matches("input, select, textarea, label, [aria-expanded]");
  const name = keepsJob ? "" : (control.getAttribute("aria-label") ?? control.textContent);
  return { element: control, isControl: true, name };
}

function isSame(a: Target | undefined, b: Target | undefined): boolean {
  return a?.element === b?.element && a?.name === b?.name;
}

function refuse(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Marks, for a moment, whatever a change of the page puts under the pointer in place of a control, or as one. */
function markArrivals(): void {
  let point: { x: number; y: number } | undefined;
  let aimedAt: Target | undefined;
  let marked: Element | undefined;
  let timer: number | undefined;

  const aim = () => {
    aimedAt = point && targetOf(document.elementFromPoint(point.x, point.y));
  };
  const follow = (event: PointerEvent) => {
    point = { x: event.clientX, y: event.clientY };
    aim();
  };
  const unmark = () => {
    clearTimeout(timer);
    marked?.removeAttribute(arriving);
  };
  addEventListener("pointermove", follow, true);
  addEventListener("pointerdown", follow, true);
  addEventListener("scroll", aim, true);

  new MutationObserver((changes) => {
    const before = aimedAt;
    aim();
    if (!aimedAt || isSame(before, aimedAt) || !(before?.isControl || aimedAt.isControl)) return;
    const { element } = aimedAt;
    // The pointer passes through a disabled button, which was in sight all the same.
    if (changes.some(({ target, attributeName }) => target === element && attributeName === "disabled"))
      return;
    unmark();
    marked = element;
    marked.setAttribute(arriving, "");
    timer = setTimeout(unmark, pauseMs);
  }).observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** Refuses the whole of a press that is on a marked element, or that continues a double click on another. */
function guardPointer(): void {
  let firstPressed: Target | undefined;
  let refusing = false;

  const isArriving = (event: Event) => targetOf(event.target)?.element.hasAttribute(arriving) ?? false;
  const begin = (event: PointerEvent) => {
    refusing = isArriving(event);
    if (refusing) refuse(event);
  };
  // A busy page can get a second click late, and a person can set a longer gap. The system still counts it.
  const count = (event: MouseEvent) => {
    const pressed = targetOf(event.target);
    if (event.detail < 2) firstPressed = pressed;
    else if (firstPressed?.isControl && !isSame(firstPressed, pressed)) refusing = true;
    if (refusing) refuse(event);
  };
  const end = (event: MouseEvent) => {
    // A click with no count comes from the keyboard or a screen reader.
    if (event.type === "click" && event.detail === 0) return;
    if (refusing || (event.type === "click" && isArriving(event))) refuse(event);
  };
  addEventListener("pointerdown", begin, true);
  addEventListener("mousedown", count, true);
  for (const type of ["pointerup", "mouseup", "click", "dblclick"] as const)
    addEventListener(type, end, true);
}

/** Refuses a key that acts, if it is held or pressed twice and the focus has moved on in between. */
function guardKeys(): void {
  let last: { key: string; target?: Target; time: number } | undefined;

  const isSlip = (event: KeyboardEvent) => {
    if (event.key !== last?.key || event.isComposing) return false;
    if (event.repeat && event.key === "Enter" && !event.shiftKey) return true;
    if (isSame(last.target, targetOf(event.target))) return false;
    if (event.repeat) return ["Enter", " ", "Delete", "Backspace", "Escape"].includes(event.key);
    return ["Enter", " ", "Delete"].includes(event.key) && event.timeStamp - last.time < pauseMs;
  };
  const press = (event: KeyboardEvent) => {
    if (isSlip(event)) refuse(event);
    else last = { key: event.key, target: targetOf(event.target), time: event.timeStamp };
  };
  const forget = () => {
    last = undefined;
  };
  addEventListener("keydown", press, true);
  addEventListener("pointerdown", forget, true);
}

/** Starts the guard, for the life of the page. Call it before anything else listens to the window. */
export function guardAgainstSlips(): void {
  markArrivals();
  guardPointer();
  guardKeys();
}
