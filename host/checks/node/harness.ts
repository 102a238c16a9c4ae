// What the checks share: reporting, the host's processes, and the official TypeScript clients.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const MODERN = "2026-07-28";
export const LEGACY = "2025-11-25";
export const TIMEOUT_MS = 120_000;

export const temp = mkdtempSync(join(tmpdir(), "dotnet-docs-"));
export const dataDir = ["--data-dir", join(temp, "data")];
/** The environment of every child, without the developer's own settings. */
export const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("DOTNET_DOCS_"))),
  DOTNET_DOCS_OFFLINE: "true",
};

const children: ChildProcess[] = [];
/** Each line that a server has written to stderr. */
export const logged: string[] = [];
let [passed, failed] = [0, 0];

process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(temp, { recursive: true, force: true, maxRetries: 5 });
  console.log(`${passed} passed, ${failed} failed`);
});
for (const signal of ["SIGINT", "SIGTERM", "uncaughtException"]) {
  process.on(signal, (cause) => {
    fail("the run reaches its end", cause);
    finish();
  });
}

function fail(name: string, cause: unknown) {
  failed++;
  console.log(`FAIL ${name}\n${String(cause).replaceAll(/^/gm, "     ")}`);
}

export async function check(name: string, body: () => unknown) {
  const late = once(AbortSignal.timeout(TIMEOUT_MS), "abort").then(() => assert.fail("it timed out"));
  try {
    await Promise.race([late, Promise.resolve().then(body)]);
    passed++;
    console.log(`ok   ${name}`);
  } catch (error) {
    fail(name, error);
  }
}

export function finish(): never {
  process.exit(failed > 0 || passed === 0 ? 1 : 0);
}

/** Runs one of the host's commands, which must succeed. */
export function command(host: string, ...args: string[]) {
  execFileSync(host, [...args, ...dataDir], { env, cwd: temp, stdio: "pipe", timeout: TIMEOUT_MS });
}

/** Starts the host on a free port, and gives its MCP endpoint. */
export function serve(host: string, args: string[] = [], variables = {}): Promise<string> {
  const options = { env: { ...env, ...variables }, cwd: temp };
  const child = spawn(host, ["--http", "127.0.0.1:0", ...dataDir, ...args], options);
  children.push(child);
  return new Promise((resolve, reject) => {
    let log = "";
    createInterface(child.stderr).on("line", (line) => {
      log += `\n${line}`;
      logged.push(line);
      if (line.startsWith("Listening on ")) resolve(line.slice("Listening on ".length));
    });
    child.on("error", reject).on("close", () => reject(new Error(`the host stopped:${log}`)));
    setTimeout(() => reject(new Error(`the host did not start:${log}`)), TIMEOUT_MS).unref();
  });
}

export type Call = { name: string; arguments?: Record<string, unknown> };
export type Result = { content?: { text?: string }[]; isError?: boolean; structuredContent?: unknown };
export const textOf = (result: Result) => (result.content ?? []).map((block) => block.text).join("\n");

export const CLIENTS = ["sdk 1.x", "client 2.x legacy", "client 2.x modern"] as const;

/** An official client, not yet connected, for an HTTP endpoint or else a binary on stdio. */
export function officialClient(kind: (typeof CLIENTS)[number], target: URL | string, authProvider?: v2.OAuthClientProvider) {
  const info = { name: "checks", version: "1" };
  const stdio = { command: String(target), args: ["--stdio", ...dataDir], env, cwd: temp };
  if (kind === "sdk 1.x") {
    const client = new ClientV1(info);
    // The two versions' providers differ only in optional members that the checks do not use.
    const options = { authProvider } as ConstructorParameters<typeof HttpV1>[1];
    const http = target instanceof URL ? new HttpV1(target, options) : undefined;
    return {
      client,
      connect: () => client.connect(http ?? new StdioV1(stdio)),
      call: (call: Call) => client.callTool(call) as Promise<Result>,
      finishAuth: (callback: URLSearchParams) => http?.finishAuth(callback.get("code") ?? ""),
    };
  }
  const isModern = kind === "client 2.x modern";
  const client = new v2.Client(info, isModern ? { versionNegotiation: { mode: "auto" } } : {});
  const http = target instanceof URL ? new v2.StreamableHTTPClientTransport(target, { authProvider }) : undefined;
  return {
    client,
    connect: async () => {
      await client.connect(http ?? new StdioClientTransport(stdio));
      assert.equal(client.getNegotiatedProtocolVersion(), isModern ? MODERN : LEGACY);
    },
    call: (call: Call) => client.callTool(call) as Promise<Result>,
    finishAuth: (callback: URLSearchParams) => http?.finishAuth(callback),
  };
}

export const namesOf = (list: { tools: { name: string }[] }) => list.tools.map((tool) => tool.name).toSorted();
