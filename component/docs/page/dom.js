// Small helpers for making elements. A string always becomes a text node.

/** @typedef {Node | string} Child */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(root: ParentNode, selector: string) => HTMLElement[]} */
export const all = (root, selector) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Child[]} children
 */
export function element(tag, children, className = "") {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children) node.append(child);
  return node;
}

/** @type {(href: string, ...label: Child[]) => HTMLAnchorElement} */
export const link = (href, ...label) => Object.assign(element("a", label), { href });

/**
 * A link that leaves this page.
 * @type {typeof link}
 */
export const externalLink = (href, ...label) => Object.assign(link(href, ...label), { target: "_blank", rel: "noreferrer" });

/** @type {(label: string, action: () => void) => HTMLButtonElement} */
export function button(label, action) {
  const node = Object.assign(element("button", [label]), { type: "button" });
  node.addEventListener("click", action);
  return node;
}

/**
 * Plain text in which backticks mark code, as in the server's notes.
 * @type {(text: string) => Child[]}
 */
export const withCode = (text) => text.split(/`([^`]+)`/).map((piece, place) => (place % 2 ? element("code", [piece]) : piece));
