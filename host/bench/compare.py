"""The first table: dotnet-docs, with the whole corpus, beside its peers."""

import json
import os
import shutil
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from statistics import median

import fts5
from clients import LEGACY, MODERN, Load, Request, call, searches, stdio, wrk
from gateway import TOOL, Gateway
from processes import (
    HERE,
    BenchError,
    Command,
    Server,
    free_port,
    listening,
    memory,
    nginx,
    private_memory,
    program,
    run,
)
from report import Row, Target, skipped, versus
from workspace import Workspace

PEERS = HERE / "peers"
NOTHING = call("nothing")
FIVE_TIMES_SOONER = Target("1/5 or less", most=0.2)
HALF_THE_TIME = Target("1/2 or less", most=0.5)


def node(script: str) -> Command:
    if not (PEERS / "dist" / script).exists():
        raise BenchError(f"run `npm ci && npm run build` in {PEERS}")
    return [program("node"), PEERS / "dist" / script]


def sdk_name() -> str:
    needs = json.loads((PEERS / "package.json").read_bytes())["dependencies"]
    return f"TypeScript SDK {needs['@modelcontextprotocol/server']}"


def start(work: Workspace) -> Iterator[Row]:
    def first_result(command: Command, home: Path, request: Request, expect: str) -> float:
        began = time.perf_counter()
        with stdio(command, home) as client:
            client.ask(request, expect)
            return (time.perf_counter() - began) * 1000

    library, search = work.whole_library, searches(["EF Core split queries"])[0]
    first_result(node("stdio.js"), work.home, NOTHING, "done")
    first, later, peer = [], [], []
    for _ in range(1 if work.is_quick else 9):
        installed = shutil.copy(work.binary, work.new_folder("installed"))
        command: Command = [installed, "--data-dir", library, "--stdio"]
        home = work.new_folder("new-home")
        os.sync()
        first.append(first_result(command, home, search, '"source":"library"'))
        later.append(first_result(command, home, search, '"source":"library"'))
        peer.append(first_result(node("stdio.js"), work.home, NOTHING, "done"))
    for measure, ours in (("First start", first), ("Later start", later)):
        name = f"{measure} to first search result"
        yield versus(name, "ms", median(ours), sdk_name(), median(peer), FIVE_TIMES_SOONER)


def warm_up_queries(work: Workspace) -> list[str]:
    """Names of pages, so that no timed query has been asked before."""
    pages = [page for each in work.small_sets for page in each.pages()]
    return [page.stem.replace("-", " ") for page in pages[::60]]


def stdio_medians(work: Workspace, *options: str | Path) -> tuple[float, float]:
    """The median search and the median `ping` of a new process."""
    with stdio(work.command(work.whole_library, "--stdio", *options), work.home) as client:
        client.median(searches(warm_up_queries(work)))
        taken = client.median(searches(work.queries), '"results":[')
        return taken, client.median([Request("ping", {})] * len(work.queries))


def search(work: Workspace) -> Iterator[Row]:
    with closing(fts5.index(page for each in work.dotnet_sets for page in each.pages())) as pages:
        for query in warm_up_queries(work):
            fts5.search(pages, query)
        times = []
        for query in work.queries:
            began = time.perf_counter()
            fts5.search(pages, query)
            times.append((time.perf_counter() - began) * 1000)
    peer = f"SQLite {sqlite3.sqlite_version} FTS5, in process"
    ours = median(stdio_medians(work)[0] for _ in range(1 if work.is_quick else 3))
    yield versus("Median search over stdio", "ms", ours, peer, median(times), HALF_THE_TIME)


