// Checks the gateway as an OAuth resource server, with a real OpenID Connect provider on loopback and
// the official clients' own authorization flow.
// Usage: node oauth.ts HOST_BINARY

import assert from "node:assert/strict";
import { createPublicKey, generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { OAuthClientProvider, OAuthDiscoveryState, StoredOAuthTokens } from "@modelcontextprotocol/client";
import { base64url, decodeJwt, decodeProtectedHeader, SignJWT, UnsecuredJWT } from "jose";
import Provider, { errors } from "oidc-provider";
import { check, CLIENTS, command, finish, namesOf, officialClient, serve, temp, textOf } from "./harness.ts";

assert(process.argv.length === 3, "Usage: node oauth.ts HOST_BINARY");
const host = resolve(process.argv[2]);
const AUDIENCE = "api://orders";
const UPSTREAM_SECRET = randomUUID();
/** The role or scope that each tool needs. The provider gives the role `auditor` to Ada alone. */
const NEEDS = { listOrders: "orders.read", cancelOrders: "orders.write", auditOrders: "auditor" };
const CATALOG_ROUTES = ["/.well-known/mcp.json", "/.well-known/mcp"];

async function listen(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

// The upstream API, which keeps everything that it is sent.

const received: { authorization?: string; whole: string }[] = [];
const api = await listen(async (request, response) => {
  const whole = [request.url, ...request.rawHeaders, await text(request)].join("\n");
  received.push({ authorization: request.headers.authorization, whole });
  response.end(`ran ${request.url}`);
});

// The provider.

function newKey(alg: "RS256" | "ES256") {
  const { privateKey } = alg === "RS256" ? generateKeyPairSync("rsa", { modulusLength: 2048 }) : generateKeyPairSync("ec", { namedCurve: "P-256" });
  return { alg, kid: randomUUID(), privateKey };
}
type Key = ReturnType<typeof newKey>;

const [rsa, ec] = [newKey("RS256"), newKey("ES256")];
let provider: Provider;
const issuer = await listen(async (request, response) => {
  if (!request.url?.startsWith("/interaction/")) return provider.callback()(request, response);
  // In place of the sign-in and consent pages: the hinted user agrees to all that was asked.
  const { params } = await provider.interactionDetails(request, response);
  const accountId = String(params.login_hint);
  const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
  grant.addResourceScope(String(params.resource), String(params.scope));
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
});
const redirectUrl = `${issuer}/never-visited`;

/** Makes the provider publish these keys, and sign with the first. */
function useKeys(...keys: Key[]) {
  provider = new Provider(issuer, {
    clients: [{ client_id: "editor", token_endpoint_auth_method: "none", redirect_uris: [redirectUrl] }],
    jwks: { keys: keys.map(({ alg, kid, privateKey }) => ({ ...privateKey.export({ format: "jwk" }), alg, kid })) },
    cookies: { keys: [randomUUID()] },
    pkce: { required: () => true },
    ttl: { AccessToken: 3600, Grant: 3600, Interaction: 3600, Session: 3600 },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    extraTokenClaims: (_, token) => ("accountId" in token && token.accountId === "ada" ? { roles: ["auditor"] } : {}),
    features: {
      devInteractions: { enabled: false },
      resourceIndicators: {
        getResourceServerInfo(_, resource) {
          if (resource !== endpoint.href) throw new errors.InvalidTarget();
          const sign = { alg: keys[0].alg, kid: keys[0].kid };
          return { audience: AUDIENCE, scope: "orders.read orders.write", accessTokenFormat: "jwt", jwt: { sign } };
        },
      },
    },
  });
}
useKeys(rsa, ec);

// The gateway.

const paths = Object.entries(NEEDS).map(([operationId, role]) => [`/${operationId}`, { post: { operationId, "x-mcp-roles": [role], responses: {} } }]);
writeFileSync(join(temp, "api.json"), JSON.stringify({ openapi: "3.1.0", info: { title: "Orders", version: "1" }, paths: Object.fromEntries(paths) }));
writeFileSync(
  join(temp, "gateway.toml"),
  `catalog = "catalog.json"
   public_key = "key.pub"
   audit_file = "audit.jsonl"
   [auth.jwt]
   issuer = "${issuer}"
   audiences = ["${AUDIENCE}"]
   scopes = ["orders.read"]
   [[upstreams]]
   origin = "${api}"
   header = "X-Api-Key"
   secret_env = "ORDERS_KEY"`,
);
command(host, "catalog", "generate", "api.json", "-o", "catalog.json", "--all", "--base-url", api);
command(host, "catalog", "keygen", "-o", "key");
command(host, "catalog", "sign", "catalog.json", "--key", "key");
const endpoint = new URL(await serve(host, ["--config", "gateway.toml"], { ORDERS_KEY: UPSTREAM_SECRET }));
const metadataUrl = `${endpoint.origin}/.well-known/oauth-protected-resource/mcp`;

// The client's side.

const issued: string[] = [];

/** Does a browser's part: follows the provider's redirects, with cookies, to the client's callback. */
async function browse(start: URL | undefined, user: string) {
  assert(start, "the client did not ask for authorization");
  assert.equal(start.searchParams.get("code_challenge_method"), "S256");
  const cookies = new Map<string, string>();
  let url = `${start.href}&login_hint=${user}`;
  while (!url.startsWith(redirectUrl)) {
    assert.equal(new URL(url).origin, issuer);
    const reply = await fetch(url, { redirect: "manual", headers: { cookie: [...cookies.values()].join("; ") } });
    for (const cookie of reply.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    url = new URL(reply.headers.get("location") ?? assert.fail(await reply.text()), url).href;
  }
  const callback = new URL(url).searchParams;
  assert(callback.has("code"), url);
  return callback;
}

/** Connects a client that is told only the endpoint and its own id, and must discover the rest. */
async function signIn(kind: (typeof CLIENTS)[number], user: string) {
  const saved: { tokens?: StoredOAuthTokens; verifier?: string; url?: URL; discovery?: OAuthDiscoveryState } = {};
  const store: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl] },
    clientInformation: () => ({ client_id: "editor", issuer }),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void issued.push((saved.tokens = tokens).access_token),
    codeVerifier: () => saved.verifier ?? "",
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
    redirectToAuthorization: (url) => void (saved.url = url),
  };
  const challenged = officialClient(kind, endpoint, store);
  await assert.rejects(challenged.connect(), /Unauthorized/);
  await challenged.finishAuth(await browse(saved.url, user));
  const session = officialClient(kind, endpoint, store);
  await session.connect();
  return { ...session, saved };
}

