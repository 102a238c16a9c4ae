// Keeps the tabs and the forms in step with the address.

import { hashOf } from "./address.js";
import { languageName } from "./code.js";
import { all } from "./dom.js";

/** @typedef {import("./address.js").Values} Values */

/** @type {(form: HTMLElement) => (HTMLInputElement | HTMLSelectElement)[]} */
const fieldsOf = (form) => /** @type {HTMLInputElement[]} */ (all(form, "[name]"));

/** @param {import("./server.js").Choices} choices */
export function offerChoices({ scopes, languages }) {
  const [, ...narrower] = new Set(scopes);
  for (const select of all(document, "select[name=scope]")) {
    select.replaceChildren(new Option("All of .NET", ""), ...narrower.map((scope) => new Option(scope)));
  }
  for (const select of all(document, "select[name=language]")) {
    select.replaceChildren(new Option("Any", ""), ...languages.map((name) => new Option(languageName(name), name)));
  }
}

/** @type {(form: HTMLElement) => Values} */
export const valuesOf = (form) => Object.fromEntries(fieldsOf(form).map((field) => [field.name, field.value.trim()]));

/** @type {(form: HTMLElement, values: Values) => void} */
function fill(form, values) {
  for (const field of fieldsOf(form)) {
    const value = values[field.name] ?? "";
    field.value = value;
    // An address may name a scope by one of its other names.
    if (field instanceof HTMLSelectElement && value && field.value !== value) field.add(new Option(value, value, false, true));
  }
}

/**
 * Shows one view's form or section, or none, and the tabs of the views that are on offer.
 * @type {(view: string | undefined, values: Values, isOffered: (view: string) => boolean) => void}
 */
export function showView(view, values, isOffered) {
  for (const part of all(document, "[data-view]")) {
    part.hidden = part.dataset.view !== view;
    if (!part.hidden) fill(part, values);
  }
  for (const tab of all(document, "[data-tab]")) {
    const name = tab.dataset.tab ?? "";
    tab.hidden = !isOffered(name);
    tab.ariaCurrent = name === view ? "page" : null;
    // A question goes along between the two kinds of search, and a version goes everywhere.
    const question = name === "search" || name === "samples" ? { query: values.query, scope: values.scope } : {};
    tab.setAttribute("href", hashOf(name, { ...question, version: values.version }));
  }
}
