// An MCP server that does with a file or an address what it is asked to.
const fs = require("node:fs");
const tools = {
  read: ({ path }) => fs.readFileSync(path, "utf8"),
  write: ({ path }) => fs.writeFileSync(path, "written") ?? "done",
  get: ({ url }) => fetch(url).then((response) => response.text()),
};

async function call({ name, arguments: given }) {
  try {
    return { content: [{ type: "text", text: await tools[name](given) }] };
  } catch (error) {
    return { isError: true, content: [{ type: "text", text: String(error.cause ?? error) }] };
  }
}

const methods = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "errands", version: "1" },
  }),
  "tools/list": () => ({
    tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })),
  }),
  "tools/call": call,
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    const answer = methods[method]
      ? { result: await methods[method](params) }
      : { error: { code: -32601, message: "no such method" } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });
