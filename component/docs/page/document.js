// Shows one whole document: a page, an API, a package or a comparison.

import { hashOf } from "./address.js";
import { linkListedNames, linkMentions, linkReference } from "./api-links.js";
import { all, element, externalLink, link } from "./dom.js";
import { prose } from "./prose.js";
import { forPeople, reworded } from "./wording.js";

/**
 * @typedef {import("./address.js").Address} Address
 * @typedef {import("./server.js").Reply} Reply
 */

/** The server puts it before each heading's anchor. */
const ID_PREFIX = "doc-";
const MIN_OUTLINE = 3;
/** The same width as in the style sheet. */
const HAS_ROOM_FOR_OUTLINE = "(min-width: 64rem)";
const PACKAGE_URL = /^docs:\/\/packages\/([^/]+)\/([^/]+)\/$/;
const ABOUT_SOURCE = /^(?:Source|Version): /;

/** @type {(reply: Reply) => string} */
const urlOf = (reply) => reply.notes.find((note) => note.startsWith("URL: "))?.slice("URL: ".length) ?? "";

/** @type {(text: HTMLElement, address: Address) => HTMLElement[]} */
function outline(text, { view, values }) {
  const headings = all(text, "h2[id], h3[id], h4[id]").slice(1);
  if (headings.length < MIN_OUTLINE) return [];
  const items = headings.map((heading) => {
    const href = hashOf(view, { ...values, at: heading.id.slice(ID_PREFIX.length) });
    return element("li", [link(href, heading.textContent)], heading.matches("h4") ? "inner" : "");
  });
  const details = element("details", [element("summary", ["On this page"]), element("ul", items, "plain")]);
  details.open = matchMedia(HAS_ROOM_FOR_OUTLINE).matches;
  return [Object.assign(element("nav", [details], "outline"), { ariaLabel: "On this page" })];
}

/** @type {(text: HTMLElement) => void} */
function fitComparison(text) {
  const [, subject, from, to] = /^(.+): (\S+) to (\S+)$/.exec(text.querySelector("h2")?.textContent ?? "") ?? [];
  if (!subject) return;
  /** @param {string} release */
  const at = (release) => (subject === ".NET" ? { version: release.split(".")[0] } : { package: `${subject}@${release}` });
  linkListedNames(text, (section) => at(section === "Removed" ? from : to));
  for (const item of all(text, "#doc-summary + ul > li")) {
    const note = [...item.childNodes].map((node) => (node.nodeName === "CODE" ? `\`${node.textContent}\`` : node.textContent));
    item.replaceChildren(...forPeople(note.join("")));
  }
}

/**
 * A look-up with no page of its own lists the APIs that the name could mean. Each name takes the place of its URL.
 * @type {(text: HTMLElement, where: import("./api-links.js").Where) => void}
 */
function fitCandidates(text, where) {
  linkListedNames(text, () => where);
  for (const url of all(text, "li > a:first-child ~ a:last-child")) {
    const before = url.previousSibling;
    if (before instanceof Text) before.data = before.data.replace(/: $/, "");
    url.remove();
  }
}

/**
 * Links the APIs that a document names, and gives the links to what else can be done with it.
 * @type {(text: HTMLElement, url: string, address: Address) => HTMLElement[]}
 */
function connect(text, url, { view, values }) {
  const [, id, release] = PACKAGE_URL.exec(url) ?? [];
  if (id) {
    const where = { package: `${id}@${release}` };
    linkListedNames(text, (section) => (section === "Main entry points" ? where : undefined));
    const comparison = hashOf("compare", { package: id, from: release });
    return [link(hashOf("api", where), "Look up its APIs"), link(comparison, "Compare with another version")];
  }
  const where = { version: values.version, package: values.package };
  if (view === "compare") fitComparison(text);
  else if (view === "api" && !url) fitCandidates(text, where);
  else linkReference(text, where);
  return /^https?:\/\//.test(url) ? [externalLink(url, "Open the original")] : [];
}

/** @type {(reply: Reply, address: Address) => HTMLElement} */
export function showDocument(reply, address) {
  const text = prose(reply.html ?? "", address.values.version, 2);
  const actions = connect(text, urlOf(reply), address);
  const notes = reply.notes.filter((note) => !note.startsWith("URL: ") && reworded(note));
  const sources = notes.filter((note) => ABOUT_SOURCE.test(note)).map((note) => element("span", forPeople(note)));
  const cautions = notes.filter((note) => !ABOUT_SOURCE.test(note)).map((note) => element("p", forPeople(note)));
  const { version, package: inPackage } = address.values;
  const overloads = cautions.find((caution) => caution.textContent.startsWith("More overloads"));
  if (overloads) linkMentions(overloads, { version, package: inPackage });
  const about = element("p", [...sources, ...actions], "row muted");
  const article = element("article", [about, element("div", cautions, "card"), text]);
  return element("div", [...outline(text, address), article], "document");
}

/**
 * The heading that the address names, or that the page has moved to.
 * @type {(reply: Reply, address: Address) => HTMLElement | null}
 */
export function wantedHeading(reply, { values }) {
  const anchor = values.at ?? values.url?.split("#")[1] ?? urlOf(reply).split("#")[1];
  if (!anchor) return null;
  const decoded = new URLSearchParams(`anchor=${anchor}`).get("anchor") ?? "";
  return document.getElementById(ID_PREFIX + decoded) ?? document.getElementById(ID_PREFIX + decoded.toLowerCase());
}
