// Gives window.openai to an App that was written for ChatGPT. To the window it is an App like any other.
//
// Such an App may read its tool's output once, as it loads, while the standard protocol brings that later. So
// this script comes in a document of its own, and writes the App's in its place when the result is in.
// It is the body of a function: `start` is the doctype and Dowser's own scripts, and `page` is the App.

const PROTOCOL_VERSION = "2026-01-26";
const METHOD_NOT_FOUND = -32601;

// An App may replace these, and some do.
const proxy = parent;
const { stringify } = JSON;

// The protocol

/** What to do with each answer, by an id that no SDK in the App would use. */
const awaited = new Map();
let lastId = 0;
/** Whether the App has made a handshake of its own. It then answers the window, and reports its height. */
let appSpeaksProtocol = false;

const post = (message) => proxy.postMessage({ jsonrpc: "2.0", ...message }, "*");
const notify = (method, params = {}) => post({ method, params });
const warn = (data) => notify("notifications/message", { level: "warning", logger: "window.openai", data });

function request(method, params = {}) {
  return new Promise((resolve, reject) => {
    const id = `openai-${++lastId}`;
    // Through JSON, since postMessage refuses the proxies in which frameworks keep their state.
    post({ id, method, params: JSON.parse(stringify(params)) });
    awaited.set(id, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result)));
  });
}

function receive(event) {
  if (event.source !== proxy || !event.isTrusted) return;
  const { id, method, params, result } = event.data;
  if (method && id === undefined) {
    onNotification(method, params ?? {});
  } else if (method) {
    if (!appSpeaksProtocol) answer(id, method);
  } else if (awaited.has(id)) {
    event.stopImmediatePropagation();
    awaited.get(id)(event.data);
    awaited.delete(id);
  } else if (result?.hostInfo) {
    appSpeaksProtocol = true;
  }
}

function answer(id, method) {
  if (method === "ping") post({ id, result: {} });
  else if (method === "ui/resource-teardown") void saving.finally(() => post({ id, result: {} }));
  else post({ id, error: { code: METHOD_NOT_FOUND, message: `This App has no ${method}` } });
}

// The globals

let context = {};
/** The call's input and result as they came, by method. */
const delivered = new Map();
let started = false;

/** Tells the App only what has changed: one that sets its state on every event would never settle. */
function setGlobals(values) {
  const changed = Object.entries(values).filter(
    ([name, value]) => stringify(value) !== stringify(openai[name]),
  );
  const globals = Object.fromEntries(changed);
  Object.assign(openai, globals);
  if (changed.length > 0) announce(globals);
}

function announce(globals) {
  dispatchEvent(new CustomEvent("openai:set_globals", { detail: { globals } }));
}

function followContext(changes) {
  context = { ...context, ...changes };
  const { theme, locale, displayMode, containerDimensions: size } = context;
  if (!started) document.documentElement.style.colorScheme = theme;
  setGlobals({
    theme,
    locale,
    displayMode,
    view: { mode: displayMode },
    maxHeight: size?.maxHeight ?? size?.height,
    safeArea: { insets: context.safeAreaInsets },
    userAgent: { device: { type: context.platform }, capabilities: context.deviceCapabilities },
  });
  measureSoon();
}

