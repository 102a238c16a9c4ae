#!/usr/bin/env python3
"""Check the built-in guide: its format, its Learn URLs and its examples.

A URL is confirmed when it is a page of the documentation corpus, the target of
a link in a corpus page, or the API page of a type or member that the SDK's XML
documentation lists. Examples are compiled by the SDK's own compilers, with
warnings as errors. Nothing is restored and the network is not used.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

GUIDE = Path(__file__).resolve().parent.parent / "guide"
LEARN = "https://learn.microsoft.com/en-us/"
MIN_WORDS, MAX_WORDS = 70, 160
EXTENSIONS = {"csharp": "cs", "fsharp": "fs", "vb": "vb"}
# An example under one of these labels would escape compilation.
ALIASES = {"", "cs", "c#", "fs", "f#", "vbnet", "visualbasic"}
# What Microsoft.NET.Sdk.Web imports when ImplicitUsings is enabled.
IMPLICIT_USINGS = [
    "System",
    "System.Collections.Generic",
    "System.IO",
    "System.Linq",
    "System.Net.Http",
    "System.Net.Http.Json",
    "System.Threading",
    "System.Threading.Tasks",
    "Microsoft.AspNetCore.Builder",
    "Microsoft.AspNetCore.Hosting",
    "Microsoft.AspNetCore.Http",
    "Microsoft.AspNetCore.Routing",
    "Microsoft.Extensions.Configuration",
    "Microsoft.Extensions.DependencyInjection",
    "Microsoft.Extensions.Hosting",
    "Microsoft.Extensions.Logging",
]
VB_IMPORTS = (
    "Microsoft.VisualBasic,System,System.Collections.Generic,"
    "System.Linq,System.Threading.Tasks"
)
# Unused declarations are normal in an excerpt. 7022 is the fallback Main being
# ignored in favour of top-level statements.
CSHARP_NOWARN = "67,168,169,219,414,649,1701,1702,7022,8321,9113"
GENERATORS = [
    "System.Text.*.dll",
    "Microsoft.Interop.LibraryImportGenerator.dll",
    "Microsoft.Interop.SourceGeneration.dll",
    "Microsoft.Extensions.Logging.Generators.dll",
    "Microsoft.Extensions.Options.SourceGeneration.dll",
]
LINK = re.compile(
    r"(?:https?://(?:learn|docs)\.microsoft\.com|\]\(<?|\]: *|href=[\"'])"
    r"/(?:[a-z]{2}-[a-z]{2}/)?([^\s)\"'<>#?\]]+)"
)
PAGE_START = re.compile(r"^(?:title:|# )", re.MULTILINE)
DOC_ID = re.compile(r'<member name="([TMPFE]):([^"(]+)')


@dataclass
class Example:
    language: str
    code: str = ""


@dataclass
class Topic:
    file: str
    line: int
    title: str
    url: str = ""
    body: list[str] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def parse(path: Path) -> list[Topic]:
    """Return the file's header, as an untitled entry, and then its topics."""
    lines = path.read_text(encoding="utf-8").splitlines()
    topic = Topic(path.name, 1, "")
    topics = [topic]
    if not lines or not re.fullmatch(r"# \S.*", lines[0]):
        topic.problems.append("the first line must be '# Area name'")
    example: Example | None = None
    for number, line in enumerate(lines[1:], start=2):
        if example is not None:
            if line == "```":
                example = None
            else:
                example.code += line + "\n"
        elif line.startswith("```"):
            example = Example(line[3:].strip())
            topic.examples.append(example)
        elif line.startswith("## "):
            topic = Topic(path.name, number, line[3:].strip())
            topics.append(topic)
        else:
            topic.body.append(line)
    if example is not None:
        topic.problems.append("a code block is not closed")
    if "".join(topics[0].body).strip() or topics[0].examples:
        topics[0].problems.append("text before the first topic")
    if len(topics) == 1:
        topics[0].problems.append("no topics")
    for topic in topics[1:]:
        check_format(topic)
    return topics


def check_format(topic: Topic) -> None:
    """Read the topic's URL and record what is wrong with its layout."""
    learn, keywords, blank, *prose = [*topic.body, "", "", ""]
    if not topic.title:
        topic.problems.append("the title is empty")
    if re.fullmatch(rf"Learn: {re.escape(LEARN)}[a-z0-9._/-]+", learn):
        topic.url = learn.removeprefix("Learn: ")
    else:
        topic.problems.append(
            f"expected 'Learn: {LEARN}...', lower-case, without query or fragment"
        )
    if not re.fullmatch(r"Keywords: \S.*", keywords) or blank:
        topic.problems.append("expected 'Keywords: ...' and then a blank line")
    words = sum(len(line.removeprefix("- ").split()) for line in prose)
    if not MIN_WORDS <= words <= MAX_WORDS:
        topic.problems.append(f"{words} words; expected {MIN_WORDS} to {MAX_WORDS}")
    if any(re.match(r"#+ |\s+```", line) for line in prose):
        topic.problems.append("sub-headings and indented code blocks are not allowed")
    for example in topic.examples:
        if example.language.lower() in ALIASES or not example.language.islower():
            topic.problems.append(f"unsupported code block label '{example.language}'")


