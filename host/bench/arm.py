#!/usr/bin/env python3
"""Run the five tools on the Arm64 build under qemu-user, and compare its replies with x86-64's.

Each build makes its own library from the same pages and reference packs, so the indexer is
compared too. Exits 1 if a reply differs.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from clients import Request, call, searches, stdio
from processes import Command, program, run
from workspace import existing

# Where Debian's cross compiler keeps the C library.
ARM_LIBRARIES = "/usr/aarch64-linux-gnu"
PAGES = "ef"
# A client stops its server after two minutes, and an emulated search takes about a second.
CALLS_A_SERVER = 20


def requests(queries: Path, count: int) -> list[Request]:
    lines = queries.read_text(encoding="utf-8").splitlines()
    texts = [json.loads(line)["query"] for line in lines if line.strip()]
    page = "https://learn.microsoft.com/en-us/ef/core/querying/tracking"
    return [
        *searches(texts[:count]),
        call("search_dotnet_docs", query="compare two byte spans in constant time", scope="API"),
        call("search_dotnet_samples", query="EF Core split query"),
        call("fetch_dotnet_doc", url=page),
        call("lookup_dotnet_api", name="HttpClient.SendAsync"),
        call("compare_dotnet_versions", package=".NET", to="10", **{"from": "8"}),
    ]


def replies(host: Command, options: argparse.Namespace) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        home.mkdir()
        host = [*host, "--data-dir", Path(folder) / "data"]
        sets = json.loads((options.shared / "corpus/docsets.json").read_text(encoding="utf-8"))
        pages = next(entry for entry in sets if entry["name"] == PAGES)
        place = ["--content", pages["content_root"], "--base-url", pages["base_url"]]
        run([*host, "index", "add", options.corpus / PAGES, "--name", PAGES, *place], home)
        for root in options.dotnet_roots:
            run(["env", f"DOTNET_ROOT={root}", *host, "index", "sync", "sdk"], home)

        calls = requests(options.shared / "queries/answers.jsonl", options.searches)
        texts: list[str] = []
        for first in range(0, len(calls), CALLS_A_SERVER):
            with stdio([*host, "--stdio", "--call-seconds", "100"], home) as server:
                texts += [server.text(request) for request in calls[first:][:CALLS_A_SERVER]]
        return texts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", type=existing, required=True)
    parser.add_argument("--arm-host", type=existing, required=True)
    parser.add_argument("--corpus", type=existing, required=True)
    parser.add_argument("--shared", type=existing, required=True)
    parser.add_argument("--searches", type=int, default=60)
    parser.add_argument("dotnet_roots", type=existing, nargs=2, help="of SDKs 8 and 10")
    options = parser.parse_args()

    native = replies([options.host], options)
    emulator = [program("qemu-aarch64"), "-L", ARM_LIBRARIES]
    emulated = replies([*emulator, options.arm_host], options)
    different = [pair for pair in zip(native, emulated, strict=True) if pair[0] != pair[1]]
    for on_x86, on_arm in different:
        print(f"x86-64:\n{on_x86:.1000}\n\nArm64:\n{on_arm:.1000}\n")
    print(f"{len(native) - len(different)} of {len(native)} replies are the same, byte for byte")

    # Two builds that both fail would agree too.
    proofs = ["FixedTimeEquals", "AsSplitQuery", "AsNoTracking", "HttpRequestMessage", "Obsolete"]
    last = emulated[-len(proofs) :]
    missing = [proof for proof, text in zip(proofs, last, strict=True) if proof not in text]
    if missing:
        print(f"missing from the tools' replies: {missing}")
    return 1 if different or missing else 0


if __name__ == "__main__":
    sys.exit(main())
