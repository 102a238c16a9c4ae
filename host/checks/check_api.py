#!/usr/bin/env python3
"""Check API look-up against what Roslyn reads from the SDK's reference packs.

api/Oracle.cs prints seeded random members. Each is looked up as `Type.Member`,
with `Type.Type` for a constructor and the metadata name for an operator or an
indexer. It is found if the reply is its page, or a list of candidates that has
its full name and that name leads to its page. Its signature agrees if the page
has the same declaration with the same [Obsolete] message, token for token
apart from these differences of spelling:

- white space, and the order of modifiers;
- `public`, which is implied where no access is shown, as in an interface;
- how a constant's value is written: `1`, `1.0` and `1f`; `NaN` and
  `double.NaN`; a character's escape; an enum value as names or as a cast;
- a tuple of eight or more as `(T1, ..., T9)` or `ValueTuple<T1, ..., (T8, T9)>`.

Other attributes are not compared. Nothing is restored and the network is not
used.
"""

import argparse
import ast
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from decimal import Context, Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

ORACLE = Path(__file__).resolve().parent / "api" / "Oracle.cs"
MIN_FOUND = 0.99
MODIFIERS = {"public", "protected", "static", "const", "readonly", "volatile"}
MODIFIERS |= {"required", "abstract", "virtual", "sealed", "override"}
QUOTED = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
TOKEN = re.compile(rf"{QUOTED}|\w+|\S")
CONSTANT = re.compile(
    rf"(?P<type>\w+)\?? @?\w+ = (?P<value>{QUOTED}|(?:\([\w.]+\))?[-+\w.| ]+)"
)
LONG_TUPLE = re.compile(
    r"ValueTuple<((?:\w+, ){7})(?:\(([\w, ]+)\)|ValueTuple<(\w+)>)>"
)
BLOCK = re.compile(
    r"^```csharp\n(.*?)\n```$\n*((?!```|#).*?$)?", re.MULTILINE | re.DOTALL
)
FOOTER = re.compile(r"\n---\nPart \d+ of \d+\.(.*)", re.DOTALL)


@dataclass
class Member:
    """A line of the oracle's output."""

    doc_id: str
    space: str
    name: str
    signature: str
    obsolete: str | None
    enums: dict[str, dict[str, int]]


@dataclass
class Declaration:
    """An overload as a reply shows it."""

    signature: str
    obsolete: str | None
    summary: str


class Server:
    """An MCP client for one server process."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.last_id = 0
        client = {"name": "check_api", "version": "1"}
        self.request(
            "initialize",
            {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client},
        )
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin is not None
        line = json.dumps({"jsonrpc": "2.0", **message})
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def request(self, method: str, params: dict[str, Any]) -> Any:
        assert self.process.stdout is not None
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        for line in self.process.stdout:
            reply = json.loads(line)
            if reply.get("id") == self.last_id:
                if "error" in reply:
                    sys.exit(f"{method} {params} failed: {reply['error']}")
                return reply["result"]
        sys.exit(f"the server stopped during {method} {params}")

    def call(self, tool: str, **arguments: str | int) -> str:
        """Return a tool's text, whether or not it is an error."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        return "".join(item["text"] for item in result["content"])

    def whole(self, reply: str) -> str:
        """Return a reply joined to the later parts that its footer leads to."""
        text, url = FOOTER.sub("", reply), ""
        while (footer := FOOTER.search(reply)) and "To continue" in footer[1]:
            if named := re.search(r"`url` (\S+) and", footer[1]):
                url = named[1]
            page = re.findall(r"`page` (\d+)", footer[1])[0]
            reply = self.call("fetch_dotnet_doc", url=url, page=int(page))
            text += FOOTER.sub("", reply).partition("\n\n")[2]
        # A block that was cut in two is closed and then opened again.
        return text.replace("\n```\n```csharp\n", "\n")


def newest(folder: Path) -> Path:
    """Return the subfolder with the highest version number."""
    versions = list(folder.glob("[0-9]*"))
    if not versions:
        sys.exit(f"no installed version under {folder}")
    return max(versions, key=lambda p: [int(n) for n in re.findall(r"\d+", p.name)])


def run(*command: str | Path) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}{command[0]} {command[1]} failed")
    return result.stdout


def reference_folder(root: Path, framework: str) -> Path:
    return next(newest(root / "packs" / f"Microsoft.{framework}.App.Ref").glob("ref/*"))


