// Tests the page at `/` in Chromium, against a real server.
// Usage: node page.ts HOST_BINARY [SCREENSHOT_DIR]
// Among the screenshots is page.png, the README's picture.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Locator, Page } from "playwright-core";
import { assertUsable, DESKTOP, launch, PHONE, SCREENS } from "./browser.ts";
import { check, finish, serve, temp } from "./harness.ts";
import { CHAPTERS, LEARN, LONG_CODE, makeLibrary, PACKAGE, serveFeed } from "./page-data.ts";

const KEY = "a-key-for-the-page-test";
/** Chromium is told that these two names are on loopback. Only the first is known to its server. */
const [NAMED, UNNAMED] = ["named.test", "unnamed.test"];
const FOR_A_MODEL = /_dotnet_|\b[Pp]ass version|the version argument|Part \d+ of|[Tt]he user can|`/;
const SEARCHES = "**/execute/search_dotnet_docs?*";

const [host, screenshots] = process.argv.slice(2).map((path) => resolve(path));
assert(host, "Usage: node page.ts HOST_BINARY [SCREENSHOT_DIR]");

makeLibrary(host);
const config = join(temp, "auth.toml");
writeFileSync(config, `[[auth.keys]]\nname = "a"\nhash = "sha256:${createHash("sha256").update(KEY).digest("hex")}"\n`);
const feed = await serveFeed();
const start = async (args: string[], variables = {}) => new URL(await serve(host, args, variables));
const offline = await start([]);
const locked = await start(["--config", config, "--public-url", `http://${NAMED}/mcp`]);
const online = await start(["--learn-url", feed, "--nuget-url", `${feed}/index.json`], { DOTNET_DOCS_OFFLINE: "false" });
const browser = await launch(`--host-resolver-rules=MAP ${NAMED} ${locked.host}, MAP ${UNNAMED} ${offline.host}`);

