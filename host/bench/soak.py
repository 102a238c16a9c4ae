#!/usr/bin/env python3
"""Soak the HTTP server with mixed calls, while its sources fail and its library is replaced.

Checks every reply, one audit record for each call, flat memory, file descriptors and
mappings, the limit on memory, and that SIGTERM drains pending calls. Takes about five
minutes on two cores. Needs Linux and the packages of requirements.txt. Exits 1 if a
check fails.
"""

import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import uvloop

from clients import LEGACY, MODERN, Json
from feed import feed
from gateway import Gateway
from learn import Learn, stand_in
from processes import BenchError, Server, cpu_seconds, private_memory
from report import Row, hardware, table
from standins import StandIns, script_learn
from traffic import MIX, OWN_SET, Case, Traffic, gateway_call, write_own_set
from workspace import Workspace, argument_parser, existing

CLIENTS = 64
# Clients share this many tokens. With one each, checking signatures would be most of the run.
CALLERS = 3
# Over the server's own deadline for a call.
REPLY_SECONDS = 45
MAX_FAULTS = 20
MAX_PRIVATE_MIB = 500
LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
# How far a median may rise from the second quarter of a run to the last: a factor and a sum.
GAUGES = {"Private MiB": (1.1, 4), "File descriptors": (1, 16), "Mapped index files": (1, 4)}
Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def outcome_of(case: Case, reply: Json) -> str | None:
    """Which of the case's outcomes the reply shows, if any."""
    is_success = "result" in reply and not reply["result"].get("isError")
    allowed = case.outcomes or ("ok",)
    return next((outcome for outcome in allowed if (outcome == "ok") == is_success), None)


