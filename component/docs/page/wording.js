// The tools' notes tell a model which tool to call or which argument to pass. Here they name the page's own controls.

import { withCode } from "./dom.js";

/** @type {[RegExp, string][]} */
const REWORDINGS = [
  [/ \(the `version` argument\)/g, ""],
  [/ \(the URL's `view`\)/g, " (named in the page's address)"],
  [/ \(the newest stable one known[^)]*\)/g, " (the newest stable one)"],
  [/, or pass `locale` for another language/g, ""],
  [/\b[Tt]he user can\b/g, "whoever runs this server can"],
  [/(^|\. )whoever\b/g, "$1Whoever"],
  [/Pass `package` (\S+) to/g, "Enter $1 as the package to"],
  [/ ?Pass `project` for [^.]*\./g, ""],
  [/could not be checked: this server knows no project\. It is not in what was read/g, "is not among the APIs that this server has"],
  [/could not be checked: this server knows no project/g, "was not found"],
  [/it is not on this machine, and this server contacts no feed/g, "this server downloads no packages. It must be online and started with `--nuget-url` to do so"],
  [/Look up the one that you mean by its full name/g, "Choose one"],
  [/No project is known to use .*, so give the older version as `from`/g, "Enter the older version under From"],
  [/as `from` or `to`/g, "under From or To"],
  [/`from` and `to`/g, "From and To"],
  [/The argument `(\w+)`/g, "The $1"],
  [/\bsearch_dotnet_docs\b/g, "Search"],
  [/\bsearch_dotnet_samples\b/g, "Samples"],
  [/\blookup_dotnet_api\b/g, "the API tab"],
  [/\bcompare_dotnet_versions\b/g, "Compare"],
  [/\bfetch_dotnet_doc\b/g, "the reader"],
];

/** @param {string} note */
export const reworded = (note) => REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), note);

/** @param {string} note */
export const forPeople = (note) => withCode(reworded(note));
