// Usage: node dist/http.js PORT
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createMcpServer } from "./server.js";

const handle = toNodeHandler(createMcpHandler(createMcpServer, { responseMode: "json" }));
createServer((request, response) => void handle(request, response)).listen(
  Number(process.argv[2]),
  "127.0.0.1",
);
