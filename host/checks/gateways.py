"""Puts the real gateway before an API, and speaks JSON in which numbers keep their digits."""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from checks import require

SECONDS = 120
Json = Any


@dataclass(frozen=True)
class Number:
    """A JSON number as it was written, so that 1.10 is not 1.1."""

    digits: str

    def __repr__(self) -> str:
        return self.digits


def loads(text: str | bytes) -> Json:
    return json.loads(text, parse_int=Number, parse_float=Number)


def dumps(value: Json) -> str:
    if isinstance(value, Number):
        return value.digits
    if isinstance(value, list):
        return f"[{','.join(map(dumps, value))}]"
    if isinstance(value, dict):
        fields = (f"{dumps(name)}:{dumps(field)}" for name, field in value.items())
        return f"{{{','.join(fields)}}}"
    return json.dumps(value, ensure_ascii=False)


def send(url: str, body: Json = None) -> str:
    """The reply to a GET, or to a POST of `body`. No proxy is asked."""
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc, timeout=SECONDS)
    try:
        if body is None:
            connection.request("GET", parts.path)
        else:
            headers = {"Content-Type": "application/json"}
            connection.request("POST", parts.path, dumps(body).encode(), headers)
        return connection.getresponse().read().decode()
    finally:
        connection.close()


@contextmanager
def listening(
    command: Sequence[str | Path], folder: Path, variables: dict[str, str]
) -> Iterator[str]:
    """Runs a server that picks its own port, and gives its origin."""
    log = folder / f"{Path(command[0]).name}.log"
    deadline = time.monotonic() + SECONDS
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, cwd=folder, env=variables, stdout=output, stderr=output
        ) as process,
    ):
        try:
            announcement = r"(?i)listening on:? (http://127\.0\.0\.1:\d+)\D"
            while not (found := re.search(announcement, log.read_text("utf-8"))):
                is_starting = process.poll() is None and time.monotonic() < deadline
                require(is_starting, log.read_text("utf-8"))
                time.sleep(0.05)
            yield found[1]
        finally:
            process.kill()


@dataclass(frozen=True)
class Result:
    text: str
    is_error: bool


@dataclass(frozen=True)
class Gateway:
    origin: str
    # Each tool's `http` route in the catalog.
    routes: dict[str, Json]
    # What `catalog generate` printed.
    report: str

    def ask(self, method: str, params: Json) -> Json:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        reply = loads(send(f"{self.origin}/mcp", message))
        require("result" in reply, reply)
        return reply["result"]

    def schemas(self) -> dict[str, Json]:
        """The input schema of each tool, as a client is told it."""
        page = self.ask("tools/list", {})
        tools = page["tools"]
        while "nextCursor" in page:
            page = self.ask("tools/list", {"cursor": page["nextCursor"]})
            tools += page["tools"]
        return {tool["name"]: tool["inputSchema"] for tool in tools}

    def call(self, tool: str, arguments: Json) -> Result:
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})
        return Result(result["content"][0]["text"], result.get("isError", False))


@contextmanager
def gateway(host: Path, folder: Path, *generate: str | Path) -> Iterator[Gateway]:
    """Serves every operation of a document. `generate` is given to `catalog generate`."""
    variables = {
        "PATH": os.defpath,
        "HOME": str(folder),
        "DOTNET_DOCS_OFFLINE": "true",
        "DOTNET_DOCS_DATA_DIR": str(folder / "data"),
    }

    def catalog(*arguments: str | Path) -> str:
        done = subprocess.run(
            [host, "catalog", *arguments],
            cwd=folder,
            env=variables,
            capture_output=True,
            text=True,
            timeout=SECONDS,
            check=False,
        )
        require(done.returncode == 0, done.stderr)
        return done.stdout + done.stderr

    report = catalog("generate", *generate, "--all", "-o", "catalog.json")
    catalog("keygen", "-o", "key")
    catalog("sign", "catalog.json", "--key", "key")
    routes = json.loads((folder / "catalog.json").read_bytes())["routes"]
    options = ["--catalog", "catalog.json", "--public-key", "key.pub"]
    command: list[str | Path] = [host, "--http", "127.0.0.1:0", *options]
    with listening(command, folder, variables) as origin:
        yield Gateway(origin, {name: routes[name]["http"] for name in routes}, report)