function textOf({ content = [] }) {
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

function onNotification(method, params) {
  switch (method) {
    case "ui/notifications/host-context-changed":
      followContext(params);
      break;
    case "ui/notifications/tool-input":
      delivered.set(method, params);
      setGlobals({ toolInput: params.arguments ?? {} });
      break;
    case "ui/notifications/tool-result": {
      delivered.set(method, params);
      const text = textOf(params);
      setGlobals({
        toolOutput: params.structuredContent ?? (text ? { text } : null),
        toolResponseMetadata: params._meta ?? null,
      });
      if (params.isError && !params.structuredContent)
        giveUp("The tool failed, so its App has nothing to show.");
      else startApp();
      break;
    }
    case "ui/notifications/tool-cancelled":
      giveUp(params.reason ?? "The call was stopped.");
      break;
  }
}

// The state

let stateText = "null";
/** The latest save. It never fails, and the next one waits for it. */
let saving = Promise.resolve();
let queuedSave;

/** A state is all for the model, unless it has ChatGPT's parts. Of those, only modelContent is. */
function tellModel(state) {
  const hasParts = state?.modelContent !== undefined || state?.privateContent !== undefined;
  const told = (hasParts ? state.modelContent : state) ?? "";
  const text = typeof told === "string" ? told : stringify(told);
  const content = text === "" || text === "{}" ? [] : [{ type: "text", text }];
  return request("ui/update-model-context", { content }).catch((error) => {
    warn(`The model is not told the widget's state: ${error.message}`);
    return request("ui/update-model-context", { content: [] });
  });
}

/** Saves whatever the state is once the save under way has ended, so that typing does not queue up saves. */
function saveState() {
  queuedSave ??= saving.then(() => {
    queuedSave = undefined;
    const widgetState = JSON.parse(stateText);
    return Promise.all([request("ui/set-view-state", { state: { widgetState } }), tellModel(widgetState)]);
  });
  saving = queuedSave.catch(() => undefined);
  return queuedSave;
}

// What the App calls

const openai = {
  toolInput: {},
  toolOutput: null,
  toolResponseMetadata: null,
  widgetState: null,

  async callTool(name, input) {
    const result = await request("tools/call", { name, arguments: input ?? {} });
    return { isError: false, ...result, result: textOf(result), meta: result._meta ?? {} };
  },
  async sendFollowUpMessage({ prompt }) {
    await saving; // The prompt often refers to the state.
    await request("ui/message", { role: "user", content: [{ type: "text", text: prompt }] });
  },
  async setWidgetState(state = null) {
    const text = stringify(state);
    if (text === undefined) throw new TypeError("A widget's state must be JSON");
    if (text === stateText) return;
    stateText = text;
    openai.widgetState = state;
    // Later, since Apps call this while they render.
    queueMicrotask(() => announce({ widgetState: openai.widgetState }));
    await saveState();
  },
  async requestDisplayMode({ mode }) {
    const granted = await request("ui/request-display-mode", { mode });
    followContext({ displayMode: granted.mode });
    return granted;
  },
  // ChatGPT does not say whether the link was opened, so no App expects a refusal.
  async openExternal({ href }) {
    await request("ui/open-link", { url: href }).catch((error) => warn(error.message));
  },
  async requestClose() {
    notify("ui/notifications/request-teardown");
  },
  notifyIntrinsicHeight(height) {
    appChoosesHeight = true;
    reportHeight(Number(height));
  },
  // Apps call this as they start, without a test. Its absence would stop them over a mere button.
  async setOpenInAppUrl() {
    throw new Error("Dowser does not support window.openai.setOpenInAppUrl");
  },
};

/** ChatGPT lets an App open a window, and the sandbox does not. */
function openLinksOutside() {
  const isElsewhere = (url) => /^https?:$/.test(url.protocol) && url.origin !== location.origin;
  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (event.defaultPrevented || !link || !isElsewhere(link) || link.getAttribute("href").startsWith("#"))
      return;
    event.preventDefault();
    void openai.openExternal({ href: link.href });
  });
  window.open = (address = "") => {
    const url = new URL(address, document.baseURI);
    if (isElsewhere(url)) void openai.openExternal({ href: url.href });
    return null;
  };
}

// The height

let appChoosesHeight = false;
let measuring = false;
let measured;

function reportHeight(height) {
  if (Number.isFinite(height)) notify("ui/notifications/size-changed", { height });
}

