"""MCP clients that measure: one call at a time over stdio, and load over HTTP."""

import json
import re
import statistics
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Timer
from typing import Any, Literal

from processes import HERE, BenchError, Command, Server, cpu_seconds, program, run, running

LEGACY, MODERN = "2025-11-25", "2026-07-28"
CONNECTIONS = 16
Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    method: str
    params: Json

    def body(self, number: int, revision: str = LEGACY) -> bytes:
        params = self.params
        if revision == MODERN:
            key = "io.modelcontextprotocol/"
            meta = {key + "protocolVersion": MODERN, key + "clientCapabilities": {}}
            params = {**params, "_meta": meta}
        message = {"jsonrpc": "2.0", "id": number, "method": self.method, "params": params}
        return json.dumps(message).encode()

    def headers(self, revision: str) -> list[str]:
        return [
            "Content-Type: application/json",
            "Accept: application/json, text/event-stream",
            f"MCP-Protocol-Version: {revision}",
            f"Mcp-Method: {self.method}",
            *([f"Mcp-Name: {self.params['name']}"] if "name" in self.params else []),
        ]


def call(tool: str, /, **arguments: object) -> Request:
    return Request("tools/call", {"name": tool, "arguments": arguments})


def searches(queries: Iterable[str]) -> list[Request]:
    return [call("search_dotnet_docs", query=query) for query in queries]


class Stdio:
    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        assert process.stdin and process.stdout
        self.pid, self.input, self.output = process.pid, process.stdin, process.stdout
        self.log, self.number = log, 0

    def ask(self, request: Request, expect: str = "") -> float:
        """The round trip in milliseconds, without this client's work on JSON."""
        self.number += 1
        line = request.body(self.number) + b"\n"
        start = time.perf_counter()
        self.input.write(line)
        self.input.flush()
        answer = self.output.readline()
        taken = time.perf_counter() - start
        reply = json.loads(answer or "{}")
        is_success = "result" in reply and not reply["result"].get("isError")
        if not is_success or reply["id"] != self.number or expect.encode() not in answer:
            raise BenchError(f"{request} got {answer[:400]!r} {self.log.read_text()[-400:]}")
        return taken * 1000

    def text(self, request: Request) -> str:
        """A tool's reply, whether or not it is an error."""
        self.number += 1
        self.input.write(request.body(self.number) + b"\n")
        self.input.flush()
        answer = self.output.readline()
        reply = json.loads(answer or "{}")
        if "result" not in reply:
            raise BenchError(f"{request} got {answer[:400]!r} {self.log.read_text()[-400:]}")
        return str(reply["result"]["content"][0]["text"])

    def median(self, requests: Iterable[Request], expect: str = "") -> float:
        return statistics.median(self.ask(request, expect) for request in requests)


@contextmanager
def stdio(command: Command, home: Path) -> Iterator[Stdio]:
    log = home.parent / "stdio.log"
    with running(command, home, log) as process:
        client, watchdog = Stdio(process, log), Timer(120, process.kill)
        watchdog.start()
        try:
            info = {"name": "bench", "version": "1"}
            hello = {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": info}
            client.ask(Request("initialize", hello))
            client.input.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
            yield client
        finally:
            watchdog.cancel()


@dataclass(frozen=True, order=True)
class Rate:
    per_second: float
    cores: float


@dataclass(frozen=True)
class Load:
    """Requests of one kind for one server. Any reply that is not a success fails the run."""

    server: Server
    requests: Sequence[Request]
    expect: str
    token: str | None = None

    def run(self, seconds: int, revision: str = LEGACY) -> Rate:
        bodies = [request.body(number, revision) for number, request in enumerate(self.requests)]
        headers = self.requests[0].headers(revision)
        headers += [f"Authorization: Bearer {self.token}"] if self.token else []
        return wrk(self.server, seconds, "POST", bodies, self.expect, headers)


def wrk(
    server: Server,
    seconds: int,
    method: Literal["GET", "POST"],
    lines: Sequence[bytes],
    expect: str,
    headers: Sequence[str] = (),
) -> Rate:
    """Each line is a path to get, or a body to post to /mcp."""
    file, pid = server.log.with_suffix(".lines"), server.process.pid
    file.write_bytes(b"\n".join(lines))
    command: Command = [
        *(program("wrk"), "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "30s"),
        *(word for header in headers for word in ("-H", header)),
        *("-s", HERE / "load.lua", f"{server.origin}/mcp", "--", file, expect, method),
    ]
    before = cpu_seconds(pid)
    output = run(command, file.parent)
    used = cpu_seconds(pid) - before
    counted = re.search(r"counted (\d+) (\d+) (\d+)", output)
    if not counted or counted[1] == "0" or counted[2] != "0":
        raise BenchError(f"not every reply was a success: {output[-600:]}")
    taken = int(counted[3]) / 1e6
    return Rate(int(counted[1]) / taken, used / taken)
