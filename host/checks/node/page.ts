// Tests the page at `/` in Chromium, against a real server.
// Usage: node page.ts HOST_BINARY [SCREENSHOT_DIR]

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, type TestContext, test } from "node:test";
import { chromium, type Page } from "playwright-core";

const KEY = "a-key-for-the-page-test";
const HOSTILE = `# Quokka deployment <img src=x onerror="window.ran=1">

Deploy the quokka service with **care** and \`<script>window.ran=1</script>\`.

<script>window.ran=1</script>

<img src="http://127.0.0.1:1/tag.png" onerror="window.ran=1">

[Run this](javascript:window.ran=1), [or this](JaVaScRiPt:window.ran=1), [or data](data:text/html,hello),
![A tracking pixel](http://127.0.0.1:1/pixel.png), [the wiki](https://example.com/wiki),
[Learn](https://learn.microsoft.com/dotnet/core/introduction) and [the handbook](long.md).

## Steps

1. Build it.
   - In release mode
2. Publish it:

   \`\`\`html
   </pre><script>window.ran=1</script> <!-- ${"a wide line ".repeat(20)}-->
   \`\`\`

> Never deploy on a Friday.

| Setting | Meaning |
| --- | --- |
| \`${"Quokka".repeat(15)}\` | Either \`a \\| b\` |

${"Unbroken".repeat(30)}
`;
const chapter = (n: number) => `## Chapter ${n}\n\n${`Wombats dig burrow number ${n} at night. `.repeat(40)}\n\n`;
const LONG = `# Wombat handbook\n\n${Array.from({ length: 60 }, (_, n) => chapter(n + 1)).join("")}`;

const [host, screenshots] = process.argv.slice(2);
assert(host, "Usage: node page.ts HOST_BINARY [SCREENSHOT_DIR]");
const executablePath = (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, "chromium")).find(existsSync);
assert(executablePath, "chromium is not on PATH");

const temp = mkdtempSync(join(tmpdir(), "dotnet-docs-page-"));
process.on("exit", () => rmSync(temp, { recursive: true, force: true }));
const [docs, config] = [join(temp, "docs"), join(temp, "auth.toml")];
const common = ["--offline", "--data-dir", join(temp, "data")];
mkdirSync(docs);
writeFileSync(join(docs, "hostile.md"), HOSTILE);
writeFileSync(join(docs, "long.md"), LONG);
writeFileSync(config, `[[auth.keys]]\nname = "a"\nhash = "sha256:${createHash("sha256").update(KEY).digest("hex")}"\n`);
execFileSync(host, [...common, "index", "add", docs, "--name", "team"]);

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

