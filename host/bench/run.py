#!/usr/bin/env python3
"""Measure whole processes beside their peers, and print the figures as Markdown.

Needs Linux, wrk, nginx, GNU time, Node 24, the packages of requirements.txt, and
`npm ci && npm run build` in peers/. Exits 1 if a part could not be measured; a
missed target is only marked.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import compare
import interfaces
import scaling
import versions
from clients import CONNECTIONS
from processes import BenchError
from report import PEER_COLUMNS, SCALE_COLUMNS, Row, hardware, table
from workspace import Workspace, argument_parser, existing

Parts = dict[str, Callable[[Workspace], Iterator[Row]]]
BESIDE_PEERS: Parts = {
    "start": compare.start,
    "search": compare.search,
    "api-search": versions.api_search,
    "list": compare.tools_list,
    "memory": compare.footprint,
    "native": compare.native,
    "gateway": compare.gateway,
}
AT_SCALE: Parts = {
    "fetch": scaling.fetch,
    "api": scaling.api,
    "versions": versions.comparison,
    "samples": scaling.samples,
    "cli": scaling.command_line,
    "http": scaling.http_search,
    "index": scaling.indexing,
    "catalog": scaling.catalog,
    "export": scaling.export,
}
BY_INTERFACE: Parts = {"interfaces": interfaces.tools}
TABLES = (
    (PEER_COLUMNS, BESIDE_PEERS),
    (SCALE_COLUMNS, AT_SCALE),
    (interfaces.COLUMNS, BY_INTERFACE),
)
# Where host/build/model.rs keeps the sentence model's published files.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
MODEL = os.environ.get("DOTNET_DOCS_MODEL") or CACHE / "dotnet-docs/model-9b5b09641165"
METHOD = f"""\
- Times are medians, and calls go over stdio unless a row says otherwise. The server is offline.
- A start includes the handshake. A first start runs a new copy of the binary with an empty home
  folder; the binary and the library are in the page cache, as they are after installing.
- In the first two tables, each timed search over stdio is new to the process.
- Searches run the sentence model, in the native peer too. An export has it where its row says so.
- Private memory is `RssAnon` + `RssShmem` + `VmSwap` of `/proc/PID/status`.
- Load is `wrk -t1 -c{CONNECTIONS}` on the same cores, and every reply is checked. Each server is
  one process, warmed up. Gateway calls reuse one RS256 token, and go to nginx on loopback."""


def main() -> int:
    parser = argument_parser(__doc__)
    add, names = parser.add_argument, [*BESIDE_PEERS, *AT_SCALE, *BY_INTERFACE]
    add("--wasmtime", type=existing, help="the stock runtime, for the exported file")
    add("--dotnet8-root", type=existing, help="the SDK 8, to compare with --dotnet-root's")
    add("--rmcp", type=existing, help="a peer that is run as `RMCP ADDR` and serves /mcp")
    add("--native", type=existing, help="a peer that is run as `NATIVE DATA_DIR MODEL QUERIES`")
    add("--model", type=Path, default=MODEL, help="the model's published files, for --native")
    add("--large", action="store_true", help="also index ten times the corpus")
    add("--only", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    options, status = parser.parse_args(), 0
    options.model = Path(options.model).absolute()
    print(hardware() + (". A quick run: the figures mean nothing." if options.quick else "."))
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        work = Workspace(options, Path(folder))
        if not work.has_model():
            sys.exit(f"{options.host} was built without the sentence model")
        for columns, parts in TABLES:
            rows: list[Row] = []
            for name in (name for name in parts if name in options.only):
                began = time.monotonic()
                try:
                    rows.extend(parts[name](work))
                except (BenchError, OSError) as error:
                    print(f"{name} failed: {error}", file=sys.stderr)
                    rows.append((f"`{name}`", "**failed**"))
                    status = 1
                print(f"{name}: {time.monotonic() - began:.0f} s", file=sys.stderr)
            if rows:
                print(f"\n{table(columns, rows)}", flush=True)
    print(f"\n{METHOD}\n{interfaces.METHOD}")
    return status


if __name__ == "__main__":
    sys.exit(main())