/** A check that also fails if a document's script runs, or the page throws, breaks its policy or asks another origin. */
function scenario(name: string, { origin }: URL, steps: (page: Page, origin: string) => Promise<void>) {
  return check(name, async () => {
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
    context.setDefaultTimeout(20_000);
    const faults: string[] = [];
    await context.route(
      (url) => url.origin !== origin,
      (route) => {
        faults.push(`Asked for ${route.request().url()}`);
        return route.abort();
      },
    );
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    try {
      const page = await context.newPage();
      await page.goto(origin);
      await steps(page, origin);
      assert.equal(await page.evaluate(() => "ran" in window), false);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

/** Checks the view on each screen, and takes its pictures. */
async function look(page: Page, name: string) {
  for (const [colorScheme, width] of SCREENS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    if (screenshots) await page.screenshot({ path: join(screenshots, `${name}-${colorScheme}-${width}.png`) });
    await assertUsable(page);
  }
  for (const text of await page.locator("#output, #error").allInnerTexts()) assert.doesNotMatch(text, FOR_A_MODEL);
}

const link = (within: Page | Locator, name: string | RegExp) => within.getByRole("link", { name, exact: true }).first();
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const heading = (page: Page, name: string | RegExp) => page.getByRole("article").getByRole("heading", { name, exact: true });
const field = (page: Page, name: string) => page.locator("form:visible").getByLabel(name);
const alert = (page: Page, text: string | RegExp) => page.getByRole("alert").getByText(text).waitFor();
const results = (page: Page) => page.locator(".results > li");
const titles = (page: Page) => results(page).locator("h2").allInnerTexts();
const scrolled = (page: Page) => page.evaluate(() => scrollY);
const clipboard = (page: Page) => page.evaluate(() => navigator.clipboard.readText());
const read = (page: Page, url: string) => page.goto(new URL(`#read?${new URLSearchParams({ url })}`, page.url()).href);

/** Waits until an element is at the top of the window. */
async function atTop(target: Locator) {
  const node = await target.elementHandle();
  await target.page().waitForFunction((own) => Math.abs(own?.getBoundingClientRect().top ?? Infinity) < 40, node);
}

async function search(page: Page, query: string, scope = "", version = "") {
  await page.getByRole("searchbox").fill(query);
  await field(page, "Scope").selectOption(scope);
  await field(page, ".NET version").fill(version);
  await page.getByRole("searchbox").press("Enter");
}

async function unlock(page: Page, key: string) {
  await field(page, "Token or API key").fill(key);
  await press(page, "Unlock");
}

async function assertInert(page: Page) {
  assert.equal(await page.locator("#output :is(script, img, iframe, [onerror], [onclick], [style])").count(), 0);
  const links = await page.locator("main a").evaluateAll((all) => all.map((a) => a.getAttribute("href") ?? ""));
  assert.deepEqual(links.filter((href) => !/^(#|https?:\/\/)/.test(href)), []);
}

async function copyConfig(page: Page, client: string) {
  await page.getByRole("combobox", { name: "Client" }).selectOption(client);
  await press(page, "Copy");
  await page.getByText("Copied.").waitFor();
  return clipboard(page);
}

await scenario("a search, with its further results, survives a reload, sharing and Back", offline, async (page) => {
  await link(page, "Search").waitFor();
  await look(page, "home");
  await search(page, "feed a bilby", "team", "8");
  await page.getByText("5 results").waitFor();
  await press(page, "Show more results");
  await page.getByText("10 results").waitFor();
  await results(page).nth(5).locator("a:focus").waitFor();
  const found = await titles(page);
  const assertSame = async (other: Page) => {
    await other.getByText("10 results").waitFor();
    assert.deepEqual(await titles(other), found);
    const values = ["Search the", "Scope", ".NET version"].map((name) => field(other, name).inputValue());
    assert.deepEqual(await Promise.all(values), ["feed a bilby", "team", "8"]);
  };

  await link(page, found[7]).scrollIntoViewIfNeeded();
  const place = await scrolled(page);
  assert(place > 0);
  await page.waitForFunction((wanted) => history.state?.scrollY === wanted, place);
  await page.reload();
  await assertSame(page);
  assert.equal(await scrolled(page), place);

  await link(page, found[7]).click();
  await heading(page, found[7]).waitFor();
  await page.goBack();
  await assertSame(page);
  assert.equal(await scrolled(page), place);

  const shared = await page.context().newPage();
  await shared.goto(page.url());
  await assertSame(shared);
});

await scenario("a page is read in the search's version, even after a reload", offline, async (page) => {
  for (const [query, version] of [["numbat routing", "8"], ["numbat routing in .NET 8", ""]]) {
    await link(page, "Search").click();
    await search(page, query, "", version);
    await link(page, "Numbat routing").click();
    await heading(page, "Numbat routing").waitFor();
    await page.reload();
    await page.getByRole("article").getByText("the old table").waitFor();
  }
  await field(page, ".NET version").fill("10");
  await press(page, "Read");
  await page.getByRole("article").getByText("the new tree").waitFor();
});

await scenario("an API's types and members are links, and its signatures wrap", offline, async (page) => {
  await link(page, "API").click();
  await page.getByRole("searchbox").fill("Widget");
  await press(page, "Look up");
  await heading(page, "Widget class").waitFor();
  await look(page, "api");
  await link(page, "Fold").click();
  await heading(page, "Widget.Fold method").waitFor();
  await page.goBack();
  await link(page, "Paint").click();
  await heading(page, "WidgetExtensions.Paint method").waitFor();
  await page.setViewportSize({ width: PHONE, height: 900 });
  const signature = page.locator("article pre").first();
  assert.equal(await signature.evaluate((pre) => pre.scrollWidth - pre.clientWidth), 0);
  await link(signature, "WidgetColor").click();
  await heading(page, "WidgetColor enum").waitFor();

  await page.getByRole("searchbox").fill("Absent.Name");
  await press(page, "Look up");
  await alert(page, "is not among the APIs that this server has");
  await look(page, "api-absent");

  await field(page, "NuGet package").fill("Absent.Package");
  await press(page, "Look up");
  await alert(page, "started with --nuget-url");
});

await scenario("a sample is highlighted, and is copied by keyboard", offline, async (page) => {
  await link(page, "Samples").click();
  await field(page, "Language").selectOption("C#");
  await search(page, "feed a bilby termites", "team");
  const sample = results(page).first();
  assert.equal(await sample.locator(".string").innerText(), '"termites"');
  await sample.getByRole("link").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await sample.getByText("Copied.").waitFor();
  assert.equal(await clipboard(page), 'var meal = new Meal("termites");\nawait bilby.FeedAsync(meal);');
  await page.keyboard.press("Tab");
  assert.deepEqual(await sample.locator("pre:focus .keyword").allInnerTexts(), ["var", "new", "await"]);
  await look(page, "samples");
});

await scenario("every scope on offer can be searched, and the team's is one", offline, async (page) => {
  await link(page, "Search").waitFor();
  const scopes = await field(page, "Scope").locator("option").evaluateAll((all) => all.map((option) => option.getAttribute("value") ?? option.textContent));
  assert(scopes.includes("team") && scopes.includes("Blazor"));
  for (const scope of scopes) {
    await search(page, "configuration", scope);
    await page.getByRole("status").getByText(/results?$/).waitFor();
  }
});

await scenario("a long page is whole, with a linked outline", offline, async (page) => {
  await page.setViewportSize({ width: DESKTOP, height: 900 });
  await read(page, "docs://team/long");
  assert.equal(await page.locator("article pre").innerText(), LONG_CODE);
  const outline = page.getByRole("navigation", { name: "On this page" });
  assert.equal(await outline.getByRole("link").count(), CHAPTERS + 1);
  await link(outline, "Chapter 20").click();
  await atTop(heading(page, "Chapter 20"));
  await page.evaluate(() => scrollBy(0, 600));
  await link(outline, "Chapter 20").click();
  await atTop(heading(page, "Chapter 20"));
  const shared = await page.context().newPage();
  await shared.goto(page.url());
  await atTop(heading(shared, "Chapter 20"));
});

await scenario("line breaks, anchors and entities are rendered", offline, async (page) => {
  await read(page, `${LEARN}rules/ca1822`);
  await heading(page, "Cause").waitFor();
  const text = await page.getByRole("article").innerText();
  assert.doesNotMatch(text, /<br|\{#|&mdash;|<kbd/);
  assert.match(text, /assembly\.\n\nBreaking/);
  assert.match(text, /data—none at all\. It may return a List<T>\. Press F5\./);
  assert.equal(await page.locator("#doc-own-anchor").innerText(), "Cause");
  await look(page, "rule");
});

await scenario("a hostile page is read as text, and its links are judged", offline, async (page) => {
  await search(page, "quokka deployment");
  await link(page, /Quokka deployment/).waitFor();
  await assertInert(page);
  await look(page, "search");

  await link(page, /Quokka deployment/).click();
  const text = page.getByRole("article");
  await text.getByText("Deploy the quokka service").waitFor();
  await assertInert(page);
  assert.equal(await text.locator("ol > li li").innerText(), "In release mode");
  assert.match(await text.locator("ol pre").innerText(), /^<\/pre><script>/);
  assert.equal(await text.locator("td").last().innerText(), "Either a | b");
  assert.equal(await link(page, "the wiki").getAttribute("href"), "https://example.com/wiki");
  assert.equal(await link(page, /an absent page.*online only/).getAttribute("href"), `${LEARN}absent`);
  assert.match((await link(page, "a rule").getAttribute("href")) ?? "", /^#read\?/);
  await look(page, "read");
  await link(page, "the handbook").click();
  await atTop(heading(page, "Chapter 30"));
});

await scenario("a guide topic is labelled, and never read as a Learn page", offline, async (page) => {
  await search(page, "How do I cancel an async task?");
  const topic = results(page).filter({ hasText: "Built-in guide" }).first();
  await topic.getByText("Microsoft's page:").waitFor();
  await page.setViewportSize({ width: 900, height: 620 });
  if (screenshots) await page.screenshot({ path: join(screenshots, "page.png") });
  await look(page, "guide");
  await topic.getByRole("heading", { level: 2 }).getByRole("link").click();
  await page.getByRole("article").getByText("model-written").waitFor();
  assert.equal(await link(page, "Open the original").count(), 0);
});

await scenario("a package is read, compared and looked into", online, async (page) => {
  await link(page, "Packages").click();
  await field(page, "NuGet package").fill(PACKAGE);
  await field(page, "Package version").fill("1.0.0");
  await press(page, "Open");
  await page.getByRole("article").getByText("Folds widgets.").waitFor();
  await look(page, "package");
  await link(page, "Compare with another version").click();
  await heading(page, `${PACKAGE}: 1.0.0 to 2.0.0`).waitFor();
  await look(page, "compare");
  await link(page, "Contoso.Widgets.Widget.Fold").click();
  await heading(page, "Widget.Fold method").waitFor();
  assert.equal(await field(page, "NuGet package").inputValue(), `${PACKAGE}@2.0.0`);
});

for (const origin of [`http://${UNNAMED}`, `http://${NAMED}:81`]) {
  await scenario(`at ${origin}, which is not the server's address, the page says so`, new URL(origin), async (page) => {
    await alert(page, `--public-url ${origin}/mcp`);
    await look(page, "refused");
  });
}

await scenario("by its name over plain HTTP, a key unlocks the page", new URL(`http://${NAMED}`), async (page) => {
  await unlock(page, `“${KEY}”`);
  await alert(page, "without quotation marks");
  await unlock(page, "a-wrong-key");
  await alert(page, "refused");
  await look(page, "locked");
  await unlock(page, KEY);
  await search(page, "quokka deployment");
  await link(page, /Quokka deployment/).waitFor();

  await page.reload();
  await unlock(page, KEY);
  await link(page, /Quokka deployment/).waitFor();
  await link(page, "Connect").click();
  // Until the view changes, the results still have their own Copy buttons.
  await link(page, /Quokka deployment/).waitFor({ state: "detached" });
  await press(page, "Copy");
  await page.getByText("Press Ctrl+C").waitFor();
  assert.match(await page.evaluate(() => String(getSelection())), /"Bearer YOUR_TOKEN"/);
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie, location, history.state]));
  assert(!(stored + (await page.content())).includes(KEY));
});

await scenario("a lost connection and a stalled request can be tried again", offline, async (page) => {
  await page.route(SEARCHES, (route) => route.abort(), { times: 1 });
  await search(page, "quokka deployment");
  await alert(page, "cannot be reached");
  await look(page, "lost");
  await press(page, "Try again");
  await link(page, /Quokka deployment/).waitFor();

  await page.clock.install();
  await page.route(SEARCHES, () => {}, { times: 1 });
  await Promise.all([page.waitForRequest(SEARCHES), search(page, "wombat handbook")]);
  await page.clock.fastForward(10_000);
  await page.getByText("has not answered yet").waitFor();
  await page.clock.fastForward(40_000);
  await alert(page, "took too long");
  await press(page, "Try again");
  await link(page, "Wombat handbook").waitFor();
});

await scenario("a mistake and an empty result are explained", offline, async (page, origin) => {
  await page.goto(`${origin}/#search?query=quokka&scope=Nowhere`);
  await alert(page, "Blazor");
  await search(page, "zzyzxqq", "team");
  await page.getByText("No results").waitFor();
  await read(page, `${LEARN}absent`);
  await alert(page, "cannot be read");
  await link(page, "Open the original").waitFor();
  await look(page, "absent");
});

await scenario("the tools are listed, and a catalog without search opens on them", offline, async (page) => {
  await link(page, "Tools").click();
  const tool = page.getByRole("listitem").filter({ has: page.getByRole("heading", { name: "search_dotnet_docs" }) });
  await tool.getByText("query string, required").waitFor();
  await look(page, "tools");

  const json = { tools: [{ name: "list_pets", inputSchema: { type: "object" } }], seal: {} };
  await page.route("**/.well-known/mcp.json", (route) => route.fulfill({ json }));
  await page.goto(offline.origin);
  await page.getByRole("heading", { name: "list_pets" }).waitFor();
  await page.getByText("carries a signature").waitFor();
  assert.equal(await link(page, "Search").count(), 0);
});

await scenario("each client's configuration is copied", offline, async (page, origin) => {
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
  await look(page, "connect");
});

await browser.close();
finish();
