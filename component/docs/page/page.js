// Documents are untrusted: their text reaches the page only as text nodes, and their links only through `link`.

/**
 * @typedef {{ type?: string, description?: string, default?: unknown }} Argument
 * @typedef {{ name: string, description?: string, inputSchema: { properties?: Record<string, Argument>, required?: string[] } }} Tool
 * @typedef {{ title: string, url: string, snippet: string, source: string, provenance?: string, section_url?: string }} Hit
 * @typedef {{ content: { text: string }[], isError?: boolean, structuredContent?: { results: Hit[], notes?: string[] } }} Result
 * @typedef {{ tools: Tool[], seal?: object }} Catalog
 */

const NAME = "dotnet-docs";
const ENDPOINT = new URL("mcp", location.href).href;
/** @type {Record<string, string>} */
const SOURCES = { library: "Library", learn: "Microsoft Learn", guide: "Built-in guide" };

let token = "";
let needsToken = false;
let canSearch = false;
/** @type {string | undefined} The last search's version, in which pages are then read. */
let version;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children
 */
function element(tag, children, className = "") {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children) node.append(child);
  return node;
}

/** @type {(href: string, ...label: (Node | string)[]) => HTMLAnchorElement} */
const anchor = (href, ...label) => Object.assign(element("a", label), { href, rel: "noreferrer" });

/** @param {string} url */
const readerHash = (url, page = 1) => `#read?${new URLSearchParams({ url, page: String(page) })}`;

// Markdown

