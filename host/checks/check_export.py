#!/usr/bin/env python3
"""Check exported files on stock `wasmtime serve` and `jco serve`, against the host.

`node` must be on PATH, with the packages of node/ and jco/ installed.
"""

import argparse
import hashlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from checks import check, finish, require
from sites import LIVE_QUERY, echo_api, has_live_page, script_live_page

sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))

from gateway import TOOL, write_openapi
from learn import stand_in
from processes import (
    MIB,
    Command,
    Server,
    environment,
    free_port,
    listening,
    memory,
    program,
)
from workspace import NO_MODEL, Workspace, existing

HERE = Path(__file__).resolve().parent
SEARCH, FETCH, SAMPLES = (
    "search_dotnet_docs",
    "fetch_dotnet_doc",
    "search_dotnet_samples",
)
KEY = "a-key-for-the-export-check"
MEMORY_MIB = 128
# The set that node/clients.ts expects, and a private one that holds a word found nowhere else.
WIDGETS, TEAM, PRIVATE_WORD = "widgets", "team", "quokka"


def send(
    server: Server, path: str, body: object = None, key: str = ""
) -> tuple[int, str]:
    """The reply names the server as ORIGIN, so that two servers' replies can be compared."""
    headers = {"Content-Type": "application/json"}
    if path == "/mcp":
        headers["Accept"] = "application/json, text/event-stream"
    if key:
        headers["Authorization"] = f"Bearer {key}"
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=120)) as connection:
        if body is None:
            connection.request("GET", path)
        else:
            connection.request("POST", path, json.dumps(body), headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode().replace(server.origin, "ORIGIN")


def call(server: Server, tool: str, **arguments: object) -> Any:
    params = {"name": tool, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    status, text = send(server, "/mcp", message)
    require(status == 200, f"{params} got {status} {text}")
    return json.loads(text)["result"]


def hits(server: Server, query: str) -> Any:
    return call(server, SEARCH, query=query)["structuredContent"]["results"]


class Exports(Workspace):
    def export(
        self, name: str, library: Path, *options: str | Path, model: str = "always"
    ) -> Path:
        """With the sentence model by default, since only then does it answer as the host does."""
        path = self.folder / f"{name}.wasm"
        offline = [] if "--learn-url" in options else ["--offline"]
        self.host(library, "export", "-o", path, "--model", model, *offline, *options)
        return path

    def add_widgets(self, library: Path) -> None:
        self.host(
            library,
            "index",
            "add",
            HERE / "fixtures/Contoso.Widgets.xml",
            "--name",
            WIDGETS,
        )

    def wasmtime(self, file: Path, *options: str) -> AbstractContextManager[Server]:
        port = free_port()
        command = [
            self.options.wasmtime,
            "serve",
            "--addr",
            f"127.0.0.1:{port}",
            *options,
            file,
        ]
        return listening(command, port, self.home)

    @contextmanager
    def jco(self, file: Path) -> Iterator[Server]:
        port = free_port()
        command: Command = [
            *(program("node"), self.options.jco, "serve", file),
            *(
                "--host",
                "127.0.0.1",
                "--port",
                str(port),
                "--jco-dir",
                self.new_folder("jco"),
            ),
        ]
        with listening(command, port, self.home) as server:
            try:
                yield server
            finally:
                # jco serves from a child process, which would outlive it.
                pid = server.process.pid
                with suppress(FileNotFoundError, ProcessLookupError):
                    for child in (
                        Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
                    ):
                        os.kill(int(child), signal.SIGKILL)

    def passes(self, *command: str | Path) -> None:
        done = subprocess.run(
            command,
            cwd=self.home,
            env=environment(command, self.home),
            capture_output=True,
            text=True,
            timeout=1200,
            check=False,
        )
        lines = (done.stdout + done.stderr).splitlines()
        require(
            done.returncode == 0, "\n".join(x for x in lines if not x.startswith("ok "))
        )

    def check_eval(self, label: str, edge: Server, *options: str | Path) -> None:
        with check(f"{label}: eval passes"):
            self.passes(self.options.eval, "--url", f"{edge.origin}/mcp", *options)

    def check_clients(self, label: str, edge: Server) -> None:
        with check(f"{label}: the conformance scenarios and the official clients pass"):
            self.passes(
                program("node"), HERE / "node/clients.ts", "--url", f"{edge.origin}/mcp"
            )

    def check_answers(self, label: str, edge: Server, library: Path) -> None:
        with self.serve(library) as host:
            best = [hit for query in self.queries for hit in hits(host, query)[:1]]
            # A guide topic is read by its section's URL, never by Learn's.
            found = {hit.get(key) for hit in best for key in ("url", "section_url")}
            for tool, argument, values in [
                (SEARCH, "query", self.queries),
                (SAMPLES, "query", self.queries),
                (FETCH, "url", sorted(found - {None})),
            ]:
                with check(
                    f"{label}: {len(values)} calls of {tool} answer as the host does"
                ):
                    good = set()
                    for value in values:
                        own, theirs = (
                            call(s, tool, **{argument: value}) for s in (host, edge)
                        )
                        require(
                            own == theirs, f"{value}\n{own!s:.1200}\n{theirs!s:.1200}"
                        )
                        if not own.get("isError"):
                            good.add(json.dumps(own))
                    require(
                        len(good) > len(values) / 4,
                        f"only {len(good)} distinct answers",
                    )
            for path in ("/.well-known/mcp.json", "/.well-known/mcp", "/"):
                with check(f"{label}: GET {path} answers as the host does"):
                    own, theirs = send(host, path), send(edge, path)
                    require(
                        own[0] == 200 and own == theirs,
                        f"{own!s:.1200}\n{theirs!s:.1200}",
                    )


def check_without_model(work: Exports, label: str, library: Path, limit: int) -> None:
    label += " without the model"
    file = work.export("small", library, model="never")
    size = file.stat().st_size / MIB
    with check(f"{label}: the file, of {size:.2f} MiB, is under {limit} MiB"):
        require(size < limit, size)
    with (
        work.wasmtime(file) as edge,
        check(f"{label}: it searches, and says what it lacks"),
    ):
        reply = call(edge, SEARCH, query=LIVE_QUERY)["structuredContent"]
        require(reply["results"] and NO_MODEL in " ".join(reply["notes"]), reply)


def raw_post(body: str, length: int) -> str:
    head = "POST /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    accept = "Accept: application/json, text/event-stream\r\n"
    return f"{head}{accept}Content-Length: {length}\r\n\r\n{body}"


def check_broken_requests(label: str, edge: Server) -> None:
    """One client's fault must not stop the server, which on jco is a single instance."""
    address = ("127.0.0.1", edge.port)
    # The reply repeats the id, so it is larger than a runtime's buffers.
    large = json.dumps({"jsonrpc": "2.0", "id": "x" * (MIB // 2), "method": "ping"})
    for name, request in [
        ("half a body", raw_post("{", 100)),
        ("a GET", "GET /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"),
        ("a large message", raw_post(large, len(large))),
        ("a host with a space", "GET / HTTP/1.1\r\nHost: my host\r\n\r\n"),
        ("an unescaped path", "GET /List<T> HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"),
    ]:
        with check(f"{label}: it still answers after clients send {name} and hang up"):
            for pause in (0, 0.005, 0.2):
                with socket.create_connection(address, 30) as connection:
                    connection.sendall(request.encode())
                    time.sleep(pause)
            require(hits(edge, LIVE_QUERY), "no results")
    with (
        check(f"{label}: a body that stalls gets 408"),
        socket.create_connection(address, 30) as connection,
    ):
        connection.sendall(raw_post("{", 100).encode())
        reply = connection.recv(100)
        require(reply.startswith(b"HTTP/1.1 408"), reply)


def guide(work: Exports) -> None:
    check_without_model(work, "guide", work.empty_library, 8)
    file = work.export("guide", work.empty_library)
    with work.wasmtime(file) as edge:
        work.check_eval("guide", edge)
        work.check_answers("guide", edge, work.empty_library)
        check_broken_requests("guide", edge)


def jco(work: Exports) -> None:
    with work.jco(work.export("guide", work.empty_library)) as edge:
        work.check_eval("guide on jco", edge)
        work.check_answers("guide on jco", edge, work.empty_library)
        check_broken_requests("guide on jco", edge)


def clients(work: Exports) -> None:
    library = work.library("widgets", [])
    work.add_widgets(library)
    file = work.export("widgets", library, "--include-set", WIDGETS)
    for name, serve in [("wasmtime", work.wasmtime(file)), ("jco", work.jco(file))]:
        with serve as edge:
            work.check_clients(f"guide and fixture on {name}", edge)


def sets(work: Exports) -> None:
    label, library = f"{len(work.dotnet_sets)} sets", work.dotnet_library
    check_without_model(work, label, library, 50)
    work.add_widgets(library)
    file = work.export("sets", library, "--include-set", WIDGETS)
    print(f"     {label}: with the model, {file.stat().st_size / MIB:.2f} MiB")
    with work.wasmtime(file) as edge:
        work.check_eval(label, edge, "--queries", work.query_file, "--generated", "500")
        work.check_clients(label, edge)
        work.check_answers(label, edge, library)
        peak = memory(edge.process.pid, "VmHWM")
        print(
            f"     {label}: wasmtime's peak resident memory, compiling included: {peak:.0f} MiB"
        )
    # This start finds the compiled code in wasmtime's cache.
    label += f" in {MEMORY_MIB} MiB"
    with work.wasmtime(file, "-W", f"max-memory-size={MEMORY_MIB * MIB}") as edge:
        pid = edge.process.pid
        at_start = memory(pid, "VmHWM")
        # Resets the peak.
        Path(f"/proc/{pid}/clear_refs").write_text("5")
        work.check_answers(label, edge, library)
        print(
            f"     {label}: wasmtime's peak resident memory: {at_start:.0f} MiB loading, "
            f"{memory(pid, 'VmHWM'):.0f} MiB serving"
        )


def learn(work: Exports) -> None:
    with stand_in(work.options.stand_in) as mirror:
        script_live_page(mirror)
        file = work.export("mirror", work.empty_library, "--learn-url", mirror.origin)
        with (
            work.wasmtime(file) as edge,
            check("an export with --learn-url searches it, and reads the page"),
        ):
            found = hits(edge, LIVE_QUERY)
            require(has_live_page(found), found)


def gateway(work: Exports) -> None:
    folder = work.new_folder("gateway")
    openapi, catalog, key, config = (
        folder / name for name in ("openapi.json", "tools.json", "key", "host.toml")
    )
    digest = hashlib.sha256(KEY.encode()).hexdigest()
    config.write_text(f'[[auth.keys]]\nname = "robot"\nhash = "sha256:{digest}"\n')
    with echo_api() as api:
        write_openapi(openapi, api.origin)
        document = json.loads(openapi.read_bytes())
        form = {
            "application/json": {"schema": {"properties": {"a": {"type": "string"}}}}
        }
        upload = {"operationId": "upload", "requestBody": {"content": form}}
        document["paths"]["/upload"] = {"post": upload}
        openapi.write_text(json.dumps(document))
        work.host(
            work.empty_library, "catalog", "generate", openapi, "-o", catalog, "--all"
        )
        work.host(work.empty_library, "catalog", "keygen", "-o", key)
        work.host(work.empty_library, "catalog", "sign", catalog, "--key", key)
        signed: Command = ["--catalog", catalog, "--public-key", f"{key}.pub"]
        file = work.export("gateway", work.empty_library, *signed, "--config", config)
        with work.wasmtime(file) as edge:
            for name, token in [("no", ""), ("a wrong", "not-the-key")]:
                with check(f"gateway: {name} key gets 401, and the API is not called"):
                    reply = send(edge, f"/execute/{TOOL}", {"id": 7}, token)
                    require(reply[0] == 401 and api.connections == 0, reply)
            with check(
                "gateway: the key gets 200 and the API's reply, and is not passed on"
            ):
                reply = send(edge, f"/execute/{TOOL}", {"id": 7}, KEY)
                require(reply[0] == 200 and "/items/7" in reply[1], reply)
                require(
                    len(api.requests) == 1 and KEY not in api.requests[0], api.requests
                )
            with check("gateway: stderr has a record of each call, without the key"):
                deadline = time.monotonic() + 10
                while (
                    edge.log.read_text().count("}\n") < 3
                    and time.monotonic() < deadline
                ):
                    time.sleep(0.05)
                log = edge.log.read_text()
                # wasmtime puts a prefix on each line.
                records = [
                    json.loads(x[x.index("{") :]) for x in log.splitlines() if "{" in x
                ]
                require(
                    [r["outcome"] == "ok" for r in records] == [False, False, True], log
                )
                require(
                    records[2]["tool"] == TOOL and "robot" in records[2]["caller"], log
                )
                require(KEY not in log, log)
            with check(
                "gateway: a body larger than the runtime's buffer arrives whole"
            ):
                reply = send(edge, "/execute/upload", {"a": "x" * 900_000}, KEY)
                require("/upload/900008-bytes" in reply[1], reply)


def private(work: Exports) -> None:
    library, pages = work.library("private", []), work.new_folder("pages")
    (pages / "deploy.md").write_text(
        f"# The {PRIVATE_WORD} service\n\nDeploy it on Mondays.\n"
    )
    work.host(library, "index", "add", pages, "--name", TEAM)
    with check("a private set that is not named changes no byte of the file"):
        files = (
            work.export("unnamed", library),
            work.export("guide", work.empty_library),
        )
        require(files[0].read_bytes() == files[1].read_bytes(), "the files differ")
    for name, options in [("unnamed", []), ("named", ["--include-set", TEAM])]:
        with (
            work.wasmtime(work.export(name, library, *options)) as edge,
            check(f"a private set, {name}, is {'served' if options else 'absent'}"),
        ):
            url = f"docs://{TEAM}/deploy"
            found, page = hits(edge, PRIVATE_WORD), call(edge, FETCH, url=url)
            require(any(hit["url"] == url for hit in found) == bool(options), found)
            require(("Mondays" in json.dumps(page)) == bool(options), page)


def example(work: Exports) -> None:
    composed = work.folder / "composed.wasm"
    server = work.export("server", work.empty_library)
    work.passes(work.options.compose, work.options.example, server, composed)
    with (
        work.wasmtime(composed) as edge,
        check("the example component searches through the typed interface"),
    ):
        status, text = send(edge, "/?q=minimal+api")
        require(status == 200 and "/aspnet/core/" in text, text)
        require(send(edge, "/")[0] == 400, "an empty query was not refused")


def main() -> None:
    every = (guide, private, learn, gateway, example, jco, clients, sets)
    parts = {p.__name__: p for p in every}
    parser = argparse.ArgumentParser(description=__doc__)
    for name, meaning in [
        ("host", "the dotnet-docs or host program"),
        ("eval", "the eval program"),
        ("stand-in", "eval's learn-stand-in program"),
        ("wasmtime", "the stock wasmtime program"),
        ("jco", "node_modules/.bin/jco"),
        ("example", "the module of component/example"),
        ("compose", "the program of host/examples/compose.rs"),
        ("corpus", "the unpacked documentation sets"),
        ("shared", "holds corpus/docsets.json and queries/dev.jsonl"),
    ]:
        parser.add_argument(f"--{name}", type=existing, required=True, help=meaning)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.set_defaults(quick=False)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Exports(options, Path(folder))
        for name in options.only:
            with check(f"{name}: exporting and serving", is_setup=True):
                parts[name](work)
    finish()


if __name__ == "__main__":
    main()