def read_corpus(corpus: Path, docsets: Path) -> tuple[set[str], set[str]]:
    """Return the URLs of the pages, and of their links without a final slash."""
    pages: set[str] = set()
    links: set[str] = set()
    for docset in json.loads(docsets.read_text(encoding="utf-8")):
        root = corpus / docset["name"] / docset["content_root"]
        for path in root.rglob("*.md"):
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            for target in LINK.findall(text):
                target = target.lower().rstrip(".,/").removesuffix(".md")
                links.add(LEARN + target.removesuffix("/index"))
            *folders, name = path.relative_to(root).as_posix().lower().split("/")
            if "includes" in folders or name in ("toc.md", "readme.md"):
                continue
            if PAGE_START.search(text):
                leaf = "" if name == "index.md" else name.removesuffix(".md")
                pages.add(docset["base_url"] + "/".join([*folders, leaf]))
    if not pages:
        sys.exit(f"no documentation pages under {corpus}")
    return pages, links


def api_urls(packs: list[Path]) -> Iterator[str]:
    """Yield the API page of each documented type and member.

    Fields are left out: an enum member has no page, and its doc ID does not
    tell it apart from a field that has one.
    """
    for pack in packs:
        for path in pack.glob("ref/*/*.xml"):
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            for kind, name in DOC_ID.findall(text):
                if kind != "F":
                    slug = re.sub(r"[`#{}@,]", "-", re.sub(r"``\d+$", "", name))
                    yield f"{LEARN}dotnet/api/{slug.lower()}"


def newest(folder: Path) -> Path:
    """Return the subfolder with the highest version number."""
    versions = list(folder.glob("[0-9]*"))
    if not versions:
        sys.exit(f"no installed version under {folder}")
    return max(versions, key=lambda p: [int(n) for n in re.findall(r"\d+", p.name)])


class Compilers:
    """The SDK's compilers; C# and Visual Basic share one private server."""

    def __init__(self, root: Path, packs: list[Path], work: Path) -> None:
        self.dotnet = root / "dotnet"
        self.sdk = newest(root / "sdk")
        self.roslyn = self.sdk / "Roslyn" / "bincore"
        self.work = work
        self.pipe = f"guide-{uuid.uuid4().hex}"
        self.env = os.environ | {
            "DOTNET_ROOT": str(root),
            "DOTNET_HOST_PATH": str(self.dotnet),
        }
        # Later packs win where two ship an assembly of the same name.
        assemblies = {p.name: p for pack in packs for p in pack.glob("ref/*/*.dll")}
        self.references = [f"-r:{path}" for path in assemblies.values()]
        self.generators = [
            f"-analyzer:{path}"
            for pack in packs
            for pattern in GENERATORS
            for path in pack.glob(f"analyzers/dotnet/cs/{pattern}")
        ]
        (work / "Usings.cs").write_text(
            "".join(f"global using {name};\n" for name in IMPLICIT_USINGS)
        )
        (work / "Main.cs").write_text("class Fallback { static void Main() { } }\n")

    def run(self, tool: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [str(self.dotnet), str(tool), *arguments],
            cwd=self.work,
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
        )

    def compile(self, number: int, example: Example) -> str | None:
        """Return the compiler's complaints, or None if the example compiles."""
        source = f"example{number}.{EXTENSIONS[example.language]}"
        (self.work / source).write_text(example.code, encoding="utf-8")
        output = f"example{number}.dll"
        if example.language == "fsharp":
            tool = self.sdk / "FSharp" / "fsc.dll"
            options = ["--nologo", "--noframework", "--targetprofile:netcore"]
            options += ["--warnaserror+", "--nowarn:988", "--nocopyfsharpcore"]
            options += [f"-r:{tool.with_name('FSharp.Core.dll')}", f"-o:{output}"]
        else:
            options = [f"-shared:{self.pipe}", "-keepalive:60", "-noconfig"]
            options += ["-nologo", "-nostdlib", "-warnaserror+", f"-out:{output}"]
            if example.language == "vb":
                tool = self.roslyn / "vbc.dll"
                options += ["-target:library", "-optionstrict+", "-optioninfer+"]
                options += ["-nosdkpath", "-vbruntime*", '-define:_MYTYPE="Empty"']
                options += [f"-imports:{VB_IMPORTS}"]
            else:
                tool = self.roslyn / "csc.dll"
                options += ["-nullable:enable", "-unsafe", f"-nowarn:{CSHARP_NOWARN}"]
                options += [*self.generators, "Usings.cs"]
                if not re.search(r"\bstatic\b.*\bMain\(", example.code):
                    options.append("Main.cs")
        result = self.run(tool, *options, *self.references, source)
        if result.returncode == 0:
            return None
        lines = (result.stdout + result.stderr).strip().splitlines()
        return "\n    ".join([f"the {example.language} example fails:", *lines[:6]])

    def close(self) -> None:
        server = self.roslyn / "VBCSCompiler.dll"
        self.run(server, f"-pipename:{self.pipe}", "-shutdown")