const INLINE = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<!`)(?<ticks>`+)(?!`)(?<code>.+?)(?<!`)\k<ticks>(?!`)/,
    /\*\*(?<bold>\S.*?)\*\*/,
    /(?<![\w*])(?<mark>[*_])(?<italic>[^\s*_][^*_]*)(?<!\s)\k<mark>(?![\w*])/,
    /(?<image>!)?\[(?<label>(?:\\.|[^[\]\\]|\[[^[\]]*\])*)\]\((?<target>(?:[^\s()]|\([^\s()]*\))*)(?: "[^"]*")?\)/,
    /(?<bare>(?:https?|docs):\/\/[^\s<>()]*[^\s<>().,;:!?"'])/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gs",
);
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^(#{1,6}) +(.*)/;
const ITEM = /^ {0,3}(?:[-*+]|(\d{1,9})[.)]) +/;
const QUOTE = /^ {0,3}> ?/;
const RULE = /^(?:-{3,}|\*{3,})\s*$/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
/** The server puts it after a heading that the page repeats. */
const HEADING_ID = / \{#[^\s{}]+\}$/;
/** Stands where a snippet skips text. */
const GAP = "[…]";
const MAX_DEPTH = 12;

/** @type {(target: string, base: string, label: (Node | string)[]) => Node} */
function link(target, base, label) {
  const url = URL.canParse(target, base) ? new URL(target, base) : null;
  const isWeb = url?.protocol === "https:" || url?.protocol === "http:";
  if (url?.protocol === "docs:" || (isWeb && url.hostname === "learn.microsoft.com")) {
    return anchor(readerHash(url.href), ...label);
  }
  return isWeb ? external(url.href, ...label) : element("span", label);
}

/** @type {typeof anchor} */
const external = (href, ...label) => Object.assign(anchor(href, ...label), { target: "_blank" });

/** @type {(text: string, base: string, inLink?: boolean) => (Node | string)[]} */
function inline(text, base, inLink = false) {
  const nodes = [];
  let end = 0;
  for (const match of text.matchAll(INLINE)) {
    const { escaped, code, bold, italic, image, label, target, bare } = match.groups ?? {};
    nodes.push(text.slice(end, match.index));
    end = match.index + match[0].length;
    if (escaped) nodes.push(escaped);
    else if (code) nodes.push(element("code", [code]));
    else if (bold) nodes.push(element("strong", inline(bold, base, inLink)));
    else if (italic) nodes.push(element("em", inline(italic, base, inLink)));
    else if (image || inLink) nodes.push(bare ?? label);
    else nodes.push(bare ? link(bare, base, [bare]) : link(target, base, inline(label, base, true)));
  }
  return [...nodes, text.slice(end)];
}

/** @type {(lines: string[], base: string) => Node} */
function table([head, , ...rows], base) {
  /** @type {(line: string, tag: "th" | "td") => Node} */
  const row = (line, tag) => {
    const cells = line.replace(/^\s*\||(?<!\\)\|\s*$/g, "").split(/(?<!\\)\|/);
    const texts = cells.map((cell) => cell.trim().replaceAll("\\|", "|"));
    return element("tr", texts.map((text) => element(tag, inline(text, base))));
  };
  const parts = [element("thead", [row(head, "th")]), element("tbody", rows.map((line) => row(line, "td")))];
  return element("div", [element("table", parts)], "table");
}

/** @type {(lines: string[], base: string, depth?: number) => Node[]} */
function blocks(lines, base, depth = 0) {
  if (depth > MAX_DEPTH) return [element("p", [lines.join("\n")])];
  /** @type {Node[]} */
  const nodes = [];
  let at = 0;
  /**
   * The current line, and those after it for as long as they pass `test`.
   * @param {(line: string) => unknown} test
   */
  const take = (test) => {
    const start = at++;
    while (at < lines.length && test(lines[at])) at++;
    return lines.slice(start, at);
  };
  const atTable = () => lines[at].includes("|") && TABLE_RULE.test(lines[at + 1] ?? "");
  while (at < lines.length) {
    const line = lines[at];
    const [fence, heading, item] = [FENCE, HEADING, ITEM].map((pattern) => pattern.exec(line));
    if (fence) {
      const code = take((next) => !(next.trim().startsWith(fence[1]) && /^[`~]+$/.test(next.trim())));
      nodes.push(element("pre", [code.slice(1).join("\n")]));
      at++;
    } else if (heading) {
      // The page has its own h1.
      const tag = /** @type {"h2"} */ (`h${Math.min(heading[1].length + 1, 6)}`);
      nodes.push(element(tag, inline(heading[2].replace(HEADING_ID, ""), base)));
      at++;
    } else if (line === GAP) {
      nodes.push(Object.assign(element("p", [GAP], "muted"), { title: "Text is left out here" }));
      at++;
    } else if (item) {
      const indent = new RegExp(`^ {1,${item[0].length}}`);
      const [, ...rest] = take((next) => !next.trim() || next.startsWith("  "));
      const body = [line.slice(item[0].length), ...rest.map((next) => next.replace(indent, ""))];
      const tag = item[1] ? "ol" : "ul";
      if (nodes.at(-1)?.nodeName.toLowerCase() !== tag) {
        nodes.push(item[1] ? Object.assign(element("ol", []), { start: Number(item[1]) }) : element("ul", []));
      }
      nodes.at(-1)?.appendChild(element("li", blocks(body, base, depth + 1)));
    } else if (QUOTE.test(line)) {
      const body = take((next) => QUOTE.test(next)).map((next) => next.replace(QUOTE, ""));
      nodes.push(element("blockquote", blocks(body, base, depth + 1)));
    } else if (atTable()) {
      nodes.push(table(take((next) => next.includes("|")), base));
    } else if (RULE.test(line) || !line.trim()) {
      if (line.trim()) nodes.push(element("hr", []));
      at++;
    } else {
      const text = take((next) => next.trim() && !atTable() && ![FENCE, HEADING, ITEM, QUOTE].some((p) => p.test(next)));
      nodes.push(element("p", inline(text.join("\n"), base)));
    }
  }
  return nodes;
}

/** @type {(text: string, base: string) => HTMLElement} */
const markdown = (text, base) => element("div", blocks(text.split(/\r?\n/), base), "prose");

/**
 * A result's title is an h2, and the sections that its snippet quotes stand side by side under it.
 * @type {typeof markdown}
 */
