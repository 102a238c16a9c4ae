"""What several checks share: reporting, and a site on loopback that remembers its requests."""

import json
import ssl
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import socket
from threading import Thread
from typing import Any, NoReturn
from urllib.parse import urlsplit

LIVE_QUERY = "dependency injection"
LIVE_PAGE = "https://learn.microsoft.com/en-us/dotnet/only-live/page"
tally = Counter[str]()


def require(holds: object, actual: object) -> None:
    if not holds:
        raise AssertionError(actual)


@contextmanager
def check(name: str, *, is_setup: bool = False) -> Iterator[None]:
    """Reports its block, and carries on. Set-up is reported only if it fails."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        tally["failed"] += 1
        print(f"FAIL {name}\n     {type(error).__name__}: {error!s:.3000}", flush=True)
    else:
        if not is_setup:
            tally["passed"] += 1
            print(f"ok   {name}", flush=True)


def finish() -> NoReturn:
    print(f"{tally['passed']} passed, {tally['failed']} failed")
    sys.exit(1 if tally["failed"] or not tally["passed"] else 0)


class Site(ThreadingHTTPServer):
    """Answers Learn's search with LIVE_PAGE, and any other path with an echo of it."""

    def __init__(self, tls: ssl.SSLContext | None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.tls, self.port = tls, self.server_port
        self.origin = (
            "https://localhost" if tls else "http://127.0.0.1"
        ) + f":{self.port}"
        self.redirect_to: str | None = None
        self.connections = 0
        # Each request's target and headers.
        self.requests: list[str] = []

    def get_request(self) -> tuple[socket, Any]:
        connection, address = super().get_request()
        self.connections += 1
        connection.settimeout(30)
        if self.tls:
            connection = self.tls.wrap_socket(connection, server_side=True)
        return connection, address

    def forget(self) -> None:
        self.connections, self.requests = 0, []


class Handler(BaseHTTPRequestHandler):
    server: Site

    def do_GET(self) -> None:
        self.server.requests.append(f"{self.path}\n{self.headers}")
        hit = {"title": LIVE_QUERY, "description": LIVE_QUERY, "url": LIVE_PAGE}
        is_search = urlsplit(self.path).path == "/api/search"
        reply = {"results": [hit], "count": 1} if is_search else {"echo": self.path}
        body = json.dumps(reply).encode()
        self.send_response(302 if self.server.redirect_to else 200)
        if self.server.redirect_to:
            self.send_header("Location", self.server.redirect_to + self.path)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        self.path += (
            f"/{len(self.rfile.read(int(self.headers['Content-Length'])))}-bytes"
        )
        self.do_GET()

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def site(tls: ssl.SSLContext | None = None) -> Iterator[Site]:
    with Site(tls) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
