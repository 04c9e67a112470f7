// The budget planner: an MCP App that speaks the protocol by hand.

const $ = (selector, root = document) => root.querySelector(selector);
const dollars = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  minimumFractionDigits: 0,
  maximumFractionDigits: 0,
});

const tools = [
  {
    name: "set_share",
    title: "Move a slider",
    description: "Gives one team a share of the budget. The other teams give or take in proportion.",
    inputSchema: {
      type: "object",
      properties: {
        team: { type: "string", enum: ["marketing", "engineering", "sales", "support", "operations"] },
        percent: { type: "number", minimum: 0, maximum: 100 },
      },
      required: ["team", "percent"],
    },
  },
];

const waiting = new Map();
let lastId = 0;
let lastForecast;
let plan;
let savedShares;
let rows = [];

function post(message) {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

function request(method, params) {
  const id = ++lastId;
  post({ id, method, params });
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  const { id, method, params, result, error } = data;
  if (method === "ui/notifications/tool-result") showPlan(params);
  else if (method === "ui/notifications/host-context-changed") applyContext(params);
  else if (method === "tools/list") post({ id, result: { tools } });
  else if (method === "tools/call") post({ id, result: runTool(params) });
  else if (method === "ui/resource-teardown" || method === "ping") post({ id, result: {} });
  else if (!method) {
    if (error) waiting.get(id)?.reject(error);
    else waiting.get(id)?.resolve(result);
    waiting.delete(id);
  }
});

function applyContext({ theme, styles } = {}) {
  const root = document.documentElement;
  if (theme) root.dataset.theme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) {
    root.style.setProperty(name, value);
  }
}

function say(state, text) {
  $("#outcome").dataset.state = state;
  $("#outcome").textContent = text;
}

function sayResult({ isError, content }) {
  say(isError ? "failed" : "done", content.map((block) => block.text).join(" "));
}

function showPlan(result) {
  if (result.isError) return sayResult(result);
  plan = result.structuredContent;
  const total = dollars.format(plan.monthly_budget);
  $("#total").textContent = total;
  $("#goal").textContent = `Goal: ${plan.goal}`;
  $("#categories").style.setProperty("--amount-width", `${total.length + 1}ch`);
  rows = plan.categories.map(createRow);
  $("#categories").replaceChildren(...rows.map((row) => row.label));
  $("#ring").replaceChildren(...rows.map((row) => row.arc));
  $("#forecast").disabled = false;
  const restored = rows.every(({ id }) => Number.isFinite(savedShares?.[id]));
  if (restored) for (const row of rows) row.share = savedShares[row.id];
  draw();
  // The host forgets the model's context with each load, and the tool's result has only the first split.
  if (restored) tellModel();
}

function createRow({ id, name, share }, index) {
  const label = $("#category").content.firstElementChild.cloneNode(true);
  const arc = document.createElementNS("http://www.w3.org/2000/svg", "circle");
  for (const [key, value] of Object.entries({ cx: 50, cy: 50, r: 44, pathLength: 100 })) {
    arc.setAttribute(key, value);
  }
  for (const part of [label, arc]) part.style.setProperty("--series", `var(--series-${index})`);
  $(".name", label).textContent = name;
  const slider = $("input", label);
  const row = { id, share, suggested: share, label, slider, arc };
  slider.id = `share-${id}`;
  slider.addEventListener("input", () => setShare(row, slider.valueAsNumber));
  slider.addEventListener("change", keepSplit);
  return row;
}

// The others give or take in proportion, so the whole stays at 100%.
function setShare(moved, share) {
  const others = rows.filter((row) => row !== moved);
  const weight = moved.share < 100 ? "share" : "suggested";
  const sum = others.reduce((total, row) => total + row[weight], 0);
  for (const row of others) row.share = (row[weight] / sum) * (100 - share);
  moved.share = share;
  draw();
}

function describeSplit() {
  const shares = rows.map(({ id, share }) => `${id} ${Math.round(share)}%`).join(", ");
  return [
    { type: "text", text: `The planner now splits ${dollars.format(plan.monthly_budget)}: ${shares}.` },
  ];
}

function tellModel() {
  // A host may refuse, and the planner works without it.
  request("ui/update-model-context", { content: describeSplit() }).catch(() => undefined);
}

function keepSplit() {
  savedShares = Object.fromEntries(rows.map(({ id, share }) => [id, share]));
  request("ui/set-view-state", { state: { shares: savedShares } }).catch(() => undefined);
  tellModel();
}

function runTool({ name, arguments: { team, percent } = {} }) {
  const row = rows.find(({ id }) => id === String(team).toLowerCase());
  if (name !== "set_share" || !row || typeof percent !== "number" || percent < 0 || percent > 100) {
    const text = "set_share takes one of the five teams, and a percent from 0 to 100.";
    return { isError: true, content: [{ type: "text", text }] };
  }
  setShare(row, percent);
  keepSplit();
  return { content: describeSplit() };
}

function draw() {
  const gap = 0.8;
  let start = 0;
  for (const { share, label, slider, arc } of rows) {
    // Rounding the running total keeps the amounts adding up to the budget.
    const spent = (percent) => Math.round((plan.monthly_budget * percent) / 100);
    const amount = dollars.format(spent(start + share) - spent(start));
    const percent = `${Math.round(share)}%`;
    slider.value = share;
    slider.style.setProperty("--share", percent);
    slider.setAttribute("aria-valuetext", `${percent}, ${amount}`);
    $(".share", label).textContent = percent;
    $(".amount", label).textContent = amount;
    arc.setAttribute("stroke-dasharray", `${Math.max(share - gap, 0)} 200`);
    arc.setAttribute("stroke-dashoffset", -start);
    start += share;
  }
  $("#reset").disabled = rows.every((row) => row.share === row.suggested);
  say("idle", "Move a slider, then ask the server for a forecast.");
}

$("#reset").addEventListener("click", () => {
  for (const row of rows) row.share = row.suggested;
  draw();
  keepSplit();
});

$("#forecast").addEventListener("click", async () => {
  say("waiting", "Asking the server…");
  const shares = Object.fromEntries(rows.map((row) => [row.id, Math.min(row.share, 100)]));
  const answer = request("tools/call", {
    name: "forecast_budget",
    arguments: { monthly_budget: plan.monthly_budget, goal: plan.goal, shares },
  });
  lastForecast = answer;
  const result = await answer.catch((error) => ({
    isError: true,
    content: [{ text: error.message }],
  }));
  // An answer about a split that has since changed would mislead.
  if (answer === lastForecast && $("#outcome").dataset.state === "waiting") sayResult(result);
});

const { hostContext } = await request("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "Budget planner", version: "1.0.0" },
  appCapabilities: { availableDisplayModes: ["inline", "fullscreen", "pip"], tools: {} },
});
applyContext(hostContext);
savedShares = hostContext?.viewState?.shares;
post({ method: "ui/notifications/initialized", params: {} });
new ResizeObserver(() => {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  post({ method: "ui/notifications/size-changed", params: { height } });
}).observe(document.body);