function passages(text, base) {
  const prose = markdown(text, base);
  for (const heading of prose.querySelectorAll("h2, h4, h5, h6")) heading.replaceWith(element("h3", [...heading.childNodes]));
  return prose;
}

// The server

/** @type {(path: string, signal: AbortSignal, body?: object) => Promise<unknown>} */
async function request(path, signal, body) {
  const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
  if (body) headers.set("content-type", "application/json");
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal });
  const reply = await response.json().catch(() => null);
  signal.throwIfAborted();
  if (response.status === 401) {
    needsToken = true;
    byId("unlock").hidden = false;
    byId("token").focus();
    showConfig();
    // With no token sent, the prompt says all there is to say.
    if (!token) throw new Error("");
  }
  if (response.ok && reply && !reply.isError) return reply;
  throw new Error(reply?.error?.message ?? reply?.content?.[0]?.text ?? `The server answered ${response.status}.`);
}

/** @type {(tool: string, signal: AbortSignal, args: object) => Promise<Result>} */
const execute = async (tool, signal, args) => /** @type {Result} */ (await request(`execute/${tool}`, signal, args));

/** @type {Map<unknown, AbortController>} */
const running = new Map();

/**
 * Runs a task in place of its earlier run, so that a slow reply never replaces a newer one, and shows its failure.
 * @param {(signal: AbortSignal) => Promise<void>} task
 */
async function run(task) {
  const controller = new AbortController();
  running.get(task)?.abort();
  running.set(task, controller);
  byId("error").textContent = "";
  try {
    await task(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) byId("error").textContent = /** @type {Error} */ (error).message;
  }
}

// Views

/** @param {Hit} hit */
function showHit({ title, url, snippet, source, provenance = "", section_url }) {
  const heading = element("h2", [anchor(readerHash(section_url ?? url), title)]);
  // A guide topic only points to its `url`; its own address is `section_url`.
  const place = element("p", source === "guide" ? ["Microsoft's page: ", link(url, url, [url])] : [url], "muted");
  const origin = element("p", [element("span", [SOURCES[source] ?? source], "badge"), ...inline(provenance, url)], "muted");
  return element("li", [heading, origin, place, passages(snippet, url)], "item");
}

/** @param {AbortSignal} signal */
async function search(signal) {
  const given = [...new FormData(/** @type {HTMLFormElement} */ (byId("ask")))];
  const args = Object.fromEntries(given.map(([name, value]) => [name, String(value).trim() || undefined]));
  version = args.version;
  byId("count").textContent = "Searching…";
  byId("notes").replaceChildren();
  byId("results").replaceChildren();
  const reply = await execute("search_dotnet_docs", signal, args).finally(() => {
    if (!signal.aborted) byId("count").textContent = "";
  });
  const { results = [], notes = [] } = reply.structuredContent ?? {};
  byId("count").textContent = `${results.length || "No"} result${results.length === 1 ? "" : "s"}`;
  byId("notes").replaceChildren(...notes.map((note) => element("li", inline(note, ENDPOINT))));
  byId("results").replaceChildren(...results.map(showHit));
}

/** @param {AbortSignal} signal */
async function read(signal) {
  const asked = new URLSearchParams(location.hash.slice("#read?".length));
  const url = asked.get("url") ?? "";
  const [whole, fragment] = url.split("#");
  byId("places").replaceChildren(
    canSearch ? anchor("#search", "← Back to search") : "",
    fragment ? anchor(readerHash(whole), "Whole page") : "",
    /^https?:\/\//.test(url) ? external(url, "Open the original") : "",
  );
  byId("text").replaceChildren(element("p", ["Loading…"], "muted"));
  byId("parts").replaceChildren();
  byId("read").focus();
  scrollTo(0, 0);
  const page = Number(asked.get("page")) || 1;
  const reply = await execute("fetch_dotnet_doc", signal, { url, page, version }).finally(() => {
    if (!signal.aborted) byId("text").replaceChildren();
  });
  const { text } = reply.content[0];
  const header = /^URL: .*\n(?:.+\n)*/.exec(text)?.[0] ?? "";
  // The line that tells a model how to continue gives way to links.
  const paging = [...text.matchAll(/(?<=\n---\n)Part (\d+) of (\d+)\..*/g)].at(-1);
  const body = text.slice(header.length, paging?.index) + (paging ? text.slice(paging.index + paging[0].length) : "");
  byId("text").replaceChildren(element("p", inline(header, url, true), "muted origin"), markdown(body, url));
  if (!paging) return;
  const [part, total] = [Number(paging[1]), Number(paging[2])];
  byId("parts").replaceChildren(
    part > 1 ? anchor(readerHash(url, part - 1), "← Previous") : element("span", []),
    element("span", [`Part ${part} of ${total}`], "muted"),
    part < total ? anchor(readerHash(url, part + 1), "Next →") : element("span", []),
  );
}

