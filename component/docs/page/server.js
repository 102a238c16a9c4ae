// Requests to the server. Every way in which one can fail becomes a `Problem` that a person can read.

/**
 * @typedef {{ type?: string, description?: string, default?: unknown }} Argument
 * @typedef {{ properties?: Record<string, Argument>, required?: string[] }} Schema
 * @typedef {{ name: string, description?: string, inputSchema: Schema }} Tool
 * @typedef {{ tools: Tool[], seal?: object }} Catalog
 * @typedef {{ scopes: string[], languages: string[] }} Choices
 * @typedef {{ title: string, url: string, section_url?: string, source: string, provenance: string, html: string }} Result
 * @typedef {{ notes: string[], results?: Result[], html?: string }} Reply
 */

/** Longer than a server's default limit on a call, so that its own reason arrives first. */
const TIME_LIMIT_MS = 45_000;
/** How many replies are kept, so that Back is instant. */
const MAX_KEPT = 30;

export class Problem extends Error {
  /**
   * @param {string} message
   * @param {"locked" | "input" | "passing"} remedy What may help: a key, other input, or trying again.
   */
  constructor(message, remedy) {
    super(message);
    this.remedy = remedy;
  }
}

let token = "";
/** @type {Map<string, Reply>} */
const kept = new Map();

/** @param {string} pasted */
export function setToken(pasted) {
  const stray = /[^ -~]/u.exec(pasted.trim());
  if (stray) {
    const advice = "Copy the key again, without quotation marks or formatting.";
    throw new Problem(`A key cannot hold the character ${stray[0]} that was pasted with it. ${advice}`, "locked");
  }
  token = pasted.trim();
  kept.clear();
}

/** @type {(status: number, reason: string | undefined) => Problem} */
function refusal(status, reason) {
  // With no key sent, the form that asks for one says all that there is to say.
  if (status === 401) return new Problem(token ? (reason ?? "The key was refused.") : "", "locked");
  if (status === 403 && /\b(Host|Origin)\b/.test(reason ?? "")) {
    const endpoint = new URL("mcp", location.href);
    const advice = `Open it by its IP address, or ask whoever runs it to start it with \`--public-url ${endpoint}\`.`;
    return new Problem(`This server has not been told that \`${location.origin}\` is its own address. ${advice}`, "passing");
  }
  return new Problem(reason ?? `The server could not answer (HTTP ${status}).`, status === 400 ? "input" : "passing");
}

/**
 * A POST if there is a body.
 * @type {(path: string, signal: AbortSignal, body?: object) => Promise<unknown>}
 */
async function request(path, signal, body) {
  const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
  if (body) headers.set("content-type", "application/json");
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), TIME_LIMIT_MS);
  const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) };
  try {
    const response = await fetch(path, { ...options, signal: AbortSignal.any([signal, limit.signal]) });
    const isJson = response.headers.get("content-type")?.includes("json");
    const reply = isJson ? await response.json() : undefined;
    if (response.ok && reply && !reply.isError) return reply;
    throw refusal(response.status, reply?.error?.message ?? reply?.content?.[0]?.text);
  } catch (error) {
    if (error instanceof Problem) throw error;
    if (limit.signal.aborted) throw new Problem("The server took too long to answer.", "passing");
    throw new Problem("The server cannot be reached. Check your connection, and that it is still running.", "passing");
  } finally {
    clearTimeout(timer);
  }
}

/** @type {(signal: AbortSignal) => Promise<{ catalog: Catalog, choices: Choices }>} */
export async function describeServer(signal) {
  const choices = /** @type {Choices} */ (await request("page/choices", signal, {}));
  const catalog = /** @type {Catalog} */ (await request(".well-known/mcp.json", signal));
  return { catalog, choices };
}

/** @type {(tool: string, args: object, signal: AbortSignal, isFresh: boolean) => Promise<Reply>} */
export async function callTool(tool, args, signal, isFresh) {
  const key = JSON.stringify([tool, args]);
  const earlier = kept.get(key);
  if (earlier && !isFresh) return earlier;
  const result = /** @type {{ structuredContent: Reply }} */ (await request(`execute/${tool}?for=page`, signal, args));
  kept.set(key, result.structuredContent);
  const [oldest] = kept.keys();
  if (kept.size > MAX_KEPT) kept.delete(oldest);
  return result.structuredContent;
}
