import { McpServer } from "@modelcontextprotocol/server";

/** The least that a server on the official SDK can be: one tool that does nothing. */
export function createMcpServer(): McpServer {
  const server = new McpServer({ name: "peer", version: "1.0.0" });
  server.registerTool("nothing", { description: "Does nothing." }, () => ({
    content: [{ type: "text", text: "done" }],
  }));
  return server;
}
