"""Reads the pages of a documentation site by itself, sharing nothing with the indexer."""

import html
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote

FENCE = re.compile(
    r"(?P<quote>[\s>]*)(?:[-*] |\d+\. )?(?P<mark>`{3,}|~{3,})(?P<label>[^`]*)"
)
# Sphinx writes its directives as fences.
DIRECTIVE_LABEL = re.compile(r"\s*(\{[a-z-]+\}|eval_rst)")
FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
NOT_PROSE = re.compile(
    r"<!--.*?-->|^import [^\n]*|<[^>]*>|\]\([^)]*\)", re.DOTALL | re.MULTILINE
)
ARTICLE = re.compile(r"<article\b.*</article>", re.DOTALL)
PREFORMATTED = re.compile(r"<pre\b.*?</pre>", re.DOTALL)
TAG = re.compile(r"<[^>]*>")
FRAGMENT_FOLDERS = {"includes", "_includes"}


@dataclass(frozen=True)
class Page:
    # Its path in the content folder, without the extension.
    name: str
    words: set[str]
    # The lines of each code block.
    code_blocks: list[list[str]]

    def likely_urls(self, base_url: str) -> list[str]:
        """Generators differ in what they make of a file's name."""
        path = PurePosixPath(self.name)
        paths = [self.name, f"{self.name}.html", self.name.replace(" ", "-")]
        if path.name.lower() in ("index", "readme"):
            paths.append(self.name.removesuffix(path.name))
        return [base_url + quote(path) for path in dict.fromkeys(paths)]


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]{3,}", text.lower()))


def split_markdown(markdown: str) -> tuple[str, list[list[str]]]:
    """The text outside fences, and the lines of each fenced block of code."""
    prose: list[str] = []
    blocks: list[list[str]] = []
    opening: re.Match[str] | None = None
    lines: list[str] = []
    for line in markdown.splitlines():
        fence = FENCE.fullmatch(line)
        if opening is None:
            opening = fence
            if fence is None:
                prose.append(line)
        elif (
            fence
            and fence["mark"].startswith(opening["mark"])
            and not fence["label"].strip()
        ):
            if DIRECTIVE_LABEL.match(opening["label"]):
                prose += [opening[0], *lines]
            elif lines:
                blocks.append(lines)
            opening = None
            lines = []
        elif line.strip(" >"):
            lines.append(line.lstrip(" >") if ">" in opening["quote"] else line)
    return "\n".join(prose), blocks


def markdown_page(name: str, text: str) -> Page:
    prose, blocks = split_markdown(FRONT_MATTER.sub("", text))
    return Page(name, words_of(NOT_PROSE.sub(" ", prose)), blocks)


def html_page(name: str, text: str) -> Page:
    article = "".join(ARTICLE.findall(text))
    blocks = [
        html.unescape(TAG.sub("", block)) for block in PREFORMATTED.findall(article)
    ]
    prose = html.unescape(TAG.sub(" ", PREFORMATTED.sub(" ", article)))
    return Page(
        name, words_of(prose), [block.splitlines() for block in blocks if block.strip()]
    )


def pages_in(content: Path, *, is_html: bool) -> list[Page]:
    """Every page that has any text. Fragments, licences and tables of contents are no pages."""
    extensions = {".html"} if is_html else {".md", ".mdx"}
    read = html_page if is_html else markdown_page
    pages = []
    for file in sorted(content.rglob("*")):
        path = file.relative_to(content)
        is_fragment = not FRAGMENT_FOLDERS.isdisjoint(path.parts)
        if file.suffix in extensions and not is_fragment and file.stem != "LICENSE":
            pages.append(
                read(path.with_suffix("").as_posix(), file.read_text("utf-8-sig"))
            )
    return [page for page in pages if page.words or page.code_blocks]
