#!/usr/bin/env python3
"""Index real documentation sites, and measure how much of each can be read and found.

--sites has `sites.json` and an archive for each site. Each is indexed into a library of its own,
and then read through the tools. The questions in fixtures/site-questions.jsonl are model-written
and model-labelled, from the sites' files. Two have a further page, which a search returned and which
was then read and found to answer.

A question does not name its library, so the target is for a search in the site's scope. The
last column, which has no target, is for the default scope, where the built-in guide competes.
"""

import argparse
import json
import math
import re
import shutil
import sys
import tarfile
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from check_api import Server
from site_sources import Page, pages_in, split_markdown, words_of

sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))

from processes import BenchError, run, running

QUESTIONS = Path(__file__).resolve().parent / "fixtures" / "site-questions.jsonl"
MIN_PRESENT = 0.98
MAX_WITH_MARKUP = 0.01
MIN_ANSWERED = 0.9
# These miss their target today. They are still marked, and fail the check if they get worse.
KNOWN_SHORTFALLS = {("fsharp-formatting-llms", "top five"): 12 / 15}
MIN_ALIKE = 0.9
COPIES = 10
# Linear indexing takes COPIES times as long. The rest is room for a noisy machine.
MAX_SLOWDOWN = 15
# A page is present with this share of its words, and a code block with this share of its
# lines. The rest may be a generator's own, such as a component's properties.
MIN_WORDS = 0.5
MIN_LINES = 0.9
MISSES_SHOWN = 8
# The same pages, as source and as built HTML.
TWINS = ("polly", "polly-html")
# Dapper's manual is the README beside its `docs` folder.
CONTENT_ROOTS = {"dapper": "."}
# Microsoft's pages take their scope from their URLs, and not from the set's name.
SCOPES = {"aspire.dev": "Aspire"}

# A comment that tells the generator how to show a line, and that no reader sees.
HIGHLIGHT = re.compile(r"highlight-(start|end|next-line)|\[!code |// ---cut")
# A site's build may put a value, such as its version, in place of this.
PLACEHOLDER = re.compile(r"%[A-Z][A-Z_]+%")
INLINE_CODE = re.compile(r"(`+)[^`\n].*?\1")
MARKUP = re.compile(
    r"""
    ^import\ .*["'];?$ | ^export\ (const|default)\b | \{/\*    # MDX
    | </[A-Z]\w+> | <[A-Z]\w+(\s+[\w:]+=|\s*/>)                # components
    | ^[\ >]*(:::|!!!\ |\?\?\?\+?\ |===\ ")                    # admonitions and tabs
    | ^<<<\  | --8<-- | \[!(INCLUDE|code-) | <!--\ (snippet|endSnippet)
    | \{\{[<%] | \{%                                           # Hugo and Jekyll
    | ^```(\{|eval_rst) | ^\s*\.\.\ [\w-]+::                   # Sphinx
    | ^(title|sidebar_position|layout|weight):\                # front matter
    | <(nav|script|style|footer)\b
    """,
    re.MULTILINE | re.VERBOSE,
)
RESULT_URL = re.compile(r"^## \d+\. .*\n([^\n#]+)", re.MULTILINE)
PART_FOOTER = re.compile(r"\n---\nPart \d+ of (\d+)\..*", re.DOTALL)


@dataclass(frozen=True)
class Site:
    name: str
    root: Path
    content: str
    base_url: str
    is_html: bool

    @property
    def scope(self) -> str:
        return SCOPES.get(self.name, self.name)


@dataclass
class Tally:
    """How many things were tried, and what is wrong with those that failed."""

    count: int = 0
    misses: list[str] = field(default_factory=list)

    def add(self, is_met: object, miss: str) -> None:
        self.count += 1
        if not is_met:
            self.misses.append(miss)

    @property
    def share(self) -> float:
        return 1 - len(self.misses) / max(self.count, 1)

    def __str__(self) -> str:
        return f"{self.count - len(self.misses)}/{self.count} {self.share:6.1%}"


