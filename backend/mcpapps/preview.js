// Runs after prelude.js in a page from a reply. It is served as one line, so a comment must have a line to itself.
(() => {
  const proxy = parent;
  const notify = (name, params) =>
    proxy.postMessage({ jsonrpc: "2.0", method: `dowser/${name}`, params }, "*");

  // A page with no origin has no storage, and would stop at its first use of it.
  for (const name of ["localStorage", "sessionStorage"]) {
    const methods = {
      getItem: (key) => (Object.hasOwn(storage, key) ? String(storage[key]) : null),
      setItem: (key, value) => void Object.assign(storage, { [key]: String(value) }),
      removeItem: (key) => void delete storage[key],
      clear: () => Object.keys(storage).forEach(methods.removeItem),
      key: (index) => Object.keys(storage)[index] ?? null,
      get length() {
        return Object.keys(storage).length;
      },
    };
    const storage = Object.create(methods);
    Object.defineProperty(window, name, { value: storage });
  }

  // The sandbox allows no dialogs, so the window shows their text.
  for (const [name, answer] of [["alert"], ["confirm", false], ["prompt", null]]) {
    window[name] = (message = "") => {
      notify("dialog", { kind: name, message: String(message).slice(0, 2000) });
      return answer;
    };
  }

  // A Content Security Policy does not cover WebRTC.
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;

  // A link that the policy refuses would leave an empty frame in place of the page.
  addEventListener("click", (event) => {
    const address = event.target.closest?.("a[href]")?.getAttribute("href").trim();
    if (event.defaultPrevented || address === undefined || /^(#|javascript:)/i.test(address)) return;
    event.preventDefault();
    notify("csp-violation", { directive: "link", blocked: URL.parse?.(address, location)?.href ?? address });
  });
})();
