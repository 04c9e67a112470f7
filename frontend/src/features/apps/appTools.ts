import type { Tool } from "@modelcontextprotocol/client";
import type { AppBridge } from "@modelcontextprotocol/ext-apps/app-bridge";
import { type AppCall, api, onEvents } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { inOrder } from "./ordered";
import { noteProblem } from "./traffic";

const MAX_PAGES = 64;

async function listTools(bridge: AppBridge): Promise<Tool[]> {
  const tools: Tool[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const listed = await bridge.listTools(cursor ? { cursor } : {});
    tools.push(...listed.tools);
    cursor = listed.nextCursor;
    if (!cursor) return tools;
  }
  throw new Error(`the list has more than ${MAX_PAGES} pages`);
}

async function runCall(bridge: AppBridge, { id, name, arguments: input }: AppCall): Promise<void> {
  try {
    await api.AnswerAppCall(id, JSON.stringify(await bridge.callTool({ name, arguments: input })), "");
  } catch (error) {
    await api.AnswerAppCall(id, "", error instanceof Error ? error.message : String(error));
  }
}

/** Offers the model the tools that an App registers, until the returned function is called. */
export function offerAppTools(bridge: AppBridge, itemId: number): (() => void) | undefined {
  if (!bridge.getAppCapabilities()?.tools) return undefined;
  let offered = true;
  const store = (tools: Tool[]) =>
    inOrder(bridge, () => api.SetAppTools(itemId, JSON.stringify(tools)), "tools");
  const read = async () => {
    const tools = offered ? await listTools(bridge) : [];
    if (offered) await store(tools);
  };
  const refresh = () =>
    inOrder(read, read, "read").catch((error) => {
      if (offered) noteProblem(itemId, `The model cannot use this App’s tools. ${errorText(error)}`);
    });

  bridge.setNotificationHandler("notifications/tools/list_changed", () => void refresh());
  const stopListening = onEvents((batch) => {
    for (const event of batch) {
      if (event.type === "appCall" && event.appCall.itemId === itemId) void runCall(bridge, event.appCall);
    }
  });
  void refresh();
  return () => {
    offered = false;
    stopListening();
    bridge.removeNotificationHandler("notifications/tools/list_changed");
    // This fails only if the chat is gone, and its tools with it.
    store([]).catch(() => undefined);
  };
}
