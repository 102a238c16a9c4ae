"""Reads the library's pages through the server, and cuts them into runs of paragraphs."""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

RUN_BYTES = 700
FOOTER = re.compile(r"\n---\nPart \d+ of \d+\.(.*)", re.DOTALL)
OUTLINE = re.compile(r"\AOutline.*?\n\n", re.DOTALL)
BLOCK = re.compile(
    r"^[ >]*(```+)[^\n]*\n.*?^[ >]*\1$|^#+ [^\n]*|[^\n]+(?:\n(?![ >]*```|#)[^\n]+)*",
    re.MULTILINE | re.DOTALL,
)
LINK = re.compile(r"!?\[((?:[^\[\]\n]|\[[^\]\n]*\])*)\]\([^)\n]*\)")
NOISE = re.compile(r" \{#.*\}$|^\(Code sample not available.*|^[ >]*```.*|-{4,}", re.MULTILINE)
OTHER_LANGUAGE = re.compile(r"[ >]*```+ *(vb|cpp|java\b|python)")
LINK_LIST = re.compile(r"(?i)see also|next step|additional resources|related")


@dataclass
class Run:
    url: str
    title: str
    headings: str
    text: str


def page_urls(corpus: Path, docsets: Path) -> Iterator[str]:
    for entry in json.loads(docsets.read_text(encoding="utf-8")):
        root = corpus / entry["name"] / entry["content_root"]
        for path in sorted(root.rglob("*.md")) if entry["dotnet"] else []:
            name = path.relative_to(root).with_suffix("").as_posix().lower()
            yield entry["base_url"] + re.sub(r"(?<![^/])index$", "", name)


def read_pages(host: Path, library: Path, urls: list[str]) -> Iterator[tuple[str, str]]:
    """Each page that the library has, as Markdown."""
    command = [str(host), "--stdio", "--offline", "--data-dir", str(library)]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, encoding="utf-8", cwd=library
    ) as server:
        assert server.stdin and server.stdout
        for url in urls:
            parts: list[str] = []
            while True:
                arguments = {"url": url, "page": len(parts) + 1}
                call = {"name": "fetch_dotnet_doc", "arguments": arguments}
                request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
                print(json.dumps(request), file=server.stdin, flush=True)
                result = json.loads(server.stdout.readline())["result"]
                if result["isError"]:
                    break
                reply = result["content"][0]["text"]
                parts.append(OUTLINE.sub("", FOOTER.sub("", reply).partition("\n\n")[2]))
                footer = FOOTER.search(reply)
                if not footer or "To continue" not in footer[1]:
                    yield url, "\n".join(parts)
                    break


def runs(url: str, markdown: str) -> Iterator[Run]:
    headings: dict[int, str] = {}
    text = ""
    for found in BLOCK.finditer(markdown + "\n\n# End"):
        block = re.sub(r"[ \t]+", " ", NOISE.sub("", LINK.sub(r"\1", found[0]))).strip()
        is_heading = bool(re.match("#+ ", found[0]))
        is_full = len(text) + len(block) > RUN_BYTES and not found[1]
        if is_heading or is_full:
            path = " - ".join(heading for level, heading in headings.items() if level > 1)
            if len(text) > 60 and not LINK_LIST.match(path):
                yield Run(url, headings.get(1, ""), path, text.strip())
            text = ""
        if is_heading:
            marks, _, heading = block.partition(" ")
            headings = {level: old for level, old in headings.items() if level < len(marks)}
            headings[len(marks)] = heading
        elif not OTHER_LANGUAGE.match(found[0]):
            text += "\n" + block