def build_oracle(root: Path, source: Path, work: Path) -> Path:
    """Build a program that uses Roslyn, with the SDK's own compiler."""
    roslyn = newest(root / "sdk") / "Roslyn" / "bincore"
    references = list(reference_folder(root, "NETCore").glob("*.dll"))
    for name in ("Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"):
        references.append(Path(shutil.copy(roslyn / name, work)))
    oracle = work / f"{source.stem}.dll"
    settings = oracle.with_suffix(".runtimeconfig.json")
    shutil.copy(roslyn / "csc.runtimeconfig.json", settings)
    # 1701 says that Roslyn was built for an earlier runtime.
    flags = ["-nologo", "-noconfig", "-nostdlib", "-nullable:enable", "-nowarn:1701"]
    flags += ["-warn:9999", "-warnaserror+", f"-out:{oracle}"]
    flags += [f"-r:{path}" for path in references]
    run(root / "dotnet", roslyn / "csc.dll", *flags, source)
    return oracle


def sample(root: Path, work: Path, options: list[str]) -> list[Member]:
    oracle = build_oracle(root, ORACLE, work)
    packs = [reference_folder(root, name) for name in ("NETCore", "AspNetCore")]
    lines = run(root / "dotnet", oracle, *options, *packs).splitlines()
    return [Member(**json.loads(line)) for line in lines]


def constant(kind: str, text: str, enums: dict[str, dict[str, int]]) -> str:
    """Return one spelling for each value, and text that is not understood as it is."""
    with suppress(ArithmeticError, KeyError, SyntaxError, ValueError):
        if kind in enums:
            value = 0
            for flag in text.split(" | "):
                if cast := re.fullmatch(rf"\((?:\w+\.)*{kind}\)(-?\d+)", flag):
                    value |= int(cast[1])
                elif flag != "default":
                    value |= enums[kind][re.sub(rf"^(\w+\.)*{kind}\.", "", flag)]
            return f"({kind}){value}"
        if kind in ("float", "double", "decimal"):
            name = text.removeprefix(f"{kind}.").removeprefix("Positive")
            number = name.replace("Negative", "-").rstrip("fdm")
            return str(Decimal(number).normalize(Context(prec=40)))
        if kind in ("char", "string"):
            return repr(ast.literal_eval(text))
    return text


def normalise(signature: str, enums: dict[str, dict[str, int]]) -> list[str]:
    """Return a declaration's tokens, without the docstring's differences."""

    def respell(match: re.Match[str]) -> str:
        value = constant(match["type"], match["value"], enums)
        return match[0].removesuffix(match["value"]) + value

    while LONG_TUPLE.search(signature):
        signature = LONG_TUPLE.sub(r"(\1\2\3)", signature)
    tokens = TOKEN.findall(CONSTANT.sub(respell, signature))
    start = next((i for i, token in enumerate(tokens) if token not in MODIFIERS), 0)
    return sorted(set(tokens[:start]) - {"public"}) + tokens[start:]


def declarations(page: str) -> list[Declaration]:
    """Read the overloads; a summary follows its block, or precedes the only one."""
    top = page.partition("\n## ")[0]
    before = top.partition("```")[0].rstrip().rpartition("\n")[2]
    shared = "" if before.startswith("Package: ") else before
    found, obsolete = [], None
    for block, summary in BLOCK.findall(top):
        for line in filter(None, map(str.strip, block.splitlines())):
            if attribute := re.fullmatch(
                r'\[Obsolete(?:\(("(?:[^"\\]|\\.)*")?.*\))?\]', line
            ):
                obsolete = json.loads(attribute[1] or '""')
            elif not line.startswith(("[", "{", "}", "extension(", "extension<")):
                found.append(Declaration(line, obsolete, summary or shared))
                obsolete = None
    return found


def is_page_of(member: Member, reply: str) -> bool:
    """Tell whether the reply's title and namespace are the member's."""
    titles = [f"# {member.name} "]
    if ".#ctor" in member.doc_id:
        titles.append(f"# {member.name.rpartition('.')[0]} constructor")
    title = re.search(r"^(# .+)\n\nNamespace: (.*)$", reply, re.MULTILINE)
    if title is None or title[2] != member.space:
        return False
    return title[1].startswith(tuple(titles))


