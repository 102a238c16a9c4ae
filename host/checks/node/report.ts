// Makes reports with eval, and tests report.html in Chromium.
// Usage: node report.ts EVAL_BINARY HOST_BINARY [SCREENSHOT_DIR]

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { assertUsable, launch, SCREENS } from "./browser.ts";
import { check, command, dataDir, env, finish, temp, TIMEOUT_MS } from "./harness.ts";

type Report = {
  measures: { group: string; ndcg: number | null; success: number | null }[];
  queries: { query: { id: string }; out_of_scope: string[] }[];
};

const HOSTILE = `</summary></pre><script>window.ran=1</script><img src="x.png" onerror='window.ran=1'> &amp;`;
const DOTNET = "https://learn.microsoft.com/en-us/dotnet/";
const judged = (id: string, kind: string, query: string, url: string) => ({ id, kind, query, lang: "en", relevant: [{ url, grade: 2 }] });
const QUERIES = [
  judged("found", "entity", "C# 12 primary constructors", `${DOTNET}csharp/whats-new/csharp-12`),
  judged("concept", "concept", "dependency injection lifetimes", `${DOTNET}core/extensions/dependency-injection`),
  judged("missed", "typo", "garbage colection", `${DOTNET}no-such-page`),
  judged("migrations", "concept", "EF Core migrations", "https://learn.microsoft.com/en-us/ef/core/managing-schemas/migrations"),
];
const HOSTILE_QUERIES = [
  judged("hostile", "<i>kind</i>", `quokka ${HOSTILE}`, `${DOTNET}<script>`),
  judged("long", "entity", `records ${"Unbroken".repeat(25)}`, `${DOTNET}no-such-page`),
];

const [evaluator, host, screenshots] = process.argv.slice(2).map((path) => resolve(path));
assert(host, "Usage: node report.ts EVAL_BINARY HOST_BINARY [SCREENSHOT_DIR]");

/** Runs eval on the host, and requires an exit code. */
function evaluate(name: string, queries: object[], code: number, ...options: string[]) {
  const [file, out] = [join(temp, `${name}.jsonl`), join(temp, name)];
  writeFileSync(file, queries.map((query) => `${JSON.stringify(query)}\n`).join(""));
  const server = [host, "--stdio", ...dataDir].map((word) => JSON.stringify(word)).join(" ");
  const args = ["--server", server, "--queries", file, "--out", out, ...options];
  const done = spawnSync(evaluator, args, { env, cwd: temp, encoding: "utf8", timeout: TIMEOUT_MS });
  assert(done.status === code, `exit code ${done.status}, not ${code}\n${done.stdout}${done.stderr}`);
  const report: Report = JSON.parse(readFileSync(join(out, "report.json"), "utf8"));
  return { name, report, url: pathToFileURL(join(out, "report.html")).href };
}

const baseline = join(temp, "baseline.json");
evaluate("first", QUERIES, 0, "--baseline", baseline, "--accept");
// One query will have got better and one worse.
writeFileSync(baseline, JSON.stringify({ ...JSON.parse(readFileSync(baseline, "utf8")), found: 0, missed: 0.25 }));
const compared = evaluate("compared", QUERIES, 0, "--baseline", baseline);

const pages = join(temp, "pages");
mkdirSync(pages);
writeFileSync(join(pages, "hostile.md"), `---\ntitle: ${JSON.stringify(`Quokka ${HOSTILE}`)}\n---\nA quokka: \`${HOSTILE}\`\n`);
command(host, "index", "add", pages, "--name", "team");
const faulty = evaluate("faulty", [...QUERIES, ...HOSTILE_QUERIES], 1, "--scope-prefix", DOTNET);

const quokka = { ...judged("", "team", "quokka", "docs://team/hostile"), scope: "team" };
const answers = evaluate("answers", [
  ...QUERIES,
  { ...quokka, id: "answered", answer: ["a quokka"] },
  { ...quokka, id: "unanswered", answer: ["a wombat"] },
  { id: "stray", kind: "off_topic", lang: "en", query: "dependency injection", relevant: [] },
  { id: "declined", kind: "off_topic", lang: "en", query: "zzyzxqq", relevant: [] },
], 0);

const browser = await launch();
const chart = (page: Page, title: string) => page.locator("figure", { hasText: title });
const entry = (page: Page, id: string) => page.locator("details", { has: page.locator("summary").getByText(id, { exact: true }) });
const colour = (page: Page, selector: string) => page.locator(selector).first().evaluate((node) => getComputedStyle(node).color);

/** A chart's bars as drawn: their ends are shares of the track. */
function bars(page: Page, title: string) {
  return chart(page, title).locator(".track").evaluateAll((tracks) =>
    tracks.map((track) => {
      const [whole, bar] = [track, track.children[0]].map((node) => node.getBoundingClientRect());
      const share = (x: number) => (x - whole.left) / whole.width;
      return { kind: track.previousSibling?.textContent, from: share(bar.left), to: share(bar.right), height: bar.height };
    }),
  );
}

