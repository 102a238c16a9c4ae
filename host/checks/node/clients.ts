// Checks the server with the MCP conformance suite, the Inspector and the official TypeScript clients.
// Usage: node clients.ts HOST_BINARY
//        node clients.ts --url URL    for a running server, which must be offline and have
//                                     ../fixtures/Contoso.Widgets.xml in its library

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Call, Result } from "./harness.ts";
import { check, CLIENTS, command, dataDir, env, finish, LEGACY, MODERN } from "./harness.ts";
import { namesOf, officialClient, serve, temp, textOf, TIMEOUT_MS } from "./harness.ts";

type Expected = Call & { isError: boolean; pattern: string; results?: number };

const fixture = (name: string) => join(import.meta.dirname, "..", "fixtures", name);
const CALLS: Expected[] = JSON.parse(readFileSync(fixture("calls.json"), "utf8"));
const TOOLS = [...new Set(CALLS.map((call) => call.name))].toSorted();
const INSPECTOR = "inspector/clients/launcher/build/index.js";
const INSPECTOR_TOOL_ERROR = 5;
/** The other scenarios need the suite's own tools, sessions, or features that the server does not declare. */
const SCENARIOS = {
  [MODERN]: ["server-stateless", "tools-list", "caching", "http-header-validation", "dns-rebinding-protection", "server-sse-multiple-streams"],
  [LEGACY]: ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
  "2025-06-18": ["server-initialize", "ping", "tools-list"],
};

/** Runs an installed package's program, and requires an exit code. */
function run(program: string, args: string[], code = 0) {
  const path = join(import.meta.dirname, "node_modules", "@modelcontextprotocol", program);
  const variables = { ...env, HOME: temp, USERPROFILE: temp, NO_COLOR: "1", MCP_INSPECTOR_SECRET_STORE: "memory" };
  const done = spawnSync(process.execPath, [path, ...args], { env: variables, cwd: temp, encoding: "utf8", timeout: TIMEOUT_MS });
  assert(done.status === code, `exit code ${done.status}, not ${code}\n${done.stdout}${done.stderr}`);
  return done;
}

function verify(result: Result, expected: Expected) {
  assert.equal(result.isError ?? false, expected.isError, textOf(result));
  assert.match(textOf(result), new RegExp(expected.pattern));
  const structured = result.structuredContent as { results: { url: string }[] } | undefined;
  assert.equal(structured?.results.length, expected.results);
  for (const { url } of structured?.results ?? []) assert(textOf(result).includes(url), `the text lacks ${url}`);
}

const describe = (call: Expected) => `${call.name} ${JSON.stringify(call.arguments)} ${call.isError ? "fails" : "succeeds"}`;

async function conformance(url: string) {
  for (const [version, scenarios] of Object.entries(SCENARIOS)) {
    const baseline = version === MODERN ? ["--expected-failures", fixture("conformance-baseline.yml")] : [];
    for (const scenario of scenarios) {
      await check(`conformance ${version}: ${scenario}`, () => {
        const args = ["server", "--url", url, "--spec-version", version, "--scenario", scenario, ...baseline];
        // A scenario that is skipped exits with 0 too.
        assert.match(run("conformance/dist/index.js", args).stdout, /Passed: [1-9]/);
      });
    }
  }
}

async function inspector(transport: string, target: URL | string) {
  const server = target instanceof URL ? [target.href] : [target, "--stdio", "--offline", ...dataDir, "--"];
  for (const era of ["legacy", "modern"]) {
    const ask = (args: string[], code = 0) => run(INSPECTOR, ["--cli", ...server, "--protocol-era", era, "--method", ...args], code);
    await check(`Inspector ${era}, ${transport}: tools/list --strict reports nothing`, () => {
      const { stdout, stderr } = ask(["tools/list", "--strict"]);
      assert.deepEqual(namesOf(JSON.parse(stdout)), TOOLS);
      // Only errors change the exit code.
      assert.doesNotMatch(stderr, /warning/i);
    });
    for (const call of CALLS.filter(({ name, results }) => name === "search_dotnet_docs" && results !== 0)) {
      await check(`Inspector ${era}, ${transport}: ${describe(call)}`, () => {
        const pairs = Object.entries(call.arguments ?? {}).map((pair) => pair.join("="));
        const done = ask(["tools/call", "--tool-name", call.name, "--tool-arg", ...pairs], call.isError ? INSPECTOR_TOOL_ERROR : 0);
        verify(JSON.parse(done.stdout), call);
      });
    }
  }
}

async function clients(transport: string, target: URL | string) {
  for (const kind of CLIENTS) {
    const { client, connect, call } = officialClient(kind, target);
    const label = `${kind}, ${transport}`;
    await check(`${label}: connects and lists the tools`, async () => {
      await connect();
      assert.equal(client.getServerVersion()?.name, "dotnet-docs");
      assert.match(client.getInstructions() ?? "", /search_dotnet_docs/);
      assert.deepEqual(namesOf(await client.listTools()), TOOLS);
    });
    const make = async (expected: Expected) => verify(await call({ name: expected.name, arguments: expected.arguments }), expected);
    for (const expected of CALLS) await check(`${label}: ${describe(expected)}`, () => make(expected));
    await check(`${label}: an unknown tool is a protocol error`, () => assert.rejects(call({ name: "no_such_tool" }), { code: -32602 }));
    await check(`${label}: calls made at once each get their own reply`, () => Promise.all(CALLS.map(make)));
    await client.close();
  }
}

const { values, positionals } = parseArgs({ options: { url: { type: "string" } }, allowPositionals: true });
assert(positionals.length === (values.url ? 0 : 1), "Usage: node clients.ts HOST_BINARY | --url URL");
const targets: Record<string, URL | string> = {};
let url = values.url;
if (!url) {
  const host = resolve(positionals[0]);
  command(host, "index", "add", fixture("Contoso.Widgets.xml"));
  url = await serve(host);
  targets.stdio = host;
}
targets.HTTP = new URL(url);

await conformance(url);
for (const [transport, target] of Object.entries(targets)) {
  await inspector(transport, target);
  await clients(transport, target);
}
finish();