def look_up(server: Server, member: Member, times: list[float]) -> tuple[str, str]:
    """Return how the member was found, if it was, and the last reply."""
    start = time.perf_counter()
    reply = server.call("lookup_dotnet_api", name=member.name)
    times.append(time.perf_counter() - start)
    if is_page_of(member, reply):
        return "directly", server.whole(reply)
    full_name = f"{member.space}.{member.name}"
    if f"\n- `{full_name}` " in reply:
        reply = server.call("lookup_dotnet_api", name=full_name)
        if is_page_of(member, reply):
            return "among candidates", server.whole(reply)
    return "", reply


def check(server: Server, members: list[Member]) -> bool:
    """Print each fault and then the totals, and tell whether they pass."""
    counts: Counter[str] = Counter()
    times: list[float] = []
    for member in members:
        how, reply = look_up(server, member, times)
        if not how:
            print(f"not found: {member.name} ({member.doc_id})\n  {reply[:300]!r}")
            continue
        counts.update(["found", how])
        shown, expected = declarations(reply), normalise(member.signature, member.enums)
        alike = (d for d in shown if normalise(d.signature, member.enums) == expected)
        same = next(alike, None)
        if same is None:
            lines = [declaration.signature for declaration in shown]
            nearest = get_close_matches(member.signature, lines, n=1, cutoff=0)
            print(f"disagrees: {member.doc_id}\n  expected: {member.signature}")
            print(f"  nearest:  {''.join(nearest)}")
            continue
        counts["summary"] += bool(same.summary)
        if same.obsolete == member.obsolete:
            counts["agree"] += 1
        else:
            print(f"disagrees: {member.doc_id}\n  expected: {member.obsolete=}")
            print(f"  actual:   {same.obsolete=}")

    def share(key: str, total: int) -> str:
        return f"{counts[key]} of {total} ({counts[key] / max(total, 1):.2%})"

    found = counts["found"]
    print(
        f"found: {share('found', len(members))}; {counts['directly']} directly,"
        f" {counts['among candidates']} among candidates"
    )
    print(f"signature agrees: {share('agree', found)}")
    print(f"has a summary: {share('summary', found)}")
    median = statistics.median(times)
    p99 = sorted(times)[math.ceil(0.99 * len(times)) - 1]
    print(f"look-up: median {median * 1000:.2f} ms, p99 {p99 * 1000:.2f} ms")
    return found >= MIN_FOUND * len(members) and counts["agree"] == found


def check_caveats(server: Server) -> bool:
    """Tell whether the calls that might not compile, and no others, get a caveat."""
    passes = True
    for call, is_open in [
        ("List<int>.Add(string)", True),
        ("Dictionary<string, int>.Add(int, string)", True),
        ("Convert.ToBase64String(byte[][])", True),
        ("int.Parse(string)", False),
        ("Guid.NewGuid()", False),
    ]:
        reply = server.call("lookup_dotnet_api", name=call)
        if not reply.startswith("URL: ") or ("Not checked:" in reply) != is_open:
            print(f"wrong caveat: {call}\n  {reply[:300]!r}")
            passes = False
    return passes


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--host", type=Path, required=True, help="the server's binary")
    parser.add_argument(
        "--dotnet-root",
        type=Path,
        required=True,
        help="folder that holds sdk/ and packs/, directly or under lib/dotnet/",
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000, help="members to look up")
    parser.add_argument(
        "--protected", action="store_true", help="sample protected members too"
    )
    args = parser.parse_args()
    if args.count < 1:
        parser.error("--count must be at least 1")
    if not args.host.is_file():
        parser.error(f"no such file: {args.host}")
    root: Path = args.dotnet_root.resolve()
    if not (root / "sdk").is_dir():
        root = root / "lib" / "dotnet"
    options = ["--seed", str(args.seed), "--count", str(args.count)]
    options += ["--protected"] if args.protected else []
    os.environ["DOTNET_DOCS_OFFLINE"] = "true"

    with tempfile.TemporaryDirectory() as work:
        members = sample(root, Path(work), options)
        host = [str(args.host.resolve()), "--data-dir", str(Path(work) / "data")]
        start = time.perf_counter()
        run(*host, "index", "add", root / "packs")
        print(f"indexed the packs in {time.perf_counter() - start:.1f} s")
        # The working directory holds no project, which would choose the version.
        with subprocess.Popen(
            [*host, "--stdio"],
            cwd=work,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            server = Server(process)
            return 0 if check(server, members) and check_caveats(server) else 1


if __name__ == "__main__":
    sys.exit(main())
