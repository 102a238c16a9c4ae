// Puts a document's HTML on the page. The server has made it inert, and the page's policy would stop it if not.

import { hashOf, parse } from "./address.js";
import { codeBlock } from "./code.js";
import { all, element, externalLink, link } from "./dom.js";

export const HEADINGS = "h1, h2, h3, h4, h5, h6";
const DEEPEST_HEADING = 6;
const BARE_URL = /((?:https?|docs):\/\/[^\s<>()]*[^\s<>().,;:!?"'])/;
/** Stands where a search result skips text. */
const GAP = "[…]";

/**
 * Makes the first headings `top` deep, and lets none skip a level, which would mislead a screen reader.
 * @type {(root: HTMLElement, top: number) => void}
 */
function fitHeadings(root, top) {
  /** @type {string[]} The tags of the headings that this one is under. */
  let above = [];
  for (const heading of all(root, HEADINGS)) {
    above = above.filter((tag) => tag < heading.tagName);
    const tag = /** @type {"h2"} */ (`h${Math.min(top + above.length, DEEPEST_HEADING)}`);
    above.push(heading.tagName);
    const fitted = element(tag, [...heading.childNodes]);
    if (heading.id) fitted.id = heading.id;
    heading.replaceWith(fitted.textContent.trim() ? fitted : "");
  }
}

/** @type {(anchor: HTMLElement, version: string | undefined) => void} */
function fitLink(anchor, version) {
  const href = anchor.getAttribute("href") ?? "";
  if (!anchor.textContent.trim()) {
    anchor.remove();
  } else if (href.startsWith("#")) {
    const { view, values } = parse(href);
    anchor.setAttribute("href", hashOf(view, { ...values, version }));
  } else {
    // The server gives a title only to a page that it cannot read offline.
    const mark = anchor.title ? [element("span", [" (online only)"], "offline")] : [];
    const external = externalLink(href, ...anchor.childNodes, ...mark);
    if (anchor.title) external.title = anchor.title;
    anchor.replaceWith(external);
  }
}

/** @type {(root: HTMLElement, version: string | undefined) => void} */
function linkBareUrls(root, version) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  /** @param {string} url */
  const linkTo = (url) => (url.startsWith("docs:") ? link(hashOf("read", { url, version }), url) : externalLink(url, url));
  for (const text of texts) {
    const pieces = text.data.split(BARE_URL);
    if (pieces.length === 1 || text.parentElement?.closest("a, code, pre")) continue;
    text.replaceWith(...pieces.map((piece, place) => (place % 2 ? linkTo(piece) : piece)));
  }
}

/** @param {HTMLElement} table */
function fitTable(table) {
  for (const header of all(table, "th")) {
    if (!header.textContent.trim()) header.replaceWith(element("td", []));
  }
  // A wide table scrolls, which a keyboard can do only if it can get there.
  const frame = Object.assign(element("div", [], "table"), { tabIndex: 0 });
  table.replaceWith(frame);
  frame.append(table);
}

/**
 * `version` is the .NET version in which the links open, and `topHeading` the level of the outermost headings.
 * @type {(html: string, version: string | undefined, topHeading: number) => HTMLElement}
 */
export function prose(html, version, topHeading) {
  const root = element("div", [], "prose");
  root.innerHTML = html;
  fitHeadings(root, topHeading);
  for (const anchor of all(root, "a")) fitLink(anchor, version);
  linkBareUrls(root, version);
  for (const table of all(root, "table")) fitTable(table);
  for (const block of all(root, "pre")) {
    const language = block.querySelector("code")?.className.replace("language-", "") ?? "";
    block.replaceWith(codeBlock(block.textContent, language));
  }
  for (const paragraph of all(root, "p")) {
    if (paragraph.textContent === GAP) Object.assign(paragraph, { className: "muted", title: "Text is left out here" });
  }
  return root;
}
