#!/usr/bin/env python3
"""Check the server with the official Python client, on both transports and in both eras.

Usage: python clients.py HOST_BINARY
"""

import asyncio
import json
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import checks
from checks import require
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import INVALID_PARAMS, TextContent

FIXTURES = Path(__file__).resolve().parent / "fixtures"
# The revision that each of the client's modes must arrive at.
ERAS = {"legacy": "2025-11-25", "auto": "2026-07-28"}
TIMEOUT_SECONDS = 120
ENV = {k: v for k, v in os.environ.items() if not k.startswith("DOTNET_DOCS_")}
ENV["DOTNET_DOCS_OFFLINE"] = "true"


@dataclass
class Call:
    name: str
    arguments: dict[str, object]
    isError: bool
    pattern: str
    results: int | None = None


CALLS = [Call(**call) for call in json.loads((FIXTURES / "calls.json").read_bytes())]


async def check(name: str, body: Awaitable[object]) -> None:
    with checks.check(name):
        await asyncio.wait_for(body, TIMEOUT_SECONDS)


async def lists_tools(client: Client, version: str) -> None:
    require(client.protocol_version == version, client.protocol_version)
    info = client.server_info
    require(info and info.name == "dotnet-docs", info)
    require("search_dotnet_docs" in (client.instructions or ""), client.instructions)
    names = sorted(tool.name for tool in (await client.list_tools()).tools)
    require(names == sorted({call.name for call in CALLS}), names)


async def make(client: Client, call: Call) -> None:
    result = await client.call_tool(call.name, call.arguments)
    text = "\n".join(b.text for b in result.content if isinstance(b, TextContent))
    require(result.is_error == call.isError and re.search(call.pattern, text), result)
    if call.results is None:
        require(result.structured_content is None, result)
    else:
        hits = result.structured_content["results"]
        require(len(hits) == call.results, hits)
        require(all(hit["url"] in text for hit in hits), result)


async def refuses_unknown_tool(client: Client) -> None:
    try:
        result = await client.call_tool("no_such_tool")
    except MCPError as error:
        require(error.code == INVALID_PARAMS, error)
    else:
        raise AssertionError(result)


async def check_client(client: Client, label: str, version: str) -> None:
    await check(f"{label}: connects and lists the tools", lists_tools(client, version))
    for call in CALLS:
        outcome = "fails" if call.isError else "succeeds"
        name = f"{label}: {call.name} {json.dumps(call.arguments)} {outcome}"
        await check(name, make(client, call))
    name = f"{label}: an unknown tool is a protocol error"
    await check(name, refuses_unknown_tool(client))
    name = f"{label}: calls made at once each get their own reply"
    await check(name, asyncio.gather(*(make(client, call) for call in CALLS)))


@asynccontextmanager
async def running(*command: str) -> AsyncIterator[asyncio.subprocess.Process]:
    process = await asyncio.create_subprocess_exec(
        *command,
        env=ENV,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def endpoint(server: asyncio.subprocess.Process) -> str:
    log = ""
    while server.stderr and (line := await server.stderr.readline()):
        log += line.decode()
        if found := re.search(r"Listening on (\S+)", log):
            return found[1]
    raise RuntimeError(f"the host stopped: {log}")


async def run(host: str, folder: str) -> None:
    data = ["--data-dir", str(Path(folder, "data"))]
    api = str(FIXTURES / "Contoso.Widgets.xml")
    async with running(host, "index", "add", api, *data) as indexer:
        output = await asyncio.wait_for(indexer.communicate(), TIMEOUT_SECONDS)
        require(indexer.returncode == 0, output)
    async with running(host, "--http", "127.0.0.1:0", *data) as server:
        targets: dict[str, StdioServerParameters | str] = {
            "stdio": StdioServerParameters(
                command=host, args=["--stdio", *data], env=ENV, cwd=folder
            ),
            "HTTP": await asyncio.wait_for(endpoint(server), TIMEOUT_SECONDS),
        }
        for transport, target in targets.items():
            for mode, version in ERAS.items():
                client = Client(target, mode=mode, read_timeout_seconds=TIMEOUT_SECONDS)
                async with client:
                    await check_client(client, f"{version}, {transport}", version)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with checks.check("set-up", is_setup=True), tempfile.TemporaryDirectory() as folder:
        asyncio.run(run(str(Path(sys.argv[1]).resolve()), folder))
    checks.finish()


if __name__ == "__main__":
    main()