def check_urls(
    topics: list[Topic], corpus: Path, docsets: Path, packs: list[Path]
) -> Counter[str]:
    """Record unconfirmed URLs and count how the others were confirmed."""
    pages, links = read_corpus(corpus, docsets)
    apis = set(api_urls(packs))
    counts: Counter[str] = Counter()
    for topic in topics:
        if not topic.url:
            continue
        bare = topic.url.rstrip("/")
        if topic.url in pages:
            counts["corpus pages"] += 1
        elif topic.url in apis:
            counts["API pages"] += 1
        elif bare in pages or bare + "/" in pages or bare in apis:
            topic.problems.append("only the URL of a folder's index ends in '/'")
        elif bare in links:
            counts["linked from the corpus"] += 1
        else:
            topic.problems.append(f"unconfirmed URL {topic.url}")
    return counts


def check_unique(topics: list[Topic]) -> None:
    """Record, on each topic, the others that have its URL."""
    by_url: dict[str, list[Topic]] = {}
    for topic in topics:
        if topic.url:
            by_url.setdefault(topic.url.rstrip("/"), []).append(topic)
    for group in by_url.values():
        for topic in group:
            topic.problems += [
                f"same URL as {other.file}:{other.line} ({other.title})"
                for other in group
                if other is not topic
            ]


def check_examples(topics: list[Topic], root: Path, packs: list[Path]) -> Counter[str]:
    """Record examples that do not compile and count those that do."""
    jobs = [(t, e) for t in topics for e in t.examples if e.language in EXTENSIONS]
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as work:
        compilers = Compilers(root, packs, Path(work))
        try:
            with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
                results = pool.map(
                    compilers.compile, range(len(jobs)), [e for _, e in jobs]
                )
                for (topic, example), problem in zip(jobs, results, strict=True):
                    if problem is None:
                        counts[example.language] += 1
                    else:
                        topic.problems.append(problem)
        finally:
            compilers.close()
    return counts


def describe(counts: Counter[str]) -> str:
    return ", ".join(f"{n} {name}" for name, n in counts.most_common()) or "none"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--corpus",
        type=Path,
        help="unpacked doc sets; without them no URL is confirmed",
    )
    parser.add_argument("--docsets", type=Path, help="docsets.json, with --corpus")
    parser.add_argument(
        "--dotnet-root",
        type=Path,
        required=True,
        help="folder that holds sdk/ and packs/, directly or under lib/dotnet/",
    )
    parser.add_argument("files", nargs="*", help="guide files to check (default: all)")
    args = parser.parse_args()

    paths = sorted(GUIDE.glob("*.md"))
    names = {path.name for path in paths}
    wanted = {Path(name).name for name in args.files} or names
    if not names:
        parser.error(f"no guide files in {GUIDE}")
    if wanted - names:
        parser.error(f"not in {GUIDE}: {', '.join(sorted(wanted - names))}")
    if bool(args.corpus) != bool(args.docsets):
        parser.error("--corpus and --docsets go together")
    if args.docsets and not args.docsets.is_file():
        parser.error(f"no such file: {args.docsets}")
    root: Path = args.dotnet_root.resolve()
    if not (root / "sdk").is_dir():
        root = root / "lib" / "dotnet"
    packs = [
        newest(root / "packs" / f"Microsoft.{name}.App.Ref")
        for name in ("AspNetCore", "NETCore")
    ]

    everything = [topic for path in paths for topic in parse(path)]
    check_unique(everything)
    topics = [topic for topic in everything if topic.file in wanted]
    confirmed = "none, since there is no --corpus"
    if args.corpus:
        urls = check_urls(topics, args.corpus, args.docsets, packs)
        confirmed = f"{urls.total()} ({describe(urls)})"
    examples = check_examples(topics, root, packs)

    for topic in topics:
        for problem in topic.problems:
            print(f"{topic.file}:{topic.line}: {topic.title or 'header'}: {problem}")
    files = Counter(topic.file for topic in topics if topic.title)
    failing = sum(1 for topic in topics if topic.problems)
    print(f"topics: {files.total()} ({describe(files)})")
    print(f"URLs confirmed: {confirmed}")
    print(f"examples compiled: {examples.total()} ({describe(examples)})")
    print(f"failing: {failing}")
    return 1 if failing else 0


if __name__ == "__main__":
    sys.exit(main())