/** Opens a report, and makes the checks that hold for any. */
async function open({ name, report, url }: ReturnType<typeof evaluate>) {
  const page = await browser.newPage();
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  await page.route(/^https?:/, (route) => route.abort());
  await page.goto(url);
  for (const [title, key] of [["nDCG@5 by kind", "ndcg"], ["success@5 by kind", "success"]] as const) {
    await check(`${name}: the chart "${title}" draws the figures of report.json`, async () => {
      const rows = report.measures.filter((row) => row[key] !== null && !/^(language|all) /.test(row.group));
      const drawn = await bars(page, title);
      assert(drawn.length >= 3);
      assert.deepEqual(drawn.map((bar) => bar.kind), rows.map((row) => row.group));
      drawn.forEach((bar, at) => assert(bar.height > 0 && Math.abs(bar.to - (rows[at][key] ?? NaN)) < 0.01, JSON.stringify(bar)));
    });
  }
  await check(`${name}: it is accessible on a phone and a desktop, and follows the colour scheme`, async () => {
    const colours = new Set<string>();
    for (const [colorScheme, width] of SCREENS) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      if (screenshots) await page.screenshot({ path: join(screenshots, `${name}-${colorScheme}-${width}.png`), fullPage: true });
      await assertUsable(page);
      colours.add(await colour(page, "h1"));
    }
    assert.equal(colours.size, 2);
  });
  await check(`${name}: it runs no script and asks for nothing`, async () => {
    assert.equal(await page.locator("script, img, iframe, link, [onerror]").count(), 0);
    assert.equal(await page.evaluate(() => "ran" in window), false);
    assert.deepEqual(asked, [url]);
  });
  return page;
}

const faults = await open(faulty);
await check("faulty: the queries with faults are marked, open and first", async () => {
  assert.match(await faults.locator(".verdict.bad").innerText(), /^FAIL/);
  const wrong = faulty.report.queries.filter((asked) => asked.out_of_scope.length > 0);
  assert(wrong.length > 0 && wrong.length < faulty.report.queries.length, `${wrong.length} queries have faults`);
  const marks = await faults.locator("details").evaluateAll((all) => all.map((node) => node.matches(".faulty[open]")));
  assert.deepEqual(marks, faulty.report.queries.map((_, at) => at < wrong.length));
  for (const { query, out_of_scope: urls } of wrong) {
    assert.deepEqual(await entry(faults, query.id).locator("li:has(.bad) small").allInnerTexts(), urls);
    assert.match(await entry(faults, query.id).locator("pre.bad").first().innerText(), new RegExp(`again: .*--only ${query.id}`));
  }
  assert.notEqual(await colour(faults, "li .bad"), await colour(faults, "h1"));
});
await check("faulty: a hostile query, kind, title and judgement stay text", async () => {
  const hostile = entry(faults, "hostile");
  assert((await hostile.locator("summary").innerText()).includes(HOSTILE));
  assert((await hostile.locator("pre.bad").first().innerText()).includes(HOSTILE));
  assert.match(await hostile.locator("ol").innerText(), /Quokka .*<script>/);
  assert.match(await hostile.locator("p").innerText(), /Missed.*script/);
  assert.equal(await faults.getByRole("cell", { name: "<i>kind</i>" }).count(), 1);
  assert.equal(await chart(faults, "from the baseline").count(), 0);
});

const changes = await open(compared);
await check("compared: the change from the baseline is drawn by kind and marked by query", async () => {
  assert.match(await changes.locator(".verdict.good").innerText(), /^PASS/);
  const drawn = await bars(changes, "from the baseline");
  const sides = drawn.map(({ kind, from, to }) => [kind, Math.sign(Math.round((from + to - 1) * 50)) + 0]);
  assert.deepEqual(sides, [["concept", 0], ["entity", 1], ["typo", -1]]);
  assert.match(await entry(changes, "found").locator("summary .good").innerText(), /^\+/);
  assert.equal(await entry(changes, "missed").locator("summary .bad").innerText(), "-0.25");
  assert.equal(await changes.locator(".faulty").count(), 0);
});

const marked = await open(answers);
await check("answers: an off-topic query that got results is marked, and comes first", async () => {
  assert.match(await marked.locator("summary").first().innerText(), /stray.*off topic, wrongly answered/);
  assert.match(await entry(marked, "declined").locator("summary").innerText(), /off topic, rightly declined/);
  assert.equal(await marked.locator("details.wrong").count(), 1);
});
await check("answers: each query shows its passages, and whether they answered", async () => {
  for (const [id, verdict, passages] of [["answered", "answer in the reply", 1], ["unanswered", "answer not in the reply", 0]] as const) {
    await entry(marked, id).locator("summary").getByText(verdict, { exact: true }).click();
    assert.match(await entry(marked, id).locator("li pre").innerText(), /A quokka: .*<script>/);
    assert.equal(await entry(marked, id).locator("pre.answers").count(), passages);
  }
});
await check("answers: every column of the table is explained", async () => {
  const terms = (await marked.locator("dt").allInnerTexts()).flatMap((term) => term.split(", "));
  const columns = await marked.locator("th").allInnerTexts();
  assert.deepEqual(columns.filter((column) => !terms.includes(column)), []);
});
await browser.close();
finish();