@dataclass
class Report:
    pages: Tally = field(default_factory=Tally)
    code: Tally = field(default_factory=Tally)
    clean: Tally = field(default_factory=Tally)
    answered: Tally = field(default_factory=Tally)
    unscoped: Tally = field(default_factory=Tally)
    # For each question, the pages in the top five.
    results: dict[str, list[str]] = field(default_factory=dict)

    def tallies(self) -> list[tuple[str, Tally, bool]]:
        """Each measure's name, its tally, and whether that meets the target."""
        return [
            ("pages", self.pages, self.pages.share >= MIN_PRESENT),
            ("code blocks", self.code, self.code.share >= MIN_PRESENT),
            ("free of markup", self.clean, self.clean.share > 1 - MAX_WITH_MARKUP),
            ("top five", self.answered, self.answered.share >= MIN_ANSWERED),
            ("with no scope", self.unscoped, True),
        ]


def unpack(folder: Path, names: list[str], scratch: Path) -> list[Site]:
    listed = json.loads((folder / "sites.json").read_text("utf-8"))
    if unknown := set(names) - {entry["name"] for entry in listed}:
        sys.exit(f"sites.json has no site named {', '.join(sorted(unknown))}.")
    sites = []
    for entry in listed:
        name = entry["name"]
        if names and name not in names:
            continue
        with tarfile.open(folder / entry["archive"]) as archive:
            archive.extractall(scratch, filter="data")
        content = CONTENT_ROOTS.get(name, entry["content_root"])
        is_html = entry["kind"] == "html"
        sites.append(Site(name, scratch / name, content, entry["base_url"], is_html))
    return sites


def index(host: Path, site: Site, home: Path) -> float:
    """Adds a site to the library in `home`, and returns the seconds that it took."""
    home.mkdir(parents=True)
    options = ["--name", site.name, "--content", site.content]
    options += ["--base-url", site.base_url]
    start = time.perf_counter()
    run([host, "--data-dir", home / "data", "index", "add", site.root, *options], home)
    return time.perf_counter() - start


def fetch(server: Server, site: Site, page: Page) -> tuple[str, str] | None:
    """A page's URL, and the text of all its parts."""
    for url in page.likely_urls(site.base_url):
        reply = server.call("fetch_dotnet_doc", url=url)
        if not reply.startswith("URL: "):
            continue
        footer = PART_FOOTER.search(reply)
        count = int(footer[1]) if footer else 1
        parts = [reply]
        for number in range(2, count + 1):
            parts.append(server.call("fetch_dotnet_doc", url=url, page=number))
        bodies = [PART_FOOTER.sub("", part).partition("\n\n")[2] for part in parts]
        return reply.splitlines()[0].removeprefix("URL: "), "\n".join(bodies)
    return None


def without_spaces(text: str) -> str:
    return "".join(text.split())


def has_line(dense: str, line: str) -> bool:
    """Whether a text has a line of code, as written or with its placeholders filled."""
    if line in dense:
        return True
    parts = PLACEHOLDER.split(line)
    filled = r"[\w.-]+".join(map(re.escape, parts))
    return len(parts) > 1 and any(parts) and re.search(filled, dense) is not None


def judge_page(page: Page, text: str, report: Report) -> None:
    """`text` is what the server has of the page, and is empty if it has nothing."""
    has_words = len(page.words & words_of(text)) >= MIN_WORDS * len(page.words)
    report.pages.add(text and has_words, page.name)
    dense = without_spaces(text)
    for block in page.code_blocks:
        shown = [line for line in block if not HIGHLIGHT.search(line)]
        lines = [without_spaces(line) for line in shown if line.strip()]
        missing = [line for line in lines if not has_line(dense, line)]
        is_present = len(lines) - len(missing) >= MIN_LINES * len(lines)
        report.code.add(is_present, f"{page.name}: {''.join(missing):.60}")
    if text:
        prose, _ = split_markdown(text)
        markup = MARKUP.search(INLINE_CODE.sub("code", prose))
        report.clean.add(not markup, f"{page.name}: {markup[0] if markup else '':.60}")


def top_five(
    server: Server, names_by_url: dict[str, str], **arguments: str
) -> list[str]:
    """A search's results: the site's files by their names, and other pages by URL."""
    urls = RESULT_URL.findall(server.call("search_dotnet_docs", **arguments))
    return [names_by_url.get(url, url) for url in urls]


