"""The soak's sites: a faulty API, a key server, and the script of the stand-in for Learn."""

import asyncio
import json
import random
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import urlsplit

from learn import Learn, reply

JSON = "application/json"
LIVE_PAGES = "https://learn.microsoft.com/en-us/dotnet/only-live/page-"
# Few enough pages that the cache is full early, and its growth is not a leak's.
LIVE_PAGE_COUNT = 200
# Each fault's chance for a request. A stall lasts until the server gives up.
SHARED_FAULTS = {"500": 0.004, "reset": 0.004, "cut": 0.004, "garbage": 0.002, "slow": 0.002}
API_FAULTS = {**SHARED_FAULTS, "429": 0.004, "stall": 0.00002}
LEARN_FAULTS = {**SHARED_FAULTS, "sign-in": 0.004, "loop": 0.002, "429": 0.0005, "stall": 0.0002}
HARMLESS = ("none", "slow", "hold")

# From a request's target, the fault to inject, a media type and a body.
Site = Callable[[str], Awaitable[tuple[str, str, bytes]]]


def pick(faults: dict[str, float], chance: random.Random) -> str:
    return chance.choices([*faults, "none"], [*faults.values(), 1 - sum(faults.values())])[0]


def script_learn(learn: Learn, seed: int) -> None:
    """Gives it the live pages, each of which names itself, and its faults."""
    replies = {}
    for number in range(LIVE_PAGE_COUNT):
        url = f"{LIVE_PAGES}{number}"
        path = urlsplit(url).path
        text = f"---\ncanonicalUrl: {url}\n---\n# A page\n\nServed for {path};\n"
        replies[path] = reply("text/markdown", text)
    learn.script(replies=replies, faults=LEARN_FAULTS, seed=seed)


def response(status: int, media_type: str, body: bytes, header: str = "") -> bytes:
    head = f"HTTP/1.1 {status} X\r\nContent-Type: {media_type}\r\nContent-Length: {len(body)}\r\n"
    return f"{head}{header}\r\n".encode() + body


def spoiled(fault: str, whole: bytes) -> bytes:
    match fault:
        case "500" | "429":
            return response(int(fault), "text/plain", b"Not now.", "Retry-After: 1\r\n")
        case "garbage":
            return b"\x00\xffnot HTTP\r\n\r\n"
        case "cut":
            return whole[:-5]
        case "reset" | "stall":
            return b""
        case _:
            return whole


class StandIns:
    def __init__(self, jwks: bytes) -> None:
        self.jwks = jwks
        self.injected: Counter[str] = Counter()
        self.servers: list[asyncio.Server] = []
        # Calls of the variant `hold` wait here, so that they are surely pending.
        self.held, self.release = 0, asyncio.Event()

    async def keys(self, _: str) -> tuple[str, str, bytes]:
        return "none", JSON, self.jwks

    async def api(self, target: str) -> tuple[str, str, bytes]:
        """Echoes the path. The caller names the fault, and so knows what reply is due."""
        path, _, fault = target.partition("?variant=")
        if fault == "hold":
            self.held += 1
            await self.release.wait()
        return fault, JSON, json.dumps({"echo": f"{path};"}).encode()

    async def start(self, site: Site) -> str:
        """Returns the site's origin."""

        async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            fault = "none"
            with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
                while fault not in ("reset", "cut", "garbage", "stall"):
                    target = (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1].decode()
                    fault, media_type, body = await site(target)
                    self.injected[f"{site.__name__} {fault}"] += 1
                    if fault in ("slow", "stall"):
                        await (asyncio.sleep(0.2) if fault == "slow" else reader.read())
                    if writer.is_closing():
                        break
                    writer.write(spoiled(fault, response(200, media_type, body)))
            writer.close()

        self.servers.append(await asyncio.start_server(serve, "127.0.0.1", 0, backlog=1024))
        return f"http://127.0.0.1:{self.servers[-1].sockets[0].getsockname()[1]}"