class Soak:
    def __init__(self, work: Workspace, gateway: Gateway, server: Server, library: Path) -> None:
        self.work, self.gateway, self.server, self.library = work, gateway, server, library
        self.traffic = Traffic(work, work.options.seed)
        self.tokens = [gateway.token(f"caller{client % CALLERS}") for client in range(CLIENTS)]
        self.faults: list[str] = []
        self.samples: list[tuple[float, int, int]] = []
        self.sent = self.answered = 0
        self.is_over = False
        # By a call's number, which is also its trace id: the caller and the outcome to record.
        self.due: dict[int, tuple[int, str]] = {}

    async def exchange(self, client: int, connection: Connection, case: Case, number: int) -> None:
        (reader, writer), revision = connection, MODERN if client % 2 else LEGACY
        body = case.request.body(number, revision)[: -1 if case.status == 400 else None]
        lines = [
            "POST /mcp HTTP/1.1",
            f"Host: 127.0.0.1:{self.server.port}",
            f"Authorization: Bearer {'wrong' if case.status == 401 else self.tokens[client]}",
            f"traceparent: 00-{number:032x}-{number:016x}-01",
            f"Content-Length: {len(body)}",
            *case.request.headers(revision),
        ]
        writer.write("\r\n".join(lines).encode() + b"\r\n\r\n" + body)
        async with asyncio.timeout(REPLY_SECONDS):
            head = await reader.readuntil(b"\r\n\r\n")
            length = LENGTH.search(head)
            text = (await reader.readexactly(int(length[1]) if length else 0)).decode()
        status, reply = int(head[9:12]), json.loads(text)
        outcome = outcome_of(case, reply)
        self.answered += 1
        if outcome and case.outcomes:
            self.due[number] = client % CALLERS, outcome
        is_own = (status != 200 or reply.get("id") == number) and case.echo in text
        if not (
            outcome and is_own and status == case.status and (not case.check or case.check(text))
        ):
            self.faults.append(f"call {number}, {case.request}: {status} {text[:400]}")

    async def client(self, client: int, cases: Iterator[tuple[int, Case]]) -> None:
        """Takes calls until there are none, on a new connection for every 500."""
        connection, number = None, 0
        try:
            for turn, (number, case) in enumerate(cases):
                if connection and turn % 500 == 0:
                    connection[1].close()
                if not connection or connection[1].is_closing():
                    connection = await asyncio.open_connection("127.0.0.1", self.server.port)
                await self.exchange(client, connection, case, number)
        except (OSError, EOFError, ValueError, RuntimeError) as error:
            self.faults.append(f"call {number} got no readable reply: {error!r}")
        finally:
            if connection:
                connection[1].close()

    def mixed_calls(self) -> Iterator[tuple[int, Case]]:
        deadline = time.monotonic() + self.work.options.max_seconds
        while self.sent < self.work.options.calls and len(self.faults) < MAX_FAULTS:
            if time.monotonic() > deadline:
                return
            self.sent += 1
            yield self.sent, self.traffic.case(self.sent)

    def replace_library(self) -> None:
        """Replaces the private set every two seconds, and a public one each tenth time."""
        while not self.is_over:
            edition = self.traffic.edition + 1
            add_own_set(self.work, self.library, edition)
            self.traffic.edition = edition
            if edition % 10 == 1:
                self.work.host(self.library, *self.traffic.replaced.add())
            time.sleep(2)

    async def watch(self) -> None:
        pid = self.server.process.pid
        while not self.is_over and self.server.process.poll() is None:
            files = len(list(Path(f"/proc/{pid}/fd").iterdir()))
            mapped = Path(f"/proc/{pid}/maps").read_text().count(str(self.library))
            # As the last calls end, clients leave, and the gauges would flatter the server.
            if self.sent < self.work.options.calls:
                self.samples.append((private_memory(pid), files, mapped))
                if len(self.samples) % 60 == 0:
                    print(
                        f"{self.answered:,} calls, {self.samples[-1][0]:.0f} MiB", file=sys.stderr
                    )
            await asyncio.sleep(0.25)

    async def load(self) -> list[Row]:
        began, cases = time.monotonic(), self.mixed_calls()
        beside = asyncio.gather(self.watch(), asyncio.to_thread(self.replace_library))
        try:
            await asyncio.gather(*(self.client(client, cases) for client in range(CLIENTS)))
        finally:
            taken, self.is_over = time.monotonic() - began, True
        await beside
        calls = f"{self.answered:,} in {taken:.0f} s, {self.answered / taken:,.0f} a second"
        used = cpu_seconds(self.server.process.pid), time.process_time()
        return [
            checked("Calls answered", calls, self.answered == self.work.options.calls),
            ("CPU seconds", "server {:.1f}, this script {:.1f}".format(*used)),
            checked("Library replaced", f"{self.traffic.edition} times", self.traffic.edition > 0),
            checked("Still running", "", self.server.process.poll() is None),
        ]

    def flatness(self) -> Iterator[Row]:
        quarter = len(self.samples) // 4
        for place, (name, (factor, more)) in enumerate(GAUGES.items()):
            values = [sample[place] for sample in self.samples]
            # Memory swings by a third as instances come and go, so a median needs 15 seconds.
            if quarter < 60:
                yield name, f"peak {max(values, default=0):.0f}", "skipped: too short a run"
                continue
            early, late = median(values[quarter : 2 * quarter]), median(values[-quarter:])
            seen = f"second quarter {early:.0f}, last {late:.0f}, peak {max(values):.0f}"
            yield checked(name, seen, late <= early * factor + more)

    def peak_memory(self) -> Row:
        peak = max((sample[0] for sample in self.samples), default=0)
        name = f"Private memory under {MAX_PRIVATE_MIB} MiB"
        return checked(name, f"peak {peak:.0f}", peak < MAX_PRIVATE_MIB)

    async def drain(self, sites: StandIns) -> Row:
        numbers, before = range(self.sent + 1, self.sent + 1 + CLIENTS), self.answered
        calls = (iter([(number, gateway_call(number, "hold"))]) for number in numbers)
        pending = asyncio.gather(*(self.client(*each) for each in enumerate(calls)))
        while sites.held < CLIENTS and not pending.done():
            await asyncio.sleep(0.01)
        self.server.process.terminate()
        # Longer than the grace that the server gives to idle connections.
        await asyncio.sleep(3)
        sites.release.set()
        await pending
        try:
            code = await asyncio.to_thread(self.server.process.wait, 10)
        except subprocess.TimeoutExpired:
            code = None
        answered = self.answered - before
        seen = f"{answered} of {sites.held} pending calls answered, exit code {code}"
        return checked("SIGTERM drains", seen, answered == CLIENTS and code == 0)

    def audit(self) -> Row:
        wrong, count = [], len(self.due)
        with self.gateway.audit.open() as lines:
            for line in lines:
                record = json.loads(line)
                caller, outcome = self.due.pop(int(record["trace_id"], 16), (None, None))
                is_own = record["caller"] == f"jwt:caller{caller}" or outcome == "unauthenticated"
                if record["outcome"] != outcome or not is_own:
                    wrong.append(f"expected {outcome} for caller{caller}: {line.strip()}")
        self.faults += wrong[:5]
        seen = f"{count:,} due, {len(self.due):,} missing, {len(wrong):,} extra or wrong"
        return checked("One audit record a call", seen, not self.due and not wrong)


