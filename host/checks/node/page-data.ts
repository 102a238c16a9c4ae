// The library and the NuGet feed that page.ts browses.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { command, temp } from "./harness.ts";

export const LEARN = "https://learn.microsoft.com/en-us/dotnet/";
export const PACKAGE = "Serilog.Widgets";
export const CHAPTERS = 60;
export const LONG_CODE = Array.from({ length: 900 }, (_, n) => `wombat.Dig("burrow ${n}"); // night ${n}`).join("\n");

const FIXTURES = join(import.meta.dirname, "../../tests/fixtures/api");

const HOSTILE = `# Quokka deployment <img src=x onerror="window.ran=1">

Deploy the quokka service with **care** and \`<script>window.ran=1</script>\`.

<script>window.ran=1</script>

<img src="http://127.0.0.1:1/tag.png" onerror="window.ran=1">

[Run this](javascript:window.ran=1), [or this](JaVaScRiPt:window.ran=1), [or data](data:text/html,hello),
![A tracking pixel](http://127.0.0.1:1/pixel.png), [the wiki](https://example.com/wiki),
[an absent page](${LEARN}absent), [a rule](${LEARN}rules/ca1822) and [the handbook](long.md#chapter-30).

## Steps {#" onclick="window.ran=1}

1. Build it.
   - In release mode
2. Publish it:

   \`\`\`html
   </pre><script>window.ran=1</script> <!-- ${"a wide line ".repeat(20)}-->
   \`\`\`

> Never deploy on a Friday.

| Setting | Meaning |
| --- | ---: |
| \`${"Quokka".repeat(15)}\` | Either \`a | b\` |

${"Unbroken".repeat(30)}
`;

const RULE = `# CA1822: Mark members as static

| | Value |
|-|-|
| **Fix** | Harmless inside the assembly.<br /><br />Breaking outside it. |

## <a name="own-anchor"></a>Cause

A member uses no instance data&mdash;none at all. It may return a List<T>. Press <kbd>F5</kbd>.
`;

const VERSIONED = `# Numbat routing

::: moniker range="<= net-8.0"
Numbat routing uses the old table.
::: moniker-end

::: moniker range=">= net-9.0"
Numbat routing uses the new tree.
::: moniker-end
`;

const chapter = (n: number) => `## Chapter ${n}\n\n${`Wombats dig burrow number ${n} at night. `.repeat(40)}\n\n`;
const chapters = Array.from({ length: CHAPTERS }, (_, n) => chapter(n + 1)).join("");

function write(path: string, text: string) {
  const file = join(temp, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

/** Indexes the team's pages, some that stand for Learn's, and an assembly. */
export function makeLibrary(host: string) {
  write("team/hostile.md", HOSTILE);
  write("team/long.md", `# Wombat handbook\n\n${chapters}## Listing\n\n\`\`\`csharp\n${LONG_CODE}\n\`\`\`\n`);
  for (const food of "ants beetles bulbs crickets figs fungi grubs larvae moths seeds spiders termites".split(" ")) {
    const code = `\`\`\`csharp\nvar meal = new Meal("${food}");\nawait bilby.FeedAsync(meal);\n\`\`\``;
    write(`team/${food}.md`, `# Feed a bilby ${food}\n\nTo feed a bilby ${food}, serve them at dusk:\n\n${code}\n`);
  }
  command(host, "index", "add", "team", "--name", "team");
  write("learn/rules/ca1822.md", RULE);
  write("learn/numbat.md", VERSIONED);
  command(host, "index", "add", "learn", "--name", "dotnet", "--base-url", LEARN);
  command(host, "index", "add", join(FIXTURES, "v2"), "--name", "widgets");
}

function pack(version: string, fixture: string) {
  const folder = join(temp, `package-${version}`);
  const metadata = `<id>${PACKAGE}</id><version>${version}</version><description>Folds widgets.</description>`;
  write(`package-${version}/${PACKAGE}.nuspec`, `<package><metadata>${metadata}</metadata></package>`);
  cpSync(join(FIXTURES, fixture), join(folder, "lib/net8.0"), { recursive: true });
  execFileSync("python", ["-m", "zipfile", "-c", "package.zip", `${PACKAGE}.nuspec`, "lib"], { cwd: folder });
  return readFileSync(join(folder, "package.zip"));
}

/** Serves two versions of the package, and gives the feed's origin. */
export async function serveFeed() {
  const files = new Map<string, string | Buffer>();
  const server = createServer(({ url = "" }, response) => response.writeHead(files.has(url) ? 200 : 404).end(files.get(url)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const id = PACKAGE.toLowerCase();
  const resources = [{ "@id": `${origin}/flat/`, "@type": "PackageBaseAddress/3.0.0" }];
  files.set("/index.json", JSON.stringify({ version: "3.0.0", resources }));
  files.set(`/flat/${id}/index.json`, JSON.stringify({ versions: ["1.0.0", "2.0.0"] }));
  files.set(`/flat/${id}/1.0.0/${id}.1.0.0.nupkg`, pack("1.0.0", "v1"));
  files.set(`/flat/${id}/2.0.0/${id}.2.0.0.nupkg`, pack("2.0.0", "v2"));
  return origin;
}
