#!/usr/bin/env python3
"""Run eval through HAProxy against two replicas, and stop one of them midway.

It passes if eval does, both replicas answered calls before the stop, the
stopped one exited cleanly, and the other answered more calls afterwards.
"""

import argparse
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

BALANCER = Path(__file__).resolve().parents[2] / "docs" / "deploy" / "haproxy.cfg"
# What each replica must answer before the stop, and the survivor after it.
CALLS = 100
ENV = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith("DOTNET_DOCS_")
} | {
    "DOTNET_DOCS_OFFLINE": "true",
    "no_proxy": "127.0.0.1",
    "NO_PROXY": "127.0.0.1",
}


class Failure(Exception):
    """The check did not pass."""


@contextmanager
def started(
    command: list[str | Path],
    log: Path,
    env: dict[str, str] = ENV,
    sockets: tuple[int, ...] = (),
) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=log.parent,
            env=env,
            pass_fds=sockets,
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_for(
    condition: Callable[[], object], process: subprocess.Popen[bytes], event: str
) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if process.poll() is not None:
            raise Failure(
                f"the process exited with {process.returncode} before {event}"
            )
        if time.monotonic() > deadline:
            raise Failure(f"two minutes passed before {event}")
        time.sleep(0.005)


class Replica:
    def __init__(self, stack: ExitStack, program: Path, folder: Path) -> None:
        log, self.audit = folder.with_suffix(".log"), folder.with_suffix(".jsonl")
        options: list[str | Path] = [
            "--behind-proxy",
            "--data-dir",
            folder,
            "--audit-file",
            self.audit,
        ]
        self.process = stack.enter_context(
            started([program, "--http", "127.0.0.1:0", *options], log)
        )
        listening = re.compile(r"http://(\S+)/mcp")
        wait_for(
            lambda: listening.search(log.read_text("utf-8")),
            self.process,
            f"{folder.name} listened",
        )
        self.address = listening.findall(log.read_text("utf-8"))[0]

    def calls(self) -> int:
        # The last line may be half written.
        records = map(json.loads, self.audit.read_bytes().split(b"\n")[:-1])
        return sum("tool" in record and record["outcome"] == "ok" for record in records)


def check(server: Path, evaluator: Path, haproxy: str, work: Path) -> str:
    with ExitStack() as stack:
        stopped, survivor = (
            Replica(stack, server, work / name) for name in ["replica-a", "replica-b"]
        )
        # HAProxy inherits a socket that listens, so there is no race for a port.
        with socket.create_server(("127.0.0.1", 0)) as front:
            url = f"http://127.0.0.1:{front.getsockname()[1]}/mcp"
            env = ENV | {
                "LISTEN": f"fd@{front.fileno()}",
                "REPLICA_A": stopped.address,
                "REPLICA_B": survivor.address,
            }
            stack.enter_context(
                started(
                    [haproxy, "-db", "-f", BALANCER],
                    work / "haproxy.log",
                    env,
                    (front.fileno(),),
                )
            )
        run = stack.enter_context(
            started(
                [evaluator, "--url", url, "--out", work / "report"], work / "eval.log"
            )
        )

        wait_for(
            lambda: min(stopped.calls(), survivor.calls()) >= CALLS,
            run,
            f"each replica answered {CALLS} calls",
        )
        stopped.process.terminate()
        if code := stopped.process.wait(timeout=60):
            raise Failure(f"after SIGTERM, the replica exited with {code}")
        before = survivor.calls()
        if code := run.wait(timeout=600):
            raise Failure(f"eval exited with {code}")
        after = survivor.calls() - before
        if after < CALLS:
            raise Failure(
                f"only {after} calls came after the stop, so it was not midway"
            )
        return (
            f"eval passed. The replicas answered {stopped.calls()} and {before} calls, "
            f"then one alone {after}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", type=Path, help="the dotnet-docs or host program")
    parser.add_argument("eval", type=Path, help="the eval program")
    args = parser.parse_args()
    haproxy = shutil.which("haproxy") or shutil.which("haproxy", path="/usr/sbin")
    if not haproxy:
        parser.error("haproxy is needed")
    with tempfile.TemporaryDirectory() as work:
        try:
            print(
                check(args.server.absolute(), args.eval.absolute(), haproxy, Path(work))
            )
        except (Failure, OSError, subprocess.TimeoutExpired) as error:
            for log in sorted(Path(work).glob("*.log")):
                print(
                    f"--- {log.name}\n{log.read_text('utf-8')[-4000:]}", file=sys.stderr
                )
            sys.exit(f"FAILED: {error}")


if __name__ == "__main__":
    main()
