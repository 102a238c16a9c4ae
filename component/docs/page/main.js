// Shows what the address asks for. A form only changes the address.

import { hashOf, leavePlace, parse, takePlace, trackPlace } from "./address.js";
import { addTokenToConfigs, setUpConnect } from "./connect.js";
import { showDocument, wantedHeading } from "./document.js";
import { all, button, byId, element, externalLink } from "./dom.js";
import { offerChoices, showView, valuesOf } from "./forms.js";
import { showResults } from "./results.js";
import { callTool, describeServer, Problem, setToken } from "./server.js";
import { showTools } from "./tools.js";
import { nextCount, viewNamed } from "./views.js";
import { forPeople } from "./wording.js";

/**
 * @typedef {import("./address.js").Address} Address
 * @typedef {import("./server.js").Reply} Reply
 * @typedef {"visit" | "ask" | "more"} Cause A visit may show a kept reply. More results leave the screen as it is until they come.
 */

const NAME = "dotnet-docs";
/** After this long, a person is told that the page is still waiting, and may start again. */
const PATIENCE_MS = 8000;

const output = byId("output");
/** @type {string[] | undefined} The tools that the caller may use, once the server has said. */
let toolNames;
let running = new AbortController();
/** @type {Reply | undefined} */
let shownReply;

/** @param {string} name */
function isOffered(name) {
  const tool = viewNamed(name)?.tool;
  return tool ? Boolean(toolNames?.includes(tool)) : name === "tools" || name === "connect";
}

/** @returns {Address} */
function currentAddress() {
  const { view, values } = parse(location.hash);
  const home = isOffered("search") ? "search" : "tools";
  return { view: isOffered(view) ? view : home, values };
}

const retryButton = () => button("Try again", () => void show("ask"));

/** @type {(text: string, ...controls: HTMLElement[]) => void} */
function setStatus(text, ...controls) {
  byId("status").textContent = text;
  for (const old of all(byId("progress"), "button")) old.remove();
  byId("progress").append(...controls);
}

/** @param {unknown} error */
function showProblem(error) {
  if (!(error instanceof Problem)) throw error;
  if (error.remedy === "locked") {
    addTokenToConfigs();
    byId("unlock").hidden = false;
    byId("token").focus();
  }
  const lines = error.message.split("\n").filter(Boolean);
  byId("error").replaceChildren(...lines.map((line) => element("p", forPeople(line))));
  if (error.remedy !== "passing") return;
  const { url = "" } = currentAddress().values;
  const original = /^https?:\/\//.test(url) ? [externalLink(url, "Open the original")] : [];
  byId("error").append(element("p", [retryButton(), ...original], "row"));
}

/** @param {AbortSignal} signal */
async function meetServer(signal) {
  const { catalog, choices } = await describeServer(signal);
  toolNames = catalog.tools.map((tool) => tool.name);
  byId("unlock").hidden = true;
  showTools(catalog);
  offerChoices(choices);
}

/** @type {(reply: Reply, address: Address) => void} */
function showList(reply, address) {
  const count = reply.results?.length ?? 0;
  setStatus(`${count || "No"} result${count === 1 ? "" : "s"}`);
  output.replaceChildren(showResults(reply, address));
  const top = nextCount(address.values, count);
  if (!top) return;
  const more = button("Show more results", async () => {
    history.replaceState(history.state, "", hashOf(address.view, { ...address.values, top: String(top) }));
    await show("more");
    all(output, ".item > h2 > a")[count]?.focus({ preventScroll: true });
  });
  output.append(more);
}

/** @type {(signal: AbortSignal, cause: Cause) => Promise<void>} */
async function load(signal, cause) {
  if (!toolNames) {
    showView(parse(location.hash).view === "connect" ? "connect" : undefined, {}, isOffered);
    await meetServer(signal);
  }
  const address = currentAddress();
  showView(address.view, address.values, isOffered);
  const view = viewNamed(address.view);
  const subject = view && address.values[view.subject];
  document.title = subject ? `${subject} · ${NAME}` : NAME;
  document.body.classList.toggle("asked", Boolean(subject));
  if (!view || !subject) {
    clearOutput();
    setStatus("");
    takePlace(null);
    return;
  }

  setStatus(view.waiting);
  const reply = await callTool(view.tool, view.toArguments(address.values), signal, cause === "ask");
  signal.throwIfAborted();
  if (reply.results) {
    showList(reply, address);
  } else {
    setStatus("");
    // A link within a document needs only a scroll.
    if (reply !== shownReply) output.replaceChildren(showDocument(reply, address));
    document.title = `${output.querySelector("h2")?.textContent ?? subject} · ${NAME}`;
  }
  shownReply = reply;
  const heading = wantedHeading(reply, address);
  takePlace(heading);
  // The link that was followed is gone, so the keyboard goes on from the new content.
  if (cause === "visit") Object.assign(heading ?? output, { tabIndex: -1 }).focus({ preventScroll: true });
}

function clearOutput() {
  shownReply = undefined;
  output.replaceChildren();
}

/**
 * Takes the place of any earlier run, so that a slow reply never replaces a newer one.
 * @param {Cause} cause
 */
async function show(cause) {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  leavePlace();
  byId("error").replaceChildren();
  // A kept reply arrives before this runs, and so is shown with no flicker.
  const clearing = cause === "more" ? undefined : setTimeout(clearOutput);
  const impatience = setTimeout(() => setStatus("The server has not answered yet.", retryButton()), PATIENCE_MS);
  try {
    await load(signal, cause);
  } catch (error) {
    if (signal.aborted) return;
    if (cause !== "more") clearOutput();
    setStatus("");
    showProblem(error);
    byId("error").scrollIntoView({ block: "nearest" });
  } finally {
    clearTimeout(clearing);
    clearTimeout(impatience);
  }
}

/** @param {SubmitEvent} event */
function submit(event) {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.id === "unlock") {
    unlock(/** @type {HTMLInputElement} */ (byId("token")));
    return;
  }
  const hash = hashOf(form.dataset.view ?? "", valuesOf(form));
  if (hash !== location.hash) history.pushState(null, "", hash);
  void show("ask");
}

/** @param {HTMLInputElement} field */
function unlock(field) {
  try {
    setToken(field.value);
    // Another key may have other roles.
    toolNames = undefined;
    void show("ask");
  } catch (error) {
    showProblem(error);
  }
  field.value = "";
}

/**
 * A link to the present address changes nothing in the browser, but should still lead to its heading.
 * @param {MouseEvent} event
 */
function followSameLink({ target }) {
  if (!(target instanceof Element) || target.closest("a")?.getAttribute("href") !== location.hash) return;
  history.replaceState(null, "");
  void show("visit");
}

setUpConnect();
trackPlace();
addEventListener("submit", submit);
addEventListener("click", followSameLink);
addEventListener("hashchange", () => void show("visit"));
void show("visit");