/** Starts a server for one test, and gives its origin. */
function serve(t: TestContext, options: string[]): Promise<string> {
  const server = spawn(host, [...common, ...options, "--http", "127.0.0.1:0"], { stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(server, "close");
  t.after(() => server.kill() && closed);
  return new Promise((resolve, reject) => {
    let log = "";
    server.stderr.on("data", (chunk) => {
      log += chunk;
      const origin = /(http:\/\/127\.0\.0\.1:\d+)\/mcp/.exec(log)?.[1];
      if (origin) resolve(origin);
    });
    closed.then(() => reject(new Error(`The server stopped:\n${log}`)), reject);
  });
}

/** A test that also fails if a document's script runs, or the page throws, breaks its policy or asks another origin. */
function scenario(name: string, options: string[], steps: (page: Page, origin: string) => Promise<void>) {
  test(name, { timeout: 120_000 }, async (t) => {
    const origin = await serve(t, options);
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
    t.after(() => context.close());
    const faults: string[] = [];
    await context.route(
      (url) => url.origin !== origin,
      (route) => {
        faults.push(`Asked for ${route.request().url()}`);
        return route.abort();
      },
    );
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    await page.goto(origin);
    await steps(page, origin);
    assert.equal(await page.evaluate(() => "ran" in window), false);
    assert.deepEqual(faults, []);
  });
}

/** Checks that the view fits each screen, and takes its pictures. */
async function look(page: Page, name: string) {
  for (const [colorScheme, width] of [["light", 375], ["dark", 1100], ["light", 1100]] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const overflow = await page.locator("html").evaluate((html) => html.scrollWidth - html.clientWidth);
    assert(overflow <= 0, `${name} overflows ${width}px by ${overflow}px`);
    if (screenshots) await page.screenshot({ path: join(screenshots, `${name}-${colorScheme}-${width}.png`) });
  }
}

async function search(page: Page, query: string, scope = "") {
  await page.getByRole("searchbox").fill(query);
  await page.getByLabel("Scope").fill(scope);
  await page.getByRole("button", { name: "Search" }).click();
}

async function assertInert(page: Page) {
  assert.equal(await page.locator("main :is(script, img, iframe, [onerror])").count(), 0);
  const links = await page.locator("main a").evaluateAll((all) => all.map((a) => a.getAttribute("href") ?? ""));
  assert.deepEqual(links.filter((href) => !/^(#|https?:\/\/)/.test(href)), []);
}

async function copyConfig(page: Page, client: string) {
  await page.getByRole("combobox", { name: "Client" }).selectOption(client);
  await page.getByRole("button", { name: "Copy" }).click();
  await page.getByText("Copied.").waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

const link = (page: Page, name: string | RegExp) => page.getByRole("link", { name }).first();

scenario("a hostile page is found and read as text", [], async (page) => {
  await search(page, "quokka deployment");
  await link(page, /Quokka deployment/).waitFor();
  await assertInert(page);
  await look(page, "search");

  await link(page, /Quokka deployment/).click();
  const text = page.getByRole("article");
  await text.getByRole("heading", { name: "Steps" }).waitFor();
  // A result opens at its best passage, which may be in a section.
  if (await link(page, "Whole page").count()) await link(page, "Whole page").click();
  await text.getByRole("heading", { name: /Quokka deployment/ }).waitFor();
  await text.getByText("Deploy the quokka service").waitFor();
  await assertInert(page);
  assert.equal(await text.locator("strong", { hasText: "care" }).count(), 1);
  assert.equal(await text.locator("ol > li li").innerText(), "In release mode");
  assert.match(await text.locator("ol pre").innerText(), /^<\/pre><script>/);
  assert.equal(await text.locator("blockquote", { hasText: "Friday" }).count(), 1);
  assert.equal(await text.locator("td").last().innerText(), "Either a | b");
  assert.equal(await link(page, "the wiki").getAttribute("href"), "https://example.com/wiki");
  assert.match((await link(page, /^Learn$/).getAttribute("href")) ?? "", /^#read\?/);
  await look(page, "read");

  await link(page, "the handbook").click();
  await text.getByRole("heading", { name: "Wombat handbook" }).waitFor();
  await link(page, "Back to search").click();
  await link(page, /Quokka deployment/).waitFor();
});

// The indexer may clean a document before the page sees it, so this one goes to the page as it is.
scenario("hostile text that reaches the page stays text", [], async (page, origin) => {
  const json = { content: [{ type: "text", text: HOSTILE }], isError: false };
  await page.route("**/execute/fetch_dotnet_doc", (route) => route.fulfill({ json }));
  await page.goto(`${origin}/#read?url=javascript:window.ran=1`);
  await page.getByText("Run this, or this, or data, A tracking pixel").waitFor();
  await page.getByText('<img src="http://127.0.0.1:1/tag.png" onerror="window.ran=1">').waitFor();
  await assertInert(page);
});

scenario("a snippet's passages are laid out under its title", [], async (page) => {
  const code = `\`\`\`csharp\n### no heading ${"wide ".repeat(60)}\n\`\`\``;
  const snippet = ["[…]", "### Setup > Why {#why-1}", "Call it:", code, "### Codes", "| A | B |\n|-|-|\n| 3 | 4 |", "[…]"].join("\n\n");
  const results = [{ title: "Numbats", url: "docs://team/numbats", snippet, source: "library" }];
  const json = { content: [], structuredContent: { results } };
  await page.route("**/execute/search_dotnet_docs", (route) => route.fulfill({ json }));
  await search(page, "numbats");
  const hit = page.locator("#results > li");
  await hit.waitFor();
  const outline = await hit.getByRole("heading").evaluateAll((all) => all.map((h) => `${h.tagName} ${h.textContent}`));
  assert.deepEqual(outline, ["H2 Numbats", "H3 Setup > Why", "H3 Codes"]);
  assert.match(await hit.locator("pre").innerText(), /^### no heading/);
  assert.deepEqual(await hit.locator("td").allInnerTexts(), ["3", "4"]);
  assert.equal(await hit.getByTitle("Text is left out here").count(), 2);
  await look(page, "passages");
});

scenario("a long page is read in parts", [], async (page, origin) => {
  await page.goto(`${origin}/#read?url=docs://team/long`);
  const parts = page.getByRole("navigation", { name: "Parts" });
  await parts.getByText("Part 1 of").waitFor();
  assert.equal(await link(page, "Previous").count(), 0);
  await link(page, "Next").click();
  await parts.getByText("Part 2 of").scrollIntoViewIfNeeded();
  await look(page, "parts");
  await link(page, "Previous").click();
  await parts.getByText("Part 1 of").waitFor();
});

scenario("a guide topic is labelled, and never read as a Learn page", [], async (page) => {
  await search(page, "dependency injection lifetimes", ".NET");
  const topic = page.locator("#results > li", { hasText: "Built-in guide" }).first();
  await topic.getByText("Microsoft's page:").waitFor();
  await look(page, "guide");
  await topic.getByRole("heading", { level: 2 }).getByRole("link").click();
  await page.getByRole("article").getByText(/docs:\/\/guide.*model-written/s).waitFor();
  assert.equal(await link(page, "Open the original").count(), 0);
});

scenario("failures are explained", [], async (page, origin) => {
  await search(page, "quokka", "No such scope");
  await page.getByRole("alert").getByText("Blazor").waitFor();
  await look(page, "error");
  await search(page, "zzyzxqq", "team");
  await page.getByRole("status").getByText("No results").waitFor();
  await page.goto(`${origin}/#read?url=docs://team/absent`);
  await page.getByRole("alert").waitFor();
});

scenario("the tools are listed with their arguments", [], async (page) => {
  await link(page, "Tools").click();
  const tool = page.getByRole("listitem").filter({ has: page.getByRole("heading", { name: "search_dotnet_docs" }) });
  await tool.getByText("query string, required").waitFor();
  await look(page, "tools");
});

scenario("a catalog without search opens on its tools", [], async (page) => {
  const json = { tools: [{ name: "list_pets", inputSchema: { type: "object" } }], seal: {} };
  await page.route("**/.well-known/mcp.json", (route) => route.fulfill({ json }));
  await page.reload();
  await page.getByRole("heading", { name: "list_pets" }).waitFor();
  await page.getByText("carries a signature").waitFor();
  assert.equal(await link(page, "Search").count(), 0);
});

scenario("each client's configuration is copied", [], async (page, origin) => {
  const url = `${origin}/mcp`;
  await link(page, "Connect").click();
  assert.equal(await copyConfig(page, "Codex"), `[mcp_servers.dotnet-docs]\nurl = "${url}"`);
  for (const [client, key, server] of [
    ["Claude Code", "mcpServers", { type: "http", url }],
    ["Cursor", "mcpServers", { url }],
    ["VS Code", "servers", { type: "http", url }],
    ["Visual Studio", "servers", { type: "http", url }],
    ["Gemini CLI", "mcpServers", { httpUrl: url }],
  ] as const) {
    assert.deepEqual(JSON.parse(await copyConfig(page, client)), { [key]: { "dotnet-docs": server } });
  }
});

scenario("a key unlocks the page, and is neither shown nor stored", ["--config", config], async (page) => {
  const prompt = page.getByLabel("Token or API key");
  await prompt.fill("a-wrong-key");
  await prompt.press("Enter");
  await page.getByRole("alert").getByText("refused").waitFor();
  await look(page, "locked");
  await prompt.fill(KEY);
  await prompt.press("Enter");
  await search(page, "quokka deployment");
  await link(page, /Quokka deployment/).waitFor();

  await link(page, "Connect").click();
  assert.match(await copyConfig(page, "Codex"), /bearer_token_env_var/);
  assert.match(await copyConfig(page, "VS Code"), /"Bearer YOUR_TOKEN"/);
  await look(page, "connect");
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie, location]));
  assert(!(stored + (await page.content())).includes(KEY));
  await page.reload();
  await prompt.waitFor();
});
