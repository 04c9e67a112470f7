// An ACP agent that wants a sign-in, and then thinks, plans and asks before an edit.
import { createInterface } from "node:readline";

const sessionId = "only";
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (sessionUpdate, rest) =>
  send({ method: "session/update", params: { sessionId, update: { sessionUpdate, ...rest } } });
const say = (kind, text) => update(kind, { content: { type: "text", text } });
const plan = (...statuses) =>
  update("plan", {
    entries: ["Read the budget", "Raise marketing", "Tell the team"].map((content, index) => ({
      content,
      priority: "medium",
      status: statuses[index],
    })),
  });

let signedInWith;
let answered;

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { mcpCapabilities: { http: true } },
    authMethods: [
      { id: "browser", name: "Use the browser", description: "Opens your account’s page." },
      { id: "key", name: "Use a key", description: "Reads PLANNER_KEY." },
    ],
  }),
  authenticate({ methodId }) {
    signedInWith = methodId;
    return {};
  },
  "session/new": () =>
    signedInWith ? { sessionId } : Promise.reject({ code: -32000, message: "Authentication required" }),
  async "session/prompt"() {
    say("agent_thought_chunk", "Marketing is short of money.\nThe budget file is the place to fix that.");
    plan("completed", "in_progress", "pending");
    const diff = {
      type: "diff",
      path: "/team/budget.yaml",
      oldText: "shares:\n  marketing: 25\n  sales: 15\n",
      newText: "shares:\n  marketing: 30 # <b>raised</b>\n  sales: 15\n",
    };
    const toolCall = { toolCallId: "edit", title: "Edit budget.yaml", kind: "edit", content: [diff] };
    const options = [
      { optionId: "once", name: "Yes", kind: "allow_once" },
      { optionId: "file", name: "Always for this file", kind: "allow_always" },
      { optionId: "folder", name: "Always for this folder", kind: "allow_always" },
      { optionId: "no", name: "No", kind: "reject_once" },
    ];
    update("tool_call", toolCall);
    send({ id: "ask", method: "session/request_permission", params: { sessionId, toolCall, options } });
    const { outcome } = await new Promise((resolve) => {
      answered = resolve;
    });
    update("tool_call_update", { toolCallId: "edit", status: "completed" });
    plan("completed", "completed", "in_progress");
    say("agent_message_chunk", `Signed in by ${signedInWith}, allowed by ${outcome.optionId}.`);
    return { stopReason: "end_turn" };
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return answered(result);
  if (id === undefined) return;
  if (!methods[method]) return send({ id, error: { code: -32601, message: "Method not found" } });
  try {
    send({ id, result: await methods[method](params) });
  } catch (error) {
    send({ id, error });
  }
});
