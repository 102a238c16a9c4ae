"""Starts and stops servers, and reads their use of the machine from /proc."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
MIB = 1 << 20
Command = Sequence[str | Path]


class BenchError(Exception):
    """A program did not do what was being measured."""


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    port: int
    log: Path

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def environment(command: Command, home: Path) -> dict[str, str]:
    """Nothing is inherited, so no proxy, setting or installed SDK sways a figure."""
    return {
        "PATH": os.defpath,
        "HOME": str(home),
        **({} if "--learn-url" in command else {"DOTNET_DOCS_OFFLINE": "true"}),
        "FASTMCP_CHECK_FOR_UPDATES": "off",
        "NODE_ENV": "production",
    }


def run(command: Command, home: Path) -> str:
    done = subprocess.run(
        command,
        cwd=home,
        env=environment(command, home),
        capture_output=True,
        timeout=600,
        check=False,
    )
    if done.returncode != 0:
        words = " ".join(map(str, command))
        raise BenchError(f"`{words}` exited with {done.returncode}: {done.stderr[-500:]!r}")
    return done.stdout.decode()


@contextmanager
def running(command: Command, home: Path, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    pipe, variables = subprocess.PIPE, environment(command, home)
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            command, cwd=home, env=variables, stdin=pipe, stdout=pipe, stderr=errors
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def listening(command: Command, port: int, home: Path) -> Iterator[Server]:
    log, deadline = home / f"{port}.log", time.monotonic() + 120
    with running(command, home, log) as process:
        while True:
            if process.poll() is not None or time.monotonic() > deadline:
                raise BenchError(f"{command[0]} did not listen: {log.read_text()[-500:]}")
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield Server(process, port, log)


def memory(pid: int, *fields: str) -> float:
    """The sum of fields of /proc/PID/status, in MiB."""
    lines = (line.split() for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return sum(int(words[1]) for words in lines if words[0].rstrip(":") in fields) / 1024


def private_memory(pid: int) -> float:
    """Leaves out pages of files, which are shared and which the kernel can drop."""
    return memory(pid, "RssAnon", "RssShmem", "VmSwap")


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def program(name: str) -> str:
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if found is None:
        raise BenchError(f"{name} is not installed")
    return found


def nginx(root: Path, home: Path) -> AbstractContextManager[Server]:
    """Serves the files of `root`, and a fixed item under /items/."""
    port = free_port()
    text = (HERE / "nginx.conf").read_text().replace("@ADDRESS@", f"127.0.0.1:{port}")
    config = home / f"{port}.conf"
    config.write_text(text.replace("@ROOT@", str(root)))
    return listening([program("nginx"), "-e", "stderr", "-p", home, "-c", config], port, home)
