import { type BaseContext, ProtocolError } from "@modelcontextprotocol/client";
import type { AppBridge, McpUiHostCapabilities } from "@modelcontextprotocol/ext-apps/app-bridge";
import { api, type Frame } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { isPinnedApp } from "@/shared/pinIds";
import { noteUnsent } from "@/shared/pins";
import { cancellable } from "./cancel";
import { confirmLink } from "./links";
import { setModelContext } from "./modelContext";
import { inOrder } from "./ordered";

/** The specification's code for a request that the host or the user turns down. */
const REFUSED = -32000;
const MAX_VIEW_STATE_BYTES = 1 << 20;

/** What Dowser offers an App. */
export function hostCapabilities(frame: Frame): McpUiHostCapabilities {
  return {
    openLinks: {},
    downloadFile: {},
    serverTools: {},
    serverResources: {},
    logging: {},
    sampling: {},
    message: { text: {} },
    updateModelContext: { text: {}, structuredContent: {} },
    viewState: { maxBytes: MAX_VIEW_STATE_BYTES },
    sandbox: { permissions: frame.granted, csp: frame.csp ?? {} },
  };
}

/** A binding rejects with a bare string, which the bridge would hide as "Internal error". */
function refuse(error: unknown): never {
  throw new ProtocolError(REFUSED, errorText(error));
}

const answer = (work: Promise<unknown>) => work.then(() => ({}), refuse);

/**
 * Answers an App's requests. Go decides what they reach and whether the user must agree.
 * `touched` says whether the user has clicked or typed in the App since it loaded.
 */
export function serveRequests(
  bridge: AppBridge,
  itemId: number,
  lifetime: AbortSignal,
  touched: () => boolean,
): void {
  const send = (requestId: string, method: string, params: string) =>
    method === "tools/call" && isPinnedApp(itemId) && !touched()
      ? api.CallOnOpening(itemId, requestId, params)
      : api.AppRequest(itemId, requestId, method, params);
  const forward =
    (method: string) =>
    (params: unknown, { mcpReq }: BaseContext) =>
      cancellable(mcpReq.signal, lifetime, (requestId) =>
        send(requestId, method, JSON.stringify(params ?? {})),
      ).then(JSON.parse, refuse);
  bridge.oncalltool = forward("tools/call");
  bridge.setRequestHandler("tools/list", ({ params }, context) => forward("tools/list")(params, context));
  bridge.onreadresource = forward("resources/read");
  bridge.onlistresources = forward("resources/list");
  bridge.onlistresourcetemplates = forward("resources/templates/list");
  bridge.onlistprompts = forward("prompts/list");
  bridge.oncreatesamplingmessage = forward("sampling/createMessage");

  bridge.onupdatemodelcontext = (params) => answer(setModelContext(itemId, params));
  // A message often follows the context that it refers to, without waiting for the answer.
  bridge.onmessage = (params) => {
    noteUnsent(itemId, params.content.map((block) => (block.type === "text" ? block.text : "")).join("\n"));
    return answer(inOrder(itemId, () => api.SendAppMessage(itemId, JSON.stringify(params))));
  };
  bridge.onsetviewstate = ({ state }) =>
    answer(api.SetAppViewState(itemId, state ? JSON.stringify(state) : ""));

  bridge.onopenlink = ({ url }, { mcpReq }) =>
    answer(confirmLink(itemId, url, mcpReq.signal).then(api.OpenLink));
  bridge.ondownloadfile = async (params, { mcpReq }) => {
    const saved = await cancellable(mcpReq.signal, lifetime, (requestId) =>
      api.SaveAppFiles(itemId, requestId, JSON.stringify(params)),
    ).catch(refuse);
    return saved ? {} : refuse("The user cancelled the download");
  };
}
