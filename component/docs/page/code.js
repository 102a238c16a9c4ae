// A block of code: highlighted, reachable by keyboard, and with a Copy button.

import { button, element } from "./dom.js";
import { highlight } from "./highlight.js";

const NOTICE_MS = 4000;
const LANGUAGE_NAMES = new Map([
  ["csharp", "C#"],
  ["fsharp", "F#"],
  ["vb", "Visual Basic"],
  ["cpp", "C++"],
  ["javascript", "JavaScript"],
  ["typescript", "TypeScript"],
  ["powershell", "PowerShell"],
  ...["html", "json", "sql", "toml", "xaml", "xml", "yaml"].map((name) => /** @type {const} */ ([name, name.toUpperCase()])),
]);

/** @param {string} language */
export const languageName = (language) => LANGUAGE_NAMES.get(language) ?? language.replace(/^./, (first) => first.toUpperCase());

/** @type {(code: HTMLElement, notice: HTMLElement) => Promise<void>} */
async function copy(code, notice) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    notice.textContent = "Copied.";
  } catch {
    // Browsers withhold the clipboard from plain HTTP beyond loopback.
    getSelection()?.selectAllChildren(code);
    notice.textContent = "Selected. Press Ctrl+C or ⌘C to copy.";
  }
  setTimeout(() => notice.replaceChildren(), NOTICE_MS);
}

/** @type {(text: string, language: string) => HTMLElement} */
export function codeBlock(text, language) {
  const code = element("pre", highlight(text.trimEnd(), language));
  code.tabIndex = 0;
  const notice = element("span", []);
  notice.ariaLive = "polite";
  const copyButton = button("Copy", () => void copy(code, notice));
  const bar = element("div", [element("span", [languageName(language)]), notice, copyButton], "bar");
  return element("div", [bar, code], "code");
}
