// What the checks in Chromium share.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium, type Page } from "playwright-core";

export const PHONE = 375;
export const DESKTOP = 1100;
/** Each colour scheme and width in which a page is looked at. The last is left in force. */
export const SCREENS = [["light", PHONE], ["dark", DESKTOP], ["light", DESKTOP]] as const;

export function launch(...args: string[]) {
  const executablePath = (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, "chromium")).find(existsSync);
  assert(executablePath, "chromium is not on PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--no-proxy-server", ...args] });
}

/** Requires that the page neither scrolls sideways nor breaks a rule of axe, the accessibility checker. */
export async function assertUsable(page: Page) {
  const overflow = await page.locator("html").evaluate((html) => html.scrollWidth - html.clientWidth);
  assert(overflow <= 0, `it overflows ${page.viewportSize()?.width}px by ${overflow}px`);
  await page.evaluate(axe.source);
  // Without `preload`, the checker itself asks for nothing.
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
  assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`), []);
}
