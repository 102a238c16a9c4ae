// All that the page shows follows from its address, so that reloading, sharing and Back need nothing else.
//
//   #search?query=span&scope=C%23&version=8
//   #read?url=docs://wiki/deploy&version=8&at=steps

/**
 * @typedef {Record<string, string | undefined>} Values
 * @typedef {{ view: string, values: Values }} Address
 */

/** Browsers limit how often the history may be written. */
const SAVE_DELAY_MS = 100;

/** @type {(hash: string) => Address} */
export function parse(hash) {
  const [view, ...query] = hash.slice(1).split("?");
  return { view, values: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** @type {(view: string, values?: Values) => string} */
export function hashOf(view, values = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    if (value) query.set(name, value);
  }
  return query.size > 0 ? `#${view}?${query}` : `#${view}`;
}

/** @type {string | undefined} The address whose content is on the screen. There is none while it loads. */
let settledHash;
let saveTimer = 0;

function savePlace() {
  if (location.hash === settledHash) history.replaceState({ scrollY }, "");
}

/** Keeps the reader's place with each entry of the history. The browser cannot, since content arrives late. */
export function trackPlace() {
  history.scrollRestoration = "manual";
  addEventListener("click", savePlace, { capture: true });
  addEventListener("scroll", () => {
    clearTimeout(saveTimer);
    saveTimer = window.setTimeout(savePlace, SAVE_DELAY_MS);
  });
}

/** Call it before the content is replaced, which makes the window scroll. */
export function leavePlace() {
  settledHash = undefined;
}

/**
 * Scrolls to where the reader last was at this address, or else to a heading, or else to the top.
 * @param {HTMLElement | null} heading
 */
export function takePlace(heading) {
  const saved = history.state?.scrollY;
  if (saved !== undefined) scrollTo(0, saved);
  else if (heading) heading.scrollIntoView();
  else scrollTo(0, 0);
  settledHash = location.hash;
}