def checked(name: str, seen: str, is_met: bool) -> Row:
    return name, seen, "pass" if is_met else "**fail**"


def learn_traffic(learn: Learn) -> Row:
    """Only reported: how many pages follow a search depends on the cache and on the faults."""
    targets = [request.partition("\n")[0] for request in learn.requests()]
    searches = sum(target.startswith("/api/search") for target in targets)
    live = sum("/only-live/" in target for target in targets)
    seen = f"{searches:,} searches, {live:,} for live fetches"
    return "Requests to Learn", f"{seen}, {len(targets) - searches - live:,} for hits and the rest"


def add_own_set(work: Workspace, library: Path, edition: int) -> None:
    folder = work.new_folder(OWN_SET)
    write_own_set(folder, edition)
    work.host(library, "index", "add", folder, "--name", OWN_SET)


async def soak(work: Workspace, learn: Learn, feed_url: str) -> bool:
    library, gateway = work.whole_library, Gateway(work)
    if not work.has_model():
        raise BenchError(f"{work.options.host} was built without the sentence model")
    add_own_set(work, library, 0)
    work.host(library, "index", "add", work.few_assemblies, "--name", "assemblies")
    sites = StandIns(gateway.jwks)
    script_learn(learn, work.options.seed)
    options = [
        *gateway.configure(await sites.start(sites.api), await sites.start(sites.keys)),
        *("--learn-url", learn.origin, "--nuget-url", feed_url),
        *("--cache-seconds", "5", "--rest-seconds", "1"),
    ]
    with work.serve(library, *options) as server:
        run = Soak(work, gateway, server, library)
        rows = [*await run.load(), *run.flatness(), run.peak_memory(), await run.drain(sites)]
        rows += [checked("Lost, crossed or wrong replies", str(len(run.faults)), not run.faults)]
        rows += [run.audit(), checked("No panic", "", "panicked" not in server.log.read_text())]
    rows.append(learn_traffic(learn))
    for fault, count in learn.injected().items():
        sites.injected[f"learn {fault}"] = count
    served = ", ".join(f"{name} {count:,}" for name, count in sorted(sites.injected.items()))
    print(f"\nThe stand-ins' replies, by fault: {served}.\n")
    print(table(("Check", "Seen", "Result"), rows))
    is_sound = all(row[-1] != "**fail**" for row in rows)
    if not is_sound:
        print(
            *run.faults[: MAX_FAULTS + 5], server.log.read_text()[-2000:], sep="\n", file=sys.stderr
        )
    return is_sound


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--stand-in", type=existing, required=True, help="eval's learn-stand-in")
    parser.add_argument("--calls", type=int, help="default: 200,000, or 3,000 with --quick")
    parser.add_argument("--max-seconds", type=int, default=900, help="when to give up")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not options.dotnet_root:
        parser.error("the API look-ups need --dotnet-root")
    options.calls = options.calls or (3_000 if options.quick else 200_000)
    mix = ", ".join(f"{kind} {share}%" for kind, share in MIX.items())
    print(f"{hardware()}.\n\n{options.calls:,} calls from {CLIENTS} clients: {mix}.", flush=True)
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        try:
            work = Workspace(options, Path(folder))
            with stand_in(options.stand_in) as learn, feed(work.new_folder("feed")) as feed_url:
                return 0 if uvloop.run(soak(work, learn, feed_url)) else 1
        except BenchError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    sys.exit(main())
