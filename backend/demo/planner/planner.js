// The budget planner: an MCP App that speaks the protocol by hand.

const $ = (selector, root = document) => root.querySelector(selector);
const dollars = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  minimumFractionDigits: 0,
  maximumFractionDigits: 0,
});

const waiting = new Map();
let lastId = 0;
let plan;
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
  draw();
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
});

$("#forecast").addEventListener("click", async () => {
  say("waiting", "Asking the server…");
  const shares = Object.fromEntries(rows.map((row) => [row.id, Math.min(row.share, 100)]));
  const answer = request("tools/call", {
    name: "forecast_budget",
    arguments: { monthly_budget: plan.monthly_budget, goal: plan.goal, shares },
  });
  const id = lastId;
  const result = await answer.catch((error) => ({
    isError: true,
    content: [{ text: error.message }],
  }));
  // An answer about a split that has since changed would mislead.
  if (id === lastId && $("#outcome").dataset.state === "waiting") sayResult(result);
});

const { hostContext } = await request("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "Budget planner", version: "1.0.0" },
  appCapabilities: { availableDisplayModes: ["inline"] },
});
applyContext(hostContext);
post({ method: "ui/notifications/initialized", params: {} });
new ResizeObserver(() => {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  post({ method: "ui/notifications/size-changed", params: { height } });
}).observe(document.body);