/** @param {Tool} tool */
function showTool({ name, description = "", inputSchema: { properties = {}, required = [] } }) {
  const terms = Object.entries(properties).flatMap(([key, argument]) => {
    const fallback = argument.default !== undefined && `default ${JSON.stringify(argument.default)}`;
    const facts = [argument.type, required.includes(key) && "required", fallback].filter(Boolean).join(", ");
    const term = element("dt", [element("code", [key]), " ", element("span", [facts], "muted")]);
    return [term, element("dd", inline(argument.description ?? "", ENDPOINT))];
  });
  return element("li", [element("h3", [name]), element("p", inline(description, ENDPOINT)), element("dl", terms)], "item");
}

/** @param {AbortSignal} signal */
async function loadCatalog(signal) {
  const { tools, seal } = /** @type {Catalog} */ (await request(".well-known/mcp.json", signal));
  canSearch = tools.some((tool) => tool.name === "search_dotnet_docs");
  byId("unlock").hidden = true;
  byId("search-tab").hidden = !canSearch;
  byId("summary").textContent = `${tools.length} in this server's catalog${seal ? ", which carries a signature" : ""}.`;
  byId("tool-list").replaceChildren(...tools.map(showTool));
  route();
}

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
  const [place, config] = CLIENTS[field("client").value];
  const secret = config === tomlConfig ? "set `DOTNET_DOCS_TOKEN` to" : "replace `YOUR_TOKEN` with";
  const advice = `Add this to ${place}${needsToken ? `, and ${secret} your token or API key` : ""}.`;
  byId("where").replaceChildren(...inline(advice, ENDPOINT));
  byId("config").textContent = config();
  byId("copied").textContent = "";
}

async function copyConfig() {
  try {
    await navigator.clipboard.writeText(byId("config").textContent);
    byId("copied").textContent = "Copied.";
  } catch {
    // Browsers withhold the clipboard from plain HTTP beyond loopback.
    getSelection()?.selectAllChildren(byId("config"));
    byId("copied").textContent = "Selected. Press Ctrl+C or ⌘C to copy.";
  }
}

function route() {
  const asked = location.hash.slice(1).split("?")[0];
  const home = canSearch ? "search" : "tools";
  const view = ["read", "tools", "connect"].includes(asked) ? asked : home;
  const isLocked = !byId("unlock").hidden && view !== "connect";
  for (const section of document.querySelectorAll("section")) section.hidden = isLocked || section.id !== view;
  for (const tab of document.querySelectorAll("header a")) {
    tab.ariaCurrent = String(tab.getAttribute("href") === `#${view === "read" ? "search" : view}`);
  }
  running.get(read)?.abort();
  if (view === "read" && !isLocked) void run(read);
}

byId("endpoint").textContent = ENDPOINT;
byId("client").append(...Object.keys(CLIENTS).map((name) => new Option(name)));
byId("client").addEventListener("change", showConfig);
byId("copy").addEventListener("click", copyConfig);
byId("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  void run(search);
});
byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  token = field("token").value.trim();
  field("token").value = "";
  void run(loadCatalog);
});
addEventListener("hashchange", () => {
  byId("error").textContent = "";
  route();
});
showConfig();
void run(loadCatalog).then(() => needsToken && route());
