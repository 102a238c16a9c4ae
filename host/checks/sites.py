"""Sites on loopback: the stand-in for Learn with one known hit, TLS before it, and an API."""

import json
import select
import socket
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import BaseRequestHandler, BaseServer, ThreadingTCPServer
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))

from learn import Learn, reply, stand_in

LIVE_QUERY = "dependency injection"
LIVE_PAGE = "https://learn.microsoft.com/en-us/dotnet/only-live/page"
# In the page and not in its hit, so a result that has it was fetched after the search.
LIVE_TEXT = "Dependency injection hands a class the services that it needs."
SECONDS = 30
# No less than a TLS record, so that a read leaves nothing where `select` cannot see it.
CHUNK_BYTES = 1 << 16


def script_live_page(learn: Learn) -> None:
    """Every search finds LIVE_PAGE alone, and both it and `/` answer."""
    hit = {"title": LIVE_QUERY, "description": LIVE_QUERY, "url": LIVE_PAGE}
    found = json.dumps({"results": [hit], "count": 1})
    page = f"---\ncanonicalUrl: {LIVE_PAGE}\n---\n# {LIVE_QUERY}\n\n{LIVE_TEXT}\n"
    learn.script(
        replies={
            "/api/search": reply("application/json", found),
            urlsplit(LIVE_PAGE).path: reply("text/markdown", page),
            "/": reply("text/plain", "Home"),
        }
    )


def has_live_page(hits: list[dict[str, str]]) -> bool:
    """Whether Learn gave LIVE_PAGE alone, with its text. The guide's topics may stand beside it."""
    live = [hit for hit in hits if hit["source"] == "learn"]
    urls = [hit["url"] for hit in live]
    return urls == [LIVE_PAGE] and LIVE_TEXT in live[0]["snippet"]


@contextmanager
def serving(server: BaseServer) -> Iterator[None]:
    with server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


class TlsSite(ThreadingTCPServer):
    """Ends TLS and passes the bytes to a stand-in. It counts refused handshakes too."""

    daemon_threads = True

    def __init__(self, stand_in: Learn, tls: ssl.SSLContext) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.stand_in = stand_in
        self.tls = tls
        self.port: int = self.server_address[1]
        self.origin = f"https://localhost:{self.port}"
        self.connections = 0

    def get_request(self) -> tuple[socket.socket, Any]:
        connection, address = super().get_request()
        self.connections += 1
        connection.settimeout(SECONDS)
        return self.tls.wrap_socket(connection, server_side=True), address

    @property
    def requests(self) -> list[str]:
        return self.stand_in.requests()

    def forget(self) -> None:
        self.connections = 0
        self.stand_in.forget()


class Relay(BaseRequestHandler):
    server: TlsSite

    def handle(self) -> None:
        address = ("127.0.0.1", self.server.stand_in.port)
        with socket.create_connection(address, SECONDS) as behind, suppress(OSError):
            other_end = {self.request: behind, behind: self.request}
            while ready := select.select(list(other_end), [], [], SECONDS)[0]:
                chunk = ready[0].recv(CHUNK_BYTES)
                if not chunk:
                    return
                other_end[ready[0]].sendall(chunk)


@contextmanager
def tls_site(program: Path, tls: ssl.SSLContext) -> Iterator[TlsSite]:
    with stand_in(program) as learn:
        script_live_page(learn)
        site = TlsSite(learn, tls)
        with serving(site):
            yield site


class EchoApi(ThreadingHTTPServer):
    """An API for the gateway. It answers with the path, and the size of any body."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Echo)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.connections = 0
        # Each request's target and headers.
        self.requests: list[str] = []

    def get_request(self) -> tuple[socket.socket, Any]:
        connection, address = super().get_request()
        self.connections += 1
        connection.settimeout(SECONDS)
        return connection, address


class Echo(BaseHTTPRequestHandler):
    server: EchoApi

    def do_GET(self) -> None:
        self.server.requests.append(f"{self.path}\n{self.headers}")
        body = json.dumps({"echo": self.path}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.path += f"/{len(body)}-bytes"
        self.do_GET()

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def echo_api() -> Iterator[EchoApi]:
    api = EchoApi()
    with serving(api):
        yield api
