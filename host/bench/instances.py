#!/usr/bin/env python3
"""Measure a server's private memory with 1 instance of the component, and with 16.

The arguments are the command that starts the program, such as `env WINEPREFIX=… wine host.exe`.
A slow site on loopback keeps the searches waiting, so that each needs an instance of its own.
"""

import sys
import tempfile
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from clients import searches, stdio
from processes import BenchError, private_memory

WAIT_SECONDS = 3


class SlowSite(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(WAIT_SECONDS)
        self.send_error(HTTPStatus.NOT_FOUND)

    def log_message(self, format: str, *args: object) -> None:
        """Keeps the requests out of the report."""


def memory_with(count: int, program: list[str], site: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        home.mkdir()
        command = [*program, "--stdio", "--data-dir", "data", "--learn-url", site]
        with stdio(command, home) as server:
            queries = [f"cancel a task after {number} seconds" for number in range(count)]
            for number, request in enumerate(searches(queries), start=100):
                server.input.write(request.body(number) + b"\n")
            server.input.flush()
            for _ in queries:
                if b'"result"' not in server.output.readline():
                    raise BenchError(f"a search failed: {server.log.read_text()[-400:]}")
            return private_memory(server.pid)


def main() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), SlowSite) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        for count in (1, 16):
            used = memory_with(count, sys.argv[1:], f"http://127.0.0.1:{site.server_port}")
            print(f"{count:2} at once: {used:.0f} MiB")


if __name__ == "__main__":
    main()
