// Gives each client's configuration for this server.

import { codeBlock } from "./code.js";
import { byId, withCode } from "./dom.js";

const NAME = "dotnet-docs";
const ENDPOINT = new URL("mcp", location.href).href;

let needsToken = false;

/** @type {(key: string, server: object) => string} */
function jsonConfig(key, server) {
  const headers = needsToken ? { Authorization: "Bearer YOUR_TOKEN" } : undefined;
  return JSON.stringify({ [key]: { [NAME]: { ...server, headers } } }, null, 2);
}

function tomlConfig() {
  const secret = needsToken ? '\nbearer_token_env_var = "DOTNET_DOCS_TOKEN"' : "";
  return `[mcp_servers.${NAME}]\nurl = ${JSON.stringify(ENDPOINT)}${secret}`;
}

/** @type {Record<string, [place: string, config: () => string]>} */
const CLIENTS = {
  "Claude Code": ["`.mcp.json` in your project", () => jsonConfig("mcpServers", { type: "http", url: ENDPOINT })],
  Cursor: ["`.cursor/mcp.json`", () => jsonConfig("mcpServers", { url: ENDPOINT })],
  "VS Code": ["`.vscode/mcp.json`", () => jsonConfig("servers", { type: "http", url: ENDPOINT })],
  "Visual Studio": ["`.mcp.json` beside your solution", () => jsonConfig("servers", { type: "http", url: ENDPOINT })],
  Codex: ["`~/.codex/config.toml`", tomlConfig],
  "Gemini CLI": ["`~/.gemini/settings.json`", () => jsonConfig("mcpServers", { httpUrl: ENDPOINT })],
};

function showConfig() {
  const [place, config] = CLIENTS[/** @type {HTMLSelectElement} */ (byId("client")).value];
  const isToml = config === tomlConfig;
  const secret = isToml ? "set `DOTNET_DOCS_TOKEN` to" : "replace `YOUR_TOKEN` with";
  const advice = `Add this to ${place}${needsToken ? `, and ${secret} your token or API key` : ""}.`;
  byId("where").replaceChildren(...withCode(advice));
  byId("config").replaceChildren(codeBlock(config(), isToml ? "toml" : "json"));
}

/** From now on, each configuration has a place for a token. */
export function addTokenToConfigs() {
  needsToken = true;
  showConfig();
}

export function setUpConnect() {
  byId("endpoint").textContent = ENDPOINT;
  byId("client").append(...Object.keys(CLIENTS).map((name) => new Option(name)));
  byId("client").addEventListener("change", showConfig);
  showConfig();
}
