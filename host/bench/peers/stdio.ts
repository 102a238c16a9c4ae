// Apart from http.ts, so that a start loads no HTTP code.
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMcpServer } from "./server.js";

serveStdio(createMcpServer);