async function tokenFor(user: string) {
  const { client, saved } = await signIn("client 2.x modern", user);
  await client.close();
  return saved.tokens?.access_token ?? assert.fail("no token was saved");
}

async function send(path: string, token?: string, body?: object) {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const reply = await fetch(new URL(path, endpoint), { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
  return { path, status: reply.status, challenge: reply.headers.get("www-authenticate") ?? "", body: await reply.text() };
}
type Reply = Awaited<ReturnType<typeof send>>;

const rpc = (token: string | undefined, method: string, params = {}) => send("/mcp", token, { jsonrpc: "2.0", id: 1, method, params });
const calls = async (token: string | undefined, name: string) => [await rpc(token, "tools/call", { name }), await send(`/execute/${name}`, token, {})];

async function lists(token?: string) {
  const replies = [await rpc(token, "tools/list")];
  for (const path of CATALOG_ROUTES) replies.push(await send(path, token));
  return replies;
}

function assertStatus(reply: Reply, status: number) {
  assert(reply.status === status, `${reply.path} answered ${reply.status}, not ${status}: ${reply.body}`);
}

/** The token is shown exactly these tools on every route, and can call them. */
async function assertAllowed(token: string, ...tools: string[]) {
  for (const reply of await lists(token)) {
    assertStatus(reply, 200);
    const json = JSON.parse(reply.body);
    assert.deepEqual(namesOf(json.result ?? json), tools);
    for (const other of Object.keys(NEEDS)) assert(tools.includes(other) || !reply.body.includes(other), `${reply.path} names ${other}`);
  }
  for (const tool of tools) for (const reply of await calls(token, tool)) assert.match(reply.body, new RegExp(`ran /${tool}`));
}

/** Each request gets this status and a challenge with these parts, and none reaches the API. */
async function assertChallenged(requests: () => Promise<Reply[]>, status: number, ...parts: string[]) {
  const before = received.length;
  const replies = await requests();
  for (const reply of replies) {
    assertStatus(reply, status);
    for (const part of ["Bearer ", `resource_metadata="${metadataUrl}"`, ...parts]) assert(reply.challenge.includes(part), `no ${part} in ${reply.challenge}`);
  }
  assert.equal(received.length, before, "a refused call reached the API");
  return replies;
}

const everyRoute = (token?: string) => async () => [...(await lists(token)), ...(await calls(token, "listOrders"))];

async function assertInvalid(token: string, reason: RegExp) {
  for (const reply of await assertChallenged(everyRoute(token), 401, 'error="invalid_token"')) assert.match(reply.body, reason);
}

// The checks.

await check("no token gets 401 and a challenge on every route", () => assertChallenged(everyRoute(), 401, 'scope="orders.read"'));
await check("the protected-resource metadata needs no token, at both paths", async () => {
  for (const url of [metadataUrl, metadataUrl.replace(/\/mcp$/, "")]) {
    const { resource, authorization_servers, scopes_supported } = JSON.parse((await send(url)).body);
    assert.deepEqual([resource, authorization_servers, scopes_supported], [endpoint.href, [issuer], ["orders.read"]]);
  }
});
for (const kind of CLIENTS) {
  await check(`${kind}: discovers the provider, signs in with PKCE, calls, and steps up to another scope`, async () => {
    const { client, call, finishAuth, saved } = await signIn(kind, "bob");
    assert.deepEqual(namesOf(await client.listTools()), ["listOrders"]);
    assert.equal(textOf(await call({ name: "listOrders" })), "ran /listOrders");
    await assert.rejects(call({ name: "cancelOrders" }), /Unauthorized/);
    await finishAuth(await browse(saved.url, "bob"));
    assert.equal(textOf(await call({ name: "cancelOrders" })), "ran /cancelOrders");
    assert.equal(textOf(await call({ name: "listOrders" })), "ran /listOrders");
    await client.close();
  });
}

const bob = await tokenFor("bob");
await check("RS256 works, and tools beyond the token's scope are unlisted on every route", async () => {
  assert.equal(decodeProtectedHeader(bob).alg, "RS256");
  await assertAllowed(bob, "listOrders");
});
for (const tool of ["cancelOrders", "auditOrders"] as const) {
  await check(`a token without ${NEEDS[tool]} gets 403 insufficient_scope`, () =>
    assertChallenged(() => calls(bob, tool), 403, 'error="insufficient_scope"', `scope="orders.read ${NEEDS[tool]}"`));
}
await check("a role opens its tool", async () => assertAllowed(await tokenFor("ada"), "auditOrders", "listOrders"));
await check("a token in the query string is ignored", () =>
  assertChallenged(async () => [await send(`/execute/listOrders?access_token=${bob}`, undefined, {})], 401));

const [claims, now] = [decodeJwt(bob), Math.floor(Date.now() / 1000)];
const [header, , signature] = bob.split(".");
const resign = (changes: object, alg = "RS256", key: Key["privateKey"] | Uint8Array = rsa.privateKey) =>
  new SignJWT({ ...claims, ...changes }).setProtectedHeader({ alg, kid: rsa.kid, typ: "at+jwt" }).sign(key);
const publicPem = Buffer.from(createPublicKey(rsa.privateKey).export({ type: "spki", format: "pem" }));
const widened = base64url.encode(JSON.stringify({ ...claims, scope: "orders.read orders.write" }));
const BAD_TOKENS: Record<string, [string, RegExp]> = {
  "another audience": [await resign({ aud: `${AUDIENCE}-test` }), /audience/],
  "no audience": [await resign({ aud: undefined }), /audience/],
  "another issuer": [await resign({ iss: `${issuer}/other` }), /another issuer/],
  "a past expiry": [await resign({ exp: now - 120 }), /expired/],
  "no expiry": [await resign({ exp: undefined }), /no expiry/],
  "a start in the future": [await resign({ nbf: now + 600 }), /not valid yet/],
  "alg none": [new UnsecuredJWT(claims).encode(), /no key/],
  "HS256 keyed with the public key": [await resign({}, "HS256", publicPem), /no key/],
  "a stranger's signature": [await resign({}, "RS256", newKey("RS256").privateKey), /no key/],
  "tampered claims": [`${header}.${widened}.${signature}`, /no key/],
};
await check("a token signed again here works, so each of the next has one flaw", async () =>
  assertAllowed(await resign({ jti: "again", nbf: now }), "listOrders"));
for (const [flaw, [token, reason]] of Object.entries(BAD_TOKENS)) {
  await check(`a token with ${flaw} gets 401 on every route`, () => assertInvalid(token, reason));
}

await check("ES256 works", async () => {
  useKeys(ec, rsa);
  const token = await tokenFor("bob");
  assert.equal(decodeProtectedHeader(token).alg, "ES256");
  await assertAllowed(token, "listOrders");
});
await check("after a rotation the new key works and the withdrawn one does not", async () => {
  await assertAllowed(bob, "listOrders");
  const next = newKey("RS256");
  useKeys(next);
  // The gateway reads the keys at most once a second.
  await sleep(1100);
  const token = await tokenFor("bob");
  assert.equal(decodeProtectedHeader(token).kid, next.kid);
  await assertAllowed(token, "listOrders");
  await assertInvalid(bob, /no key/);
});

const holdsToken = (sent: string) => issued.some((token) => token.split(".").some((part) => sent.includes(part)));
await check("the API gets the gateway's credential, and never a caller's token", () => {
  assert(received.length > 0 && issued.length > 0);
  for (const { authorization, whole } of received) assert(whole.includes(UPSTREAM_SECRET) && !authorization && !holdsToken(whole), whole);
});
await check("the audit log has callers and refusals, and no secret", () => {
  const log = readFileSync(join(temp, "audit.jsonl"), "utf8");
  const records = log.trim().split("\n").map((line) => JSON.parse(line)).map(({ caller, tool, outcome }) => `${caller} ${tool} ${outcome}`);
  for (const record of ["jwt:ada auditOrders ok", "jwt:bob auditOrders forbidden"]) assert(records.includes(record), `no record of ${record}`);
  assert(records.some((record) => record.endsWith(" unauthenticated")), "no record of a bad token");
  assert(!holdsToken(log) && !log.includes(UPSTREAM_SECRET), "a secret is in the log");
});
finish();