function measureSoon() {
  if (!started || measuring) return;
  measuring = true;
  requestAnimationFrame(() => {
    measuring = false;
    if (appChoosesHeight || appSpeaksProtocol || context.displayMode !== "inline") return;
    // A root of 100% would only repeat the frame's height.
    const root = document.documentElement;
    const own = root.style.height;
    root.style.height = "max-content";
    const height = Math.ceil(root.getBoundingClientRect().height);
    root.style.height = own;
    if (height !== measured) reportHeight(height);
    measured = height;
  });
}

function followHeight() {
  const sizes = new ResizeObserver(measureSoon);
  sizes.observe(document.documentElement);
  sizes.observe(document.body);
  // Content can change within a body of a fixed height.
  const changes = { subtree: true, childList: true, attributes: true };
  new MutationObserver(measureSoon).observe(document.body, changes);
}

// The page

/** Shows Dowser's own words where the App would be. */
function showNote(text) {
  const note = document.createElement("p");
  note.textContent = text;
  note.setAttribute("role", "status");
  note.style.cssText =
    "margin: 0; padding: 8px 12px; font: 13px/1.5 system-ui; opacity: 0.7; overflow-wrap: anywhere";
  document.body.append(note);
  return note;
}

function giveUp(reason) {
  if (started) return;
  document.body.replaceChildren();
  reportHeight(showNote(reason).offsetHeight);
}

/** An App whose code is blocked would stay blank without a word, since its handshake has been made for it. */
function explainBlockedCode() {
  const explain = ({ effectiveDirective, blockedURI }) => {
    if (!effectiveDirective.startsWith("script-src") || !blockedURI.startsWith("http")) return;
    removeEventListener("securitypolicyviolation", explain);
    const { origin } = new URL(blockedURI);
    afterLoad(() => {
      // biome-ignore lint/performance/useDomNodeTextContent: The text of a script does not count.
      if (document.body.innerText.trim() !== "") return;
      showNote(
        `This App’s code is at ${origin}, which its policy does not allow. Its server must name that address in openai/widgetCSP.`,
      );
    });
  };
  addEventListener("securitypolicyviolation", explain);
}

/** Runs work once the App's own listeners for the load have run. */
function afterLoad(work) {
  if (document.readyState === "complete") setTimeout(work);
  else addEventListener("load", () => setTimeout(work), { once: true });
}

/** Some Apps wait for an event, whatever the globals hold. */
function repeatForListeners() {
  announce(Object.fromEntries(Object.entries(openai).filter(([, value]) => typeof value !== "function")));
  // ChatGPT also sends the standard's notifications, to an App that made no handshake.
  if (!page.includes("ui/notifications/tool-") || page.includes("ui/initialize")) return;
  for (const [method, params] of delivered)
    dispatchEvent(new MessageEvent("message", { source: proxy, data: { jsonrpc: "2.0", method, params } }));
}

function startApp() {
  if (started) return;
  started = true;
  // ChatGPT's first Apps knew it as webplus.
  window.openai = window.webplus = openai;
  // The window and its policy stay, but every listener goes.
  document.open();
  document.write(start);
  addEventListener("message", receive, true);
  addEventListener("DOMContentLoaded", followHeight, { once: true });
  afterLoad(repeatForListeners);
  explainBlockedCode();
  openLinksOutside();
  if (openai.widgetState !== null) saving = tellModel(openai.widgetState).catch(() => undefined);
  document.write(page);
  document.close();
}

async function connect() {
  addEventListener("message", receive, true);
  const { hostContext } = await request("ui/initialize", {
    protocolVersion: PROTOCOL_VERSION,
    appInfo: { name: "window.openai", version: "1" },
    appCapabilities: {},
  });
  openai.widgetState = hostContext.viewState?.widgetState ?? null;
  stateText = stringify(openai.widgetState);
  followContext(hostContext);
  notify("ui/notifications/initialized");
  // The window sends what it has of the call before this answer.
  await request("ping");
  if (started || document.querySelector("[role=status]")) return;
  showNote(hostContext.toolInfo?.tool?._meta?.["openai/toolInvocation/invoking"] ?? "Waiting for the tool…");
}

void connect();
