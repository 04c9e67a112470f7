// The trusted page between the window and one App. It frames the App and relays
// JSON-RPC between the two, and to nobody else.

const RESERVED = "ui/notifications/sandbox-";

// The window's origin differs by platform, so the window names it. Only the
// window knows this page's address.
const hostOrigin = new URLSearchParams(location.hash.slice(1)).get("host");
// A preview has no origin. It is sent nothing, and may only report on itself.
const isPreview = !document.body.dataset.sandbox.includes("allow-same-origin");
const guestOrigin = isPreview ? "null" : new URL(document.body.dataset.guest).origin;

const guest = document.createElement("iframe");
guest.title = isPreview ? "Page" : "App";
guest.referrerPolicy = "no-referrer";
guest.setAttribute("sandbox", document.body.dataset.sandbox);
guest.allow = document.body.dataset.allow;
guest.src = document.body.dataset.guest;

function notifyHost(name) {
  parent.postMessage({ jsonrpc: "2.0", method: RESERVED + name, params: {} }, hostOrigin);
}

// A frame is transparent only while its colour scheme is its parent's.
function followTheme({ method, params, result }) {
  const context = method === "ui/notifications/host-context-changed" ? params : result?.hostContext;
  if (context?.theme) document.documentElement.style.colorScheme = context.theme;
}

addEventListener("message", ({ source, origin, data }) => {
  // The App has reloaded itself, and its token is spent. Each load of this page brings a new one.
  // The window says when to load it: what the App wrote last must be saved first.
  if (source === guest.contentWindow && data === "dowser/spent")
    return isPreview ? location.reload() : notifyHost("guest-spent");
  if (source === parent && data?.method === `${RESERVED}reload`) return location.reload();
  if (data?.jsonrpc !== "2.0" || String(data.method).startsWith(RESERVED)) return;
  if (isPreview && (source === parent || !String(data.method).startsWith("dowser/"))) return;
  if (source === parent && origin === hostOrigin) {
    followTheme(data);
    guest.contentWindow.postMessage(data, guestOrigin);
  } else if (source === guest.contentWindow && origin === guestOrigin) {
    parent.postMessage(data, hostOrigin);
  }
});

// It is this page's policy that keeps the guest from navigating away.
addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) => {
  const params = { directive: effectiveDirective, blocked: blockedURI };
  parent.postMessage({ jsonrpc: "2.0", method: "dowser/csp-violation", params }, hostOrigin);
});

notifyHost("proxy-ready");
document.body.append(guest);
