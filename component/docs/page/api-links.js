// Turns the names of types and members into links to their own pages.

import { hashOf } from "./address.js";
import { all, link } from "./dom.js";

/** @typedef {{ version?: string, package?: string }} Where Where a name is looked up. */

const API_NAME = /^[A-Z]\w*(?:<[\w, ]*>)?(?:\.[A-Z#]\w*(?:<[\w, ]*>)?)*$/;
const TYPE_PARAMETER = /^T(?:\d*|[A-Z][a-z]\w*)$/;
const MEMBER_SECTION = /^(?:Constructors|Properties|Methods|Fields|Events|Operators|Indexers|Enum values|Classes|Structs|Interfaces|Enums|Delegates|Extension members)$/;
/** The line that opens a page which the library made from an API. */
const FACTS = /^(?:Namespace: (.*)\nAssembly: .*\n)?Package: /;

/** @type {(node: HTMLElement, name: string, where: Where) => void} */
function wrap(node, name, where) {
  if (node.closest("a")) return;
  const anchor = link(hashOf("api", { name, ...where }));
  node.replaceWith(anchor);
  anchor.append(node);
}

/**
 * A type in a signature, with a `T` for each of its arguments, since `Task` and `Task<T>` are two types.
 * @param {HTMLElement} type
 */
function withArity(type) {
  const after = type.nextSibling?.textContent ?? "";
  if (!after.startsWith("<")) return type.textContent;
  let [depth, count] = [0, 1];
  for (let node = type.nextSibling; node; node = node.nextSibling) {
    for (const character of node.textContent ?? "") {
      if ("<([".includes(character)) depth++;
      if (">)]".includes(character)) depth--;
      if (character === "," && depth === 1) count++;
      if (depth === 0) return `${type.textContent}<${Array(count).fill("T").join(",")}>`;
    }
  }
  return type.textContent;
}

/**
 * Each top-level part of a document, with the text of the section heading above it.
 * @param {HTMLElement} root
 */
function* withSections(root) {
  let section = "";
  for (const part of all(root, ":scope > *")) {
    if (part.matches("h3")) section = part.textContent;
    else yield { part, section };
  }
}

/** @type {(code: HTMLElement) => boolean} */
const opensItem = (code) => !code.previousSibling && code.matches("li > code, li > p:first-child > code");

/**
 * Links each piece of inline code that has the form of an API's name.
 * @type {(root: HTMLElement, where: Where) => void}
 */
export function linkMentions(root, where) {
  for (const code of all(root, "code")) {
    const name = code.textContent;
    if (API_NAME.test(name) && !TYPE_PARAMETER.test(name)) wrap(code, name, where);
  }
}

/**
 * Links a reference page. It leaves any other document as it is.
 * @type {(root: HTMLElement, where: Where) => void}
 */
export function linkReference(root, where) {
  const facts = root.querySelector("h2 + p");
  const found = FACTS.exec(facts?.textContent ?? "");
  if (!facts || !found) return;
  facts.className = "facts";
  const ownName = facts.previousElementSibling?.textContent.replace(/ [a-z ]+$/, "") ?? "";
  const ownWord = ownName.replace(/<[^>]*>/g, "").split(".").at(-1);
  const fullName = [found[1], ownName].filter(Boolean).join(".");

  for (const { part, section } of withSections(root)) {
    // The signatures come before the first section.
    for (const type of section ? [] : all(part, "pre .type")) {
      const name = type.textContent;
      if (name !== ownWord && !TYPE_PARAMETER.test(name)) wrap(type, withArity(type), where);
    }
    for (const code of all(part, "code")) {
      const name = code.textContent;
      const isMember = MEMBER_SECTION.test(section) && (opensItem(code) || part.matches("p") || section === "Extension members");
      if (isMember && !name.includes(";")) wrap(code, `${fullName}.${name}`, where);
    }
  }
  linkMentions(root, where);
}

/**
 * Links the name that opens each item of a list. `whereIn` says where to look for a section's names, if anywhere.
 * @type {(root: HTMLElement, whereIn: (section: string) => Where | undefined) => void}
 */
export function linkListedNames(root, whereIn) {
  for (const { part, section } of withSections(root)) {
    const where = whereIn(section);
    if (!where) continue;
    for (const code of all(part, "code").filter(opensItem)) {
      if (API_NAME.test(code.textContent)) wrap(code, code.textContent, where);
    }
  }
}
