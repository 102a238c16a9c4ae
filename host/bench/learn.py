"""Starts eval's stand-in for Learn, scripts it, and reads what it was asked.

eval/src/stand_in/script.rs describes a script.
"""

import json
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from processes import BenchError

CONTROL = "/_stand-in/"


@dataclass(frozen=True)
class Learn:
    port: int

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def control(self, name: str, body: object = None) -> Any:
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request("POST", CONTROL + name, json.dumps(body))
            response = connection.getresponse()
            text = response.read().decode()
        if response.status != 200:
            raise BenchError(f"the stand-in for Learn refused `{name}`: {text}")
        return json.loads(text)

    def script(self, **script: object) -> None:
        """Replaces the whole script."""
        self.control("script", script)

    def requests(self) -> list[str]:
        """Each request's target and headers, since `forget`."""
        return [f"{seen['target']}\n{seen['headers']}" for seen in self.control("requests")]

    def forget(self) -> None:
        self.control("forget")

    def injected(self) -> dict[str, int]:
        """How many requests got each fault."""
        return dict(self.control("injected"))


def reply(media_type: str, body: str) -> dict[str, object]:
    """A successful reply, for a script's `replies`."""
    return {"status": 200, "headers": [["content-type", media_type]], "body": body}


@contextmanager
def stand_in(program: Path) -> Iterator[Learn]:
    """The program stops when its input is closed, at the end of the block."""
    pipe = subprocess.PIPE
    with subprocess.Popen([program], stdin=pipe, stdout=pipe, text=True) as process:
        url = process.stdout.readline() if process.stdout else ""
        if not url:
            raise BenchError(f"{program} did not start")
        yield Learn(int(url.rpartition(":")[2]))