def race(
    work: Workspace, measure: str, ours: Load, name: str, peer: Load, least: float
) -> Iterator[Row]:
    """Warms both up, then takes turns, in the revision of MCP that the peer is faster in."""
    seconds, rounds = (1, 1) if work.is_quick else (2, 3)
    trials = {}
    for revision in [LEGACY, MODERN] * (1 if work.is_quick else 2):
        with suppress(BenchError):
            trials[revision] = peer.run(seconds, revision)
    revision = max(trials, key=trials.__getitem__, default=LEGACY)
    ours.run(1, revision)
    turns = [(ours.run(seconds, revision), peer.run(seconds, revision)) for _ in range(rounds)]
    own, theirs = (sorted(rates)[rounds // 2] for rates in zip(*turns, strict=True))
    yield versus(
        f"{measure} (MCP {revision}; {own.cores:.1f} cores busy)", "/s", own.per_second,
        f"{name} ({theirs.cores:.1f} cores busy)", theirs.per_second,
        Target(f"{least:g} or more", least=least),
    )  # fmt: skip


def tools_list(work: Workspace) -> Iterator[Row]:
    measure, requests = "`tools/list` over HTTP", [Request("tools/list", {})]
    with work.serve(work.whole_library) as server:
        ours, port = Load(server, requests, '"search_dotnet_docs"'), free_port()
        with listening([*node("http.js"), str(port)], port, work.home) as peer:
            yield from race(work, measure, ours, sdk_name(), Load(peer, requests, '"nothing"'), 8)
        if not work.options.rmcp:
            yield skipped(f"{measure}, beside `rmcp`", "--rmcp")
            return
        port = free_port()
        with listening([work.options.rmcp, f"127.0.0.1:{port}"], port, work.home) as peer:
            theirs = Load(peer, requests, '"inputSchema"')
            yield from race(work, measure, ours, "`rmcp`, native", theirs, 0.6)


def footprint(work: Workspace) -> Iterator[Row]:
    def after(command: Command, requests: list[Request]) -> tuple[float, float]:
        with stdio(command, work.home) as client:
            client.median(requests)
            return private_memory(client.pid), memory(client.pid, "VmRSS")

    count, target = len(work.queries), Target("2/3 or less", most=2 / 3)
    ours = after(work.command(work.whole_library, "--stdio"), searches(work.queries))
    peer = after(node("stdio.js"), [NOTHING] * count)
    yield versus(
        f"Private memory after {count} searches", "MiB", ours[0], sdk_name(), peer[0], target
    )
    yield versus("The same, with mapped files (`VmRSS`)", "MiB", ours[1], sdk_name(), peer[1])


def native(work: Workspace) -> Iterator[Row]:
    """Both builds time each call themselves, at the same two lines, for its audit record."""
    measure, name = "Search inside the component", "The same crates, native"
    if not work.options.native:
        yield skipped(measure, "--native")
        return
    if not work.options.model.is_dir():
        raise BenchError(f"the sentence model is not in {work.options.model}; pass --model")
    folder = work.new_folder("native")
    queries, audit = folder / "queries.jsonl", folder / "audit.jsonl"
    asked = warm_up_queries(work) + work.queries
    queries.write_text("".join(json.dumps({"query": query}) + "\n" for query in asked))

    def timed(records: str, field: str) -> float:
        lines = records.splitlines()[-len(work.queries) :]
        return median(float(json.loads(line)[field]) for line in lines) / 1000

    command = [work.options.native, work.whole_library, work.options.model, queries]
    # In turns, since the machine's speed drifts.
    turns = []
    for _ in range(1 if work.is_quick else 5):
        taken, ping = stdio_medians(work, "--audit-file", audit)
        records = run(command, work.home)
        ours = timed(audit.read_text(), "duration_us"), taken - ping
        turns.append((*ours, timed(records, "duration_us"), timed(records, "whole_us")))
    inside, over_stdio, theirs, whole = map(median, zip(*turns, strict=True))
    yield versus(measure, "ms", inside, name, theirs, Target("1.5 or less", most=1.5))
    yield versus("The same over stdio, less a `ping`", "ms", over_stdio, f"{name}, no pipe", whole)


def share_of_direct(work: Workspace, ours: Load, api: Server) -> Row:
    """Takes turns with the requests that the gateway makes, sent straight to the API."""
    seconds, rounds = (1, 1) if work.is_quick else (2, 3)
    paths = [f"/items/{number}?variant=blue".encode() for number in range(len(ours.requests))]
    turns = [
        (ours.run(seconds).per_second, wrk(api, seconds, "GET", paths, ours.expect).per_second)
        for _ in range(rounds)
    ]
    through, direct = map(median, zip(*turns, strict=True))
    return versus("The same, as a share of direct calls", "/s", through, "The API alone", direct)


def gateway(work: Workspace) -> Iterator[Row]:
    setup, root, port = Gateway(work), work.new_folder("issuer"), free_port()
    (root / "jwks").write_bytes(setup.jwks)
    requests = [call(TOOL, id=number, variant="blue") for number in range(1000)]
    fastmcp: Command = [sys.executable, PEERS / "fastmcp_gateway.py", setup.openapi, str(port)]
    with (
        nginx(root, work.home) as issuer,
        nginx(root, work.home) as upstream,
        work.serve(work.whole_library, *setup.configure(upstream.origin, issuer.origin)) as server,
        listening(fastmcp, port, work.home) as peer,
    ):
        ours = Load(server, requests, "from-upstream", setup.token("bench"))
        theirs = Load(peer, requests, "from-upstream")
        measure = "Gateway calls, with JWT, validation and audit"
        yield from race(work, measure, ours, f"FastMCP {version('fastmcp')}, with none", theirs, 15)
        yield share_of_direct(work, ours, upstream)
    if setup.audit.stat().st_size == 0:
        raise BenchError("the gateway wrote no audit records")
