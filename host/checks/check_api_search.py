#!/usr/bin/env python3
"""Measure how often the scope API has a direct answer in its top five, on the SDK's reference packs.

Each line of --queries is JSON with `query`, and `apis`, a list of `id` and `grade`. An `id` is a
documentation ID without its prefix or parameters, and grade 2 is a direct answer. A member of
a labelled type counts as that type.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from check_api import Server

DIRECT = 2
TOP = 5


def is_answered(need: dict[str, Any], urls: list[str]) -> bool:
    direct = [api["id"] for api in need["apis"] if api["grade"] == DIRECT]
    wanted = {re.sub("[`#]", "-", name.lower()) for name in direct}
    slugs = [urlsplit(url).path.rpartition("/")[2] for url in urls]
    return any(slug in wanted or slug.rpartition(".")[0] in wanted for slug in slugs)


def measure(
    server: Server, needs: list[dict[str, Any]], *, shows_misses: bool
) -> float:
    """Print the figures, and return the share of the needs that were answered."""
    answered = 0
    seconds = []
    for need in needs:
        arguments = {"query": need["query"], "scope": "API", "top": TOP}
        start = time.perf_counter()
        reply = server.request(
            "tools/call", {"name": "search_dotnet_docs", "arguments": arguments}
        )
        seconds.append(time.perf_counter() - start)
        if reply.get("isError"):
            sys.exit(f"the search for {need['query']!r} failed: {reply['content']}")
        results = reply["structuredContent"]["results"]
        if is_answered(need, [result["url"] for result in results]):
            answered += 1
        elif shows_misses:
            print(f"miss: {need['query']}: {[result['title'] for result in results]}")
    median = statistics.median(seconds) * 1000
    print(
        f"a direct answer in the top five: {answered} of {len(needs)}; median {median:.0f} ms"
    )
    return answered / len(needs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", type=Path, required=True)
    parser.add_argument(
        "--dotnet-root", type=Path, required=True, help="folder that holds packs/"
    )
    parser.add_argument("--queries", type=Path, required=True)
    parser.add_argument(
        "--lines",
        choices=["all", "odd", "even"],
        default="all",
        help="the ranking was tuned on the odd lines of the shared apis.jsonl",
    )
    parser.add_argument(
        "--at-least", type=float, default=0.5, help="exit with 1 below this share"
    )
    parser.add_argument("--misses", action="store_true", help="print each miss")
    args = parser.parse_args()

    lines = args.queries.read_text(encoding="utf-8").splitlines()
    lines = {"all": lines, "odd": lines[::2], "even": lines[1::2]}[args.lines]
    needs = [json.loads(line) for line in lines if line.strip()]
    if not needs:
        parser.error("there are no queries")
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("DOTNET_DOCS_")
    }
    environment["DOTNET_DOCS_OFFLINE"] = "true"
    environment["DOTNET_ROOT"] = str(args.dotnet_root.resolve())

    with tempfile.TemporaryDirectory() as work:
        host = [str(args.host.resolve()), "--data-dir", str(Path(work) / "data")]
        subprocess.run(
            [*host, "index", "sync", "sdk"], cwd=work, env=environment, check=True
        )
        with subprocess.Popen(
            [*host, "--stdio"],
            cwd=work,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            share = measure(Server(process), needs, shows_misses=args.misses)
    return 0 if share >= args.at_least else 1


if __name__ == "__main__":
    sys.exit(main())