def measure(host: Path, site: Site, home: Path) -> Report:
    try:
        index(host, site, home)
    except BenchError as error:
        # Every page then counts as missing.
        print(f"{site.name}: {error}")
    report = Report()
    pages = pages_in(site.root / site.content, is_html=site.is_html)
    names_by_url = {}
    command: list[str | Path] = [host, "--stdio", "--data-dir", home / "data"]
    with running(command, home, home.parent / "server.log") as process:
        server = Server(process)
        for page in pages:
            url, text = fetch(server, site, page) or ("", "")
            names_by_url[url] = page.name
            judge_page(page, text, report)
        for query, right in questions(site, pages).items():
            found = top_five(server, names_by_url, query=query, scope=site.scope)
            report.results[query] = found
            miss = f"{query} -> {', '.join(found)}"
            report.answered.add(right.intersection(found), miss)
            unscoped = top_five(server, names_by_url, query=query)
            report.unscoped.add(right.intersection(unscoped), query)
    return report


def questions(site: Site, pages: list[Page]) -> dict[str, set[str]]:
    """Each question, with the names of the pages that answer it."""
    lines = map(json.loads, QUESTIONS.read_text("utf-8").splitlines())
    own = {
        line["query"]: set(line["pages"])
        for line in lines
        if site.name in line["sites"]
    }
    if not own:
        sys.exit(f"{QUESTIONS.name} has no questions for {site.name}.")
    if unknown := set().union(*own.values()) - {page.name for page in pages}:
        sys.exit(
            f"{QUESTIONS.name} names pages that {site.name} lacks: {sorted(unknown)}"
        )
    return own


def print_table(reports: dict[str, Report]) -> bool:
    """Prints the misses and then the table, and returns whether each measure is good enough."""
    for name, report in reports.items():
        for title, tally, _ in report.tallies():
            for miss in tally.misses[:MISSES_SHOWN]:
                print(f"{name}, {title}: {miss}")
            if len(tally.misses) > MISSES_SHOWN:
                print(f"{name}, {title}: {len(tally.misses) - MISSES_SHOWN} more")
    print(
        f"\n{'':24}" + "".join(f"{title:>18}  " for title, _, _ in Report().tallies())
    )
    for name, report in reports.items():
        cells = [
            f"{tally!s:>18} {' ' if is_met else '!'}"
            for _, tally, is_met in report.tallies()
        ]
        print(f"{name:24}{''.join(cells)}")
    return all(
        is_met or tally.share >= KNOWN_SHORTFALLS.get((name, title), math.inf)
        for name, report in reports.items()
        for title, tally, is_met in report.tallies()
    )


def answer_alike(source: Report, built: Report) -> bool:
    """Whether the first page from the source is nearly always in the built site's top five."""
    alike = Tally()
    same_first = Tally()
    for query, found in source.results.items():
        other = built.results[query]
        alike.add(found and found[0] in other, query)
        same_first.add(found and found[:1] == other[:1], query)
    print(
        f"\n{' and '.join(TWINS)}: the same first page {same_first}; in the top five {alike}"
    )
    for query in alike.misses:
        print(f"  unlike: {query}")
    return alike.share >= MIN_ALIKE


def scales(host: Path, site: Site, scratch: Path) -> bool:
    """Copies lie beside their originals, so that relative includes still resolve."""
    once = index(host, site, scratch / "once")
    for entry in list((site.root / site.content).iterdir()):
        for number in range(1, COPIES):
            copy = shutil.copytree if entry.is_dir() else shutil.copy
            copy(entry, entry.with_name(f"copy{number}-{entry.name}"))
    many = index(host, site, scratch / "many")
    print(f"{site.name:24}{once:6.2f} s, and {many:6.2f} s at {COPIES} times the size")
    return many <= MAX_SLOWDOWN * once


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", type=Path, required=True)
    parser.add_argument("--sites", type=Path, required=True)
    parser.add_argument(
        "--scale", action="store_true", help="also time ten times each site"
    )
    parser.add_argument("names", nargs="*", help="the sites to measure (default: all)")
    arguments = parser.parse_args()
    host = arguments.host.resolve()

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        sites = unpack(arguments.sites, arguments.names, scratch / "sites")
        reports = {
            site.name: measure(host, site, scratch / site.name / "home")
            for site in sites
        }
        verdicts = [print_table(reports)]
        if all(name in reports for name in TWINS):
            verdicts.append(answer_alike(*(reports[name] for name in TWINS)))
        if arguments.scale:
            verdicts += [scales(host, site, scratch / site.name) for site in sites]
    print(
        "A `!` marks a missed target.",
        "There is no new one." if all(verdicts) else "There is a new one.",
    )
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as failure:
        sys.exit(str(failure))
