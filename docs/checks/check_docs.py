#!/usr/bin/env python3
"""Check the manual: run its commands, load its configurations and follow its links.

Each page gets a home and a working folder of its own, with small fixtures. Our
commands in `sh` blocks are run there, offline and in order; a server is started
on a free port, seen to listen, and stopped. Those in `console` blocks need a
network, so they are only given to the argument parser.
"""

import argparse
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parents[2]
SECONDS = 120
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
CARGO_RUN = re.compile(r"^cargo run (?:\S+ )*?-p host --(?= |$)")
OURS = re.compile(r"dotnet-docs(-eval)?( |$)")
# What reaches a network in spite of DOTNET_DOCS_OFFLINE.
ONLINE = re.compile(
    r"--(remote|record|endpoint|otlp-url)\b|--offline=|verify https?:|-eval .*--url\b"
)
ADDRESS = re.compile(r"(--http|--metrics)[ =]\S+")
PAGES = {
    "deploying.md": "# Deploy the billing service\n\n"
    "To deploy the billing service, tag a release and approve the pipeline.\n",
    "rollback.md": "# Roll back\n\n"
    "If the billing service fails its probes, deploy the previous tag.\n",
}


class Failure(Exception):
    """What was wrong with one command, configuration or link."""


@dataclass
class Workspace:
    """Where one page's commands run."""

    folder: Path
    environment: dict[str, str]

    def run(self, command: str) -> None:
        if ONLINE.search(command):
            raise Failure("it needs a network, so it belongs in a `console` block")
        self.execute(ADDRESS.sub(r"\1 127.0.0.1:0", command), "--http" in command)

    def parse(self, command: str) -> None:
        words = shlex.split(re.split(r"\s[|<>]", command)[0], comments=True)
        self.execute(shlex.join([*words, "--help"]))

    def load(self, configuration: str) -> None:
        (self.folder / "example.toml").write_text(configuration, encoding="utf-8")
        self.execute("dotnet-docs index list --config example.toml")

    def execute(self, command: str, is_server: bool = False) -> None:
        log = self.folder.parent / "output"
        with log.open("wb") as output:
            process = subprocess.Popen(
                ["bash", "-o", "pipefail", "-c", "exec " * is_server + command],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            if is_server:
                await_listener(process, log)
                process.terminate()
            if status := process.wait(SECONDS):
                raise Failure(f"exit code {status}")
        except (Failure, OSError, subprocess.TimeoutExpired) as error:
            tail = log.read_text(errors="replace")[-1500:]
            raise Failure(f"{error}\n{tail}") from error
        finally:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def await_listener(process: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        text = log.read_text(errors="replace")
        if found := re.search(r"Listening on http://127\.0\.0\.1:(\d+)/", text):
            socket.create_connection(("127.0.0.1", int(found[1])), SECONDS).close()
            return
        time.sleep(0.05)
    raise Failure("the server did not listen")


def prepare(home: Path, programs: Path, proxy: str, text: str) -> Workspace:
    folder = home / "work"
    (folder / "docs").mkdir(parents=True)
    for name, page in PAGES.items():
        (folder / "docs" / name).write_text(page, encoding="utf-8")
    shutil.copy(ROOT / "docs/demo/openapi.yaml", folder)
    shutil.copytree(ROOT / "host/tests/fixtures/api/v1", folder / "lib")
    # A page's sample queries are the files that its commands read.
    for language, body in FENCE.findall(text):
        if language in ("jsonl", "csv"):
            (folder / f"queries.{language}").write_text(body, encoding="utf-8")
    environment = {
        "PATH": f"{programs}{os.pathsep}{os.defpath}",
        "HOME": str(home),
        "TMPDIR": str(home),
        "DOTNET_DOCS_OFFLINE": "true",
        "http_proxy": proxy,
        "https_proxy": proxy,
        "no_proxy": "127.0.0.1,localhost",
    }
    return Workspace(folder, environment)


def commands(block: str) -> Iterator[str]:
    for line in re.sub(r"\\\n\s*", "", block).splitlines():
        command = CARGO_RUN.sub("dotnet-docs", line.removeprefix("$ "))
        if OURS.match(command):
            yield command


def anchors(page: Path) -> set[str]:
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def follow(page: Path, link: str) -> None:
    path, _, anchor = unquote(link).partition("#")
    target = (page.parent / path).resolve() if path else page
    if not target.exists():
        raise Failure("there is no such file")
    if anchor and target.suffix == ".md" and anchor not in anchors(target):
        raise Failure("there is no such heading")


def subjects(text: str) -> Iterator[tuple[str, str]]:
    """Each thing on a page that can be checked, after its kind."""
    for language, body in FENCE.findall(text):
        if language in ("sh", "console"):
            yield from ((language, command) for command in commands(body))
        elif language == "toml":
            yield language, body
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", text))
    for link in re.findall(r"\]\(([^)\s]+)\)", prose):
        if not re.match(r"\w+:", link):
            yield "link", link


def check(page: Path, home: Path, programs: Path, proxy: str) -> Iterator[bool]:
    text = page.read_text(encoding="utf-8")
    space = prepare(home, programs, proxy, text)
    actions = {"sh": space.run, "console": space.parse, "toml": space.load}
    for kind, subject in subjects(text):
        try:
            if kind == "link":
                follow(page, subject)
            else:
                actions[kind](subject)
        except Failure as failure:
            print(f"FAIL {page.relative_to(ROOT)}: {subject}\n{failure}")
            yield False
        else:
            yield True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host", type=Path, help="the host binary")
    parser.add_argument("eval", type=Path, help="the eval binary")
    args = parser.parse_args()

    results: list[bool] = []
    with tempfile.TemporaryDirectory() as temporary, socket.socket() as dead_end:
        # A proxy that never listens, so that a stray request stays on loopback.
        dead_end.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{dead_end.getsockname()[1]}"
        programs = Path(temporary) / "bin"
        programs.mkdir()
        # Copies, since eval looks for the host beside its own file.
        shutil.copy(args.host, programs / "dotnet-docs")
        shutil.copy(args.eval, programs / "dotnet-docs-eval")
        for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
            results += check(page, Path(temporary) / page.name, programs, proxy)
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
