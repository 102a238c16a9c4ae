// Shows the results of a search for pages or for samples.

import { hashOf } from "./address.js";
import { all, element, externalLink, link, withCode } from "./dom.js";
import { HEADINGS, prose } from "./prose.js";
import { forPeople } from "./wording.js";

/** @typedef {import("./server.js").Reply} Reply */

const SOURCES = new Map([
  ["library", "Library"],
  ["learn", "Microsoft Learn"],
  ["guide", "Built-in guide"],
]);
const VERSION_IN_QUERY = /^(?:Version:|Asked for) (.+?) \(named in the query\)/;
const API_URL = /\/dotnet\/api\/|^docs:\/\/api\//;
const LEARN = /^https:\/\/learn\.microsoft\.com(?:\/[a-z]{2}-[a-z]{2}(?=\/))?/;

/** @type {(result: import("./server.js").Result, version: string | undefined) => HTMLElement} */
function showResult({ title, url, section_url, source, provenance, html }, version) {
  // A guide topic only points to Microsoft's page, and is never opened as that.
  const isGuide = source === "guide";
  const ownUrl = section_url ?? (isGuide ? url.replace(LEARN, "docs://guide") : url);
  const heading = element("h2", [link(hashOf("read", { url: ownUrl, version }), title)]);
  const badge = element("span", [SOURCES.get(source) ?? source], "badge");
  const place = isGuide ? ["Microsoft's page: ", externalLink(url, url)] : [url];
  const about = element("p", [badge, ...withCode(provenance), element("br", []), ...place], "muted");

  const isApi = API_URL.test(url);
  const text = prose(isApi ? html.replace("see lookup_dotnet_api", "open its page") : html, version, 3);
  // Two results may have the same heading.
  for (const inner of all(text, HEADINGS)) inner.removeAttribute("id");
  return element("li", [heading, about, text], isApi ? "item signatures" : "item");
}

/** @type {(reply: Reply, address: import("./address.js").Address) => HTMLElement} */
export function showResults({ results = [], notes }, { values }) {
  const inQuery = notes.map((note) => VERSION_IN_QUERY.exec(note)?.[1]).find(Boolean);
  const items = results.map((result) => showResult(result, values.version ?? inQuery));
  const remarks = notes.map((note) => element("li", forPeople(note)));
  return element("div", [element("ul", remarks, "plain muted notes"), element("ol", items, "plain results")]);
}
