// Checks the gateway as an OAuth resource server, with a real OpenID Connect provider on loopback and
// the official clients' own authorization flow. Then checks it as a client of that provider, before an API
// that takes only its tokens.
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
import { base64url, decodeJwt, decodeProtectedHeader, jwtVerify, SignJWT, UnsecuredJWT } from "jose";
import Provider, { errors } from "oidc-provider";
import { check, CLIENTS, command, finish, logged, namesOf, officialClient, serve, temp, textOf } from "./harness.ts";

assert(process.argv.length === 3, "Usage: node oauth.ts HOST_BINARY");
const host = resolve(process.argv[2]);
const AUDIENCE = "api://orders";
const UPSTREAM_SECRET = randomUUID();
/** The role or scope that each tool needs. The provider gives the role `auditor` to Ada alone. */
const NEEDS = { listOrders: "orders.read", cancelOrders: "orders.write", auditOrders: "auditor" };
/** With signs that must be escaped on the way to the provider. */
const CLIENT_SECRET = `${randomUUID()}+/=:%&~`;
const STOCK = "https://stock.example/";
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
/** How the provider treats the gateway's own requests for tokens, and what it has seen of them. */
const machines = { seconds: 3600, isDown: false, asked: 0 };
const issuer = await listen(async (request, response) => {
  if (request.url === "/token") machines.asked++;
  if (machines.isDown) return void response.writeHead(503).end(JSON.stringify({ error: request.headers.authorization }));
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
  const machine = { client_secret: CLIENT_SECRET, grant_types: ["client_credentials"], response_types: [] };
  provider = new Provider(issuer, {
    clients: [
      { client_id: "editor", token_endpoint_auth_method: "none", redirect_uris: [redirectUrl] },
      { ...machine, client_id: "gateway:basic", token_endpoint_auth_method: "client_secret_basic" },
      { ...machine, client_id: "gateway:post", token_endpoint_auth_method: "client_secret_post" },
    ],
    jwks: { keys: keys.map(({ alg, kid, privateKey }) => ({ ...privateKey.export({ format: "jwk" }), alg, kid })) },
    cookies: { keys: [randomUUID()] },
    pkce: { required: () => true },
    ttl: { AccessToken: 3600, ClientCredentials: () => machines.seconds, Grant: 3600, Interaction: 3600, Session: 3600 },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    extraTokenClaims: (_, token) => ("accountId" in token && token.accountId === "ada" ? { roles: ["auditor"] } : {}),
    features: {
      clientCredentials: { enabled: true },
      devInteractions: { enabled: false },
      resourceIndicators: {
        getResourceServerInfo(_, resource) {
          const format = { accessTokenFormat: "jwt", jwt: { sign: { alg: keys[0].alg, kid: keys[0].kid } } } as const;
          if (resource === STOCK) return { ...format, audience: STOCK, scope: "stock.read" };
          if (resource !== endpoint.href && resource !== versioned.href) throw new errors.InvalidTarget();
          return { ...format, audience: AUDIENCE, scope: "orders.read orders.write" };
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
const versioned = new URL("?version=8", endpoint);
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
async function signIn(kind: (typeof CLIENTS)[number], user: string, target = endpoint) {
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
  const challenged = officialClient(kind, target, store);
  await assert.rejects(challenged.connect(), /Unauthorized/);
  await challenged.finishAuth(await browse(saved.url, user));
  const session = officialClient(kind, target, store);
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

/** The metadata that a client finds by following the challenge to its first request. */
async function discover(target: URL): Promise<{ resource: string; scopes_supported: string[] }> {
  const { challenge } = await send(target.href, undefined, {});
  const [, named] = /resource_metadata="([^"]+)"/.exec(challenge) ?? assert.fail(challenge);
  // A `public_url` is not where the server listens here.
  const { pathname, search } = new URL(named);
  return JSON.parse((await send(new URL(pathname + search, target).href)).body);
}

await check("the resource is the whole URL that was called, as VS Code demands", async () => {
  for (const query of ["", "?version=8", "?b=%20&version=net8.0&a"]) {
    const target = new URL(query, endpoint);
    assert.equal(new URL((await discover(target)).resource).href, target.href);
  }
});
for (const kind of CLIENTS) {
  await check(`${kind}: signs in at a URL with a version, and calls`, async () => {
    const { client, call, saved } = await signIn(kind, "bob", versioned);
    assert.equal(saved.url?.searchParams.get("resource"), versioned.href);
    assert.equal(textOf(await call({ name: "listOrders" })), "ran /listOrders");
    await client.close();
  });
}
await check("the manual's settings for Entra advertise scopes under the advertised resource", async () => {
  const manual = readFileSync(new URL("../../../docs/sign-in.md", import.meta.url), "utf8");
  const [, settings] = /## Microsoft Entra ID[^]*?```toml([^]*?)```/.exec(manual) ?? assert.fail("the manual has no such settings");
  writeFileSync(join(temp, "entra.toml"), settings.replace(/^issuer = .*/m, `issuer = "${issuer}"`));
  const { resource, scopes_supported } = await discover(new URL(await serve(host, ["--config", "entra.toml"])));
  assert.deepEqual(scopes_supported, [`${resource}/access`]);
});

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

// The gateway as the provider's client.

useKeys(rsa);
/** The token of each request to the second API, which takes only valid ones and echoes them. */
const presented: string[] = [];
const revoked = new Set<string>();
const stock = await listen(async (request, response) => {
  const token = request.headers.authorization?.replace(/^Bearer /, "") ?? "";
  presented.push(token);
  const verified = await jwtVerify(token, createPublicKey(rsa.privateKey), { issuer, audience: STOCK }).catch(() => undefined);
  if (verified?.payload.scope !== "stock.read" || revoked.has(token)) return void response.writeHead(401).end();
  response.end(`${verified.payload.client_id} sent ${token}`);
});
const stockPaths = { "/stock": { post: { operationId: "countStock", responses: {} } } };
writeFileSync(join(temp, "stock.json"), JSON.stringify({ openapi: "3.1.0", info: { title: "Stock", version: "1" }, paths: stockPaths }));
command(host, "catalog", "generate", "stock.json", "-o", "stock-catalog.json", "--all", "--base-url", stock);
command(host, "catalog", "sign", "stock-catalog.json", "--key", "key");

/** All that callers of the second API were told. */
const told: string[] = [];

/** Starts a gateway before the second API, and gives a function that calls it once. */
async function stockGateway({ clientAuth = "basic", secret = CLIENT_SECRET, seconds = 3600, tokenUrl = `${issuer}/token` } = {}) {
  writeFileSync(
    join(temp, "stock.toml"),
    `catalog = "stock-catalog.json"
     public_key = "key.pub"
     [[upstreams]]
     origin = "${stock}"
     secret_env = "STOCK_SECRET"
     [upstreams.oauth]
     token_url = "${tokenUrl}"
     client_id = "gateway:${clientAuth}"
     client_auth = "${clientAuth}"
     scopes = ["stock.read"]
     resource = "${STOCK}"`,
  );
  Object.assign(machines, { seconds, isDown: false, asked: 0 });
  const url = new URL("/execute/countStock", await serve(host, ["--config", "stock.toml"], { STOCK_SECRET: secret }));
  return async () => {
    const { body } = await send(url.href, undefined, {});
    told.push(body);
    return textOf(JSON.parse(body));
  };
}
const ANSWERED = "gateway:basic sent [credential]";
/** Longer than the gateway leaves the provider alone. */
const PAUSE_MS = 1100;

for (const clientAuth of ["basic", "post"]) {
  await check(`client credentials, sent by ${clientAuth}: calls at once and in turn share one token`, async () => {
    const call = await stockGateway({ clientAuth });
    assert.equal(machines.asked, 0);
    const replies = [...(await Promise.all(Array.from({ length: 8 }, call))), await call()];
    assert.deepEqual(new Set(replies), new Set([`gateway:${clientAuth} sent [credential]`]));
    assert.equal(machines.asked, 1);
  });
}
await check("a token is renewed before it expires", async () => {
  const call = await stockGateway({ seconds: 6 });
  assert.equal(await call(), ANSWERED);
  await sleep(3100);
  assert.equal(await call(), ANSWERED);
  assert.notEqual(presented.at(-1), presented.at(-2));
});
await check("a call that the API refuses is not repeated, and a later one has a new token", async () => {
  const call = await stockGateway();
  assert.equal(await call(), ANSWERED);
  revoked.add(presented.at(-1) ?? "");
  const before = presented.length;
  assert.match(await call(), /answered 401/);
  assert.equal(presented.length, before + 1);
  await sleep(PAUSE_MS);
  assert.equal(await call(), ANSWERED);
});
await check("while the provider is down a token is used to its end, and calls recover with the provider", async () => {
  const call = await stockGateway({ seconds: 10 });
  assert.equal(await call(), ANSWERED);
  machines.isDown = true;
  await sleep(5100);
  assert.equal(await call(), ANSWERED);
  assert.equal(machines.asked, 2);
  await sleep(5000);
  assert.match(await call(), /identity provider answered 503/);
  machines.isDown = false;
  await sleep(PAUSE_MS);
  assert.equal(await call(), ANSWERED);
});
await check("a wrong secret is named as the cause, and nothing reaches the API", async () => {
  const call = await stockGateway({ secret: `${CLIENT_SECRET}-old` });
  const before = presented.length;
  assert.match(await call(), /identity provider answered 401 Unauthorized \(invalid_client\)\. Nothing was sent\./);
  assert.equal(presented.length, before);
});
await check("the secret does not follow a redirect", async () => {
  const tokenUrl = await listen((_, response) => void response.writeHead(307, { location: `${issuer}/token` }).end());
  const call = await stockGateway({ clientAuth: "post", tokenUrl });
  assert.match(await call(), /identity provider answered 307/);
  assert.equal(machines.asked, 0);
});
await check("no reply, log or audit record holds the client's secret or a token", () => {
  const written = [...told, ...logged].join("\n");
  assert(presented.length > 0 && written.includes('"tool":"countStock"'), "there are no audit records to search");
  const basicHeader = btoa("gateway%3Abasic");
  for (const secret of [CLIENT_SECRET.slice(0, 36), basicHeader, ...presented]) assert(!written.includes(secret), "a secret was written");
});
finish();
