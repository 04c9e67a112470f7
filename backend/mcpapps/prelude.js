// Runs in an App's page before the App. It is served as one line, so a comment must have a line to itself.
(() => {
  const MAX_REPORTS = 200;
  const WHEEL_SCROLL_MS = 2000;
  const MAX_TEXT = 2000;
  const proxy = parent;
  const text = (value) => String(value).slice(0, MAX_TEXT);
  const notify = (name, params) =>
    proxy.postMessage({ jsonrpc: "2.0", method: `dowser/${name}`, params }, "*");
  let reports = 0;
  const report = (name, params) => reports++ < MAX_REPORTS && notify(name, params);

  addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) =>
    report("csp-violation", { directive: effectiveDirective, blocked: text(blockedURI) }),
  );
  addEventListener("error", ({ message, lineno }) =>
    report("error", { message: text(lineno ? `${message} (line ${lineno})` : message) }),
  );
  addEventListener("unhandledrejection", ({ reason }) => report("error", { message: text(reason) }));

  // Should this App hang on a click or a key, the window knows whom to pause.
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => notify("active", {}), true);

  // A new load would lose where the App was scrolled or zoomed to, and what was dropped on it.
  let changed = false;
  const noteChange = () => {
    if (!changed) notify("changed", {});
    changed = true;
  };
  addEventListener("drop", noteChange, true);
  let lastWheel = Number.NEGATIVE_INFINITY;
  const noteWheel = (event) => {
    lastWheel = performance.now();
    setTimeout(() => event.defaultPrevented && noteChange());
  };
  addEventListener("wheel", noteWheel, { capture: true, passive: true });
  // A page that scrolls by itself would do so again.
  addEventListener("scroll", () => performance.now() - lastWheel < WHEEL_SCROLL_MS && noteChange(), true);

  // The window hears no key that is pressed here. The page may keep one Escape for itself, but not two in a row.
  let keptEscape = false;
  const passEscape = (event) => {
    if (event.repeat || event.isComposing) return;
    const isEscape = event.key === "Escape";
    keptEscape = isEscape && event.defaultPrevented && !keptEscape;
    if (isEscape && !keptEscape) notify("escape", {});
  };
  for (const type of ["pointerdown", "keydown"]) {
    addEventListener(type, (event) => setTimeout(passEscape, 0, event), true);
  }

  // Any frame can post to any other, and not every App checks who sent a message.
  const isInside = (frame) => frame === window || (frame && frame !== frame.parent && isInside(frame.parent));
  const dropStrangers = (event) => {
    const known = event.source === proxy || event.origin === location.origin || isInside(event.source);
    if (event.isTrusted && !known) event.stopImmediatePropagation();
  };
  addEventListener("message", dropStrangers, true);

  document.currentScript.remove();
})();
