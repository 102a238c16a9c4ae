#!/usr/bin/env python3
"""Install a release in every way that it offers, and use what was installed.

Each installation is made outside the checkout, in an empty home, and must then
search, index a Markdown folder and serve over stdio. The only network used is
a file server on loopback.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from package import COMMAND, VERSION, as_zip, this_target

QUERY = "dependency injection service lifetimes"
PAGE = "# The quokka ledger\n\nStop the writer before you rotate the quokka ledger.\n"
PAGE_QUERY, PAGE_URL = "rotate the quokka ledger", "docs://handbook/ledger"
OLD_VERSION = "0.0.1"
WINDOWS = sys.platform == "win32"
EXE = ".exe" if WINDOWS else ""


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {complaint}")


class User:
    """An empty home, and commands run in it."""

    def __init__(self, home: Path) -> None:
        self.home = home
        ours = ("DOTNET_DOCS_", "XDG_", "NUGET_", "PSMODULEPATH")
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.upper().startswith(ours)
        }
        self.env |= dict.fromkeys(
            ["HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "DOTNET_CLI_HOME"],
            str(home),
        )
        self.env |= {
            "DOTNET_DOCS_OFFLINE": "true",
            "DOTNET_DOCS_DATA_DIR": str(home / "library"),
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
            "DOTNET_NOLOGO": "1",
            "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
            "DOTNET_ADD_GLOBAL_TOOLS_TO_PATH": "false",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
            "NO_PROXY" if WINDOWS else "no_proxy": "127.0.0.1",
        }

    def attempt(
        self, *command: str | Path, stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            input=stdin,
            cwd=self.home,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
            check=False,
        )

    def run(self, *command: str | Path, stdin: str = "") -> str:
        done = self.attempt(*command, stdin=stdin)
        words = " ".join(map(str, command))
        require(
            done.returncode == 0,
            f"`{words}` exited with {done.returncode}\n{done.stdout}{done.stderr}",
        )
        return done.stdout


@contextmanager
def new_user(check: str) -> Iterator[User]:
    # The space finds paths that are not quoted.
    with tempfile.TemporaryDirectory(prefix="new user ") as home:
        print(f"{check} ... ", end="", flush=True)
        yield User(Path(home).resolve())
        print("ok")


def search_over_stdio(user: User, query: str, *command: str | Path) -> list[str]:
    client = {"name": "check-packages", "version": VERSION}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "search_dotnet_docs", "arguments": {"query": query}},
        },
    ]
    output = user.run(
        *command,
        stdin="".join(
            json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in messages
        ),
    )
    results = {
        reply["id"]: reply.get("result")
        for reply in map(json.loads, output.splitlines())
    }
    require(
        results.get(1) and results.get(2),
        f"a request over stdio got no result:\n{output}",
    )
    require(
        results[1]["serverInfo"]["name"] == COMMAND,
        f"another server answered:\n{output}",
    )
    return [result["url"] for result in results[2]["structuredContent"]["results"]]


def check_search(user: User, *command: str | Path) -> None:
    output = user.run(*command, "search", QUERY)
    require(
        "https://learn.microsoft.com/" in output, f"a search found nothing:\n{output}"
    )
    require(
        "has no sentence model" not in output, "it was built without the sentence model"
    )


def check_use(user: User, program: Path, dotnet: str) -> None:
    version = user.run(program, "--version").strip()
    require(version == f"{COMMAND} {VERSION}", f"the program calls itself `{version}`")
    check_search(user, program)
    (user.home / "handbook").mkdir()
    (user.home / "handbook" / "ledger.md").write_text(PAGE, "utf-8")
    user.run(program, "index", "add", "handbook")
    require(
        PAGE_URL in user.run(program, "search", PAGE_QUERY),
        "the indexed page is not found",
    )
    require(
        PAGE_URL in search_over_stdio(user, PAGE_QUERY, program, "--stdio"),
        "the indexed page is not served",
    )
    # The SDK runs any `dotnet-NAME` on PATH as `dotnet NAME`.
    if program.stem == COMMAND:
        user.env["PATH"] = f"{program.parent}{os.pathsep}{user.env['PATH']}"
        check_search(user, dotnet, "docs")


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(QuietFiles, directory=str(folder))
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def check_installer(release: Path, shell: list[str], script: str, dotnet: str) -> None:
    source, destination = (
        ("--from", "--to") if script.endswith(".sh") else ("-From", "-To")
    )
    label, archive = f"{script} under {Path(shell[0]).stem}", this_target().archive
    with new_user(f"{label}, from its folder, twice") as user:
        folder = user.home / ("Programs/dotnet-docs" if WINDOWS else ".local/bin")
        for _ in range(2):
            require(
                "is not on your PATH" in user.run(*shell, release / script),
                "it does not say how to get on PATH",
            )
        names = sorted(path.name for path in folder.iterdir())
        require(
            names == sorted([COMMAND + EXE, f"{COMMAND}-eval{EXE}"]),
            f"it installed {names}",
        )
        user.run(folder / f"{COMMAND}-eval{EXE}", "--help")
        check_use(user, folder / (COMMAND + EXE), dotnet)
    with new_user(f"{label}, from a URL") as user, served(release) as url:
        user.run(
            *shell,
            shutil.copy(release / script, user.home),
            source,
            url,
            destination,
            "my tools",
        )
        check_search(user, user.home / "my tools" / (COMMAND + EXE))
    whole, sums = (
        (release / archive).read_bytes(),
        (release / "SHA256SUMS").read_bytes(),
    )
    # Unpacking ignores the byte at offset 4, so only the checksum can notice.
    corrupted = whole[:4] + bytes([whole[4] ^ 1]) + whole[5:]
    for fault, data, listed in [
        ("a corrupted archive", corrupted, sums),
        ("an unlisted archive", whole, b""),
    ]:
        with new_user(f"{label} refuses {fault}") as user:
            (user.home / archive).write_bytes(data)
            (user.home / "SHA256SUMS").write_bytes(listed)
            done = user.attempt(
                *shell, release / script, source, user.home, destination, "bin"
            )
            require(
                done.returncode != 0 and "checksum" in done.stderr,
                f"it said:\n{done.stdout}{done.stderr}",
            )
            require(
                not (user.home / "bin").exists(), "it installed something all the same"
            )


def check_tool(release: Path, dotnet: str) -> None:
    # With --source, no other feed is asked.
    with new_user("dotnet tool install") as user:
        user.run(
            dotnet,
            "tool",
            "install",
            "--global",
            COMMAND,
            "--version",
            VERSION,
            "--source",
            release,
        )
        # On Windows, the SDK chooses the shim's extension.
        (program,) = (user.home / ".dotnet" / "tools").glob(f"{COMMAND}*")
        check_use(user, program, dotnet)
    with new_user("dotnet tool exec, as dnx runs it") as user:
        command = [
            dotnet,
            "tool",
            "exec",
            f"{COMMAND}@{VERSION}",
            "--yes",
            "--source",
            str(release),
            "--",
            "--stdio",
        ]
        require(search_over_stdio(user, QUERY, *command), "a search found nothing")


def write_old_feed(release: Path, feed: Path) -> None:
    """The release's tool, under an earlier version."""
    feed.mkdir()
    for name in [COMMAND, f"{COMMAND}.{this_target().rid}"]:
        with zipfile.ZipFile(release / f"{name}.{VERSION}.nupkg") as package:
            files = {member: package.read(member) for member in package.namelist()}
        files[f"{name}.nuspec"] = files[f"{name}.nuspec"].replace(
            f"<version>{VERSION}<".encode(), f"<version>{OLD_VERSION}<".encode()
        )
        (feed / f"{name}.{OLD_VERSION}.nupkg").write_bytes(as_zip(files))


def check_tool_update(release: Path, dotnet: str) -> None:
    with new_user("an entry outlives dotnet tool update") as user:
        feed, tools = user.home / "feed", user.home / ".dotnet" / "tools"
        write_old_feed(release, feed)
        user.run(dotnet, "tool", "install", "--global", COMMAND, "--source", feed)
        (shim,) = tools.glob(f"{COMMAND}*")
        user.run(shim, "setup", "gemini")
        user.run(
            *(dotnet, "tool", "update", "--global", COMMAND),
            *("--version", VERSION, "--source", str(release)),
        )
        versions = [path.name for path in (tools / ".store" / COMMAND).iterdir()]
        require(versions == [VERSION], f"the store holds {versions}")

        settings = json.loads((user.home / ".gemini" / "settings.json").read_bytes())
        entry = settings["mcpServers"][COMMAND]
        require(".store" not in json.dumps(entry), f"the entry is {entry}")
        require(
            search_over_stdio(user, QUERY, entry["command"], *entry["args"]),
            "a search found nothing",
        )
        findings = json.loads(user.run(shim, "doctor", "--json"))["findings"]
        states = [each["status"] for each in findings if each.get("client") == "gemini"]
        require(states == ["ok"], f"doctor found {findings}")


def check_bundle(release: Path) -> None:
    with new_user("the MCPB bundle, run as its manifest says") as user:
        with zipfile.ZipFile(release / f"{this_target().stem}.mcpb") as bundle:
            for member in bundle.infolist():
                # As Claude Desktop leaves them, whatever modes the bundle has.
                Path(bundle.extract(member, user.home)).chmod(0o600)
        config = json.loads((user.home / "manifest.json").read_bytes())["server"][
            "mcp_config"
        ]
        user.env |= {
            name: value.replace("${user_config.offline}", "true")
            for name, value in config["env"].items()
        }
        command = [
            word.replace("${__dirname}", str(user.home))
            for word in [config["command"], *config["args"]]
        ]
        require(search_over_stdio(user, QUERY, *command), "a search found nothing")


def check_notices(release: Path) -> None:
    for path in release.iterdir():
        if path.name.endswith(".tar.gz"):
            with tarfile.open(path) as archive:
                names = archive.getnames()
        elif path.suffix in (".zip", ".mcpb", ".nupkg"):
            with zipfile.ZipFile(path) as package:
                names = package.namelist()
        else:
            continue
        require(
            "NOTICE.txt" in (Path(name).name for name in names),
            f"{path.name} has no NOTICE.txt",
        )


def check_sums(release: Path) -> None:
    listed = {
        name: digest
        for digest, name in map(
            str.split, (release / "SHA256SUMS").read_text().splitlines()
        )
    }
    files = [path for path in release.iterdir() if path.name != "SHA256SUMS"]
    actual = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files
    }
    require(
        listed == actual,
        f"SHA256SUMS is wrong about {sorted(dict(listed.items() ^ actual.items()))}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument(
        "release", nargs="?", type=Path, help="the folder that package.py wrote"
    )
    subject.add_argument(
        "--installed", type=Path, metavar="PATH", help="only use this program"
    )
    args = parser.parse_args()
    dotnet = shutil.which("dotnet", path=os.environ.get("DOTNET_ROOT")) or shutil.which(
        "dotnet"
    )
    if not dotnet:
        parser.error("the .NET 10 SDK is needed, on PATH or in DOTNET_ROOT")

    if args.installed:
        with new_user(str(args.installed)) as user:
            check_use(user, args.installed.absolute(), dotnet)
        return
    release = args.release.resolve()
    check_sums(release)
    check_notices(release)
    if not WINDOWS:
        check_installer(release, ["sh"], "install.sh", dotnet)
    for name in ["powershell", "pwsh"] if WINDOWS else ["pwsh"]:
        if shell := shutil.which(name):
            options = [
                "-NoProfile",
                "-NonInteractive",
                "-ExecutionPolicy",
                "Bypass",
                "-File",
            ]
            check_installer(release, [shell, *options], "install.ps1", dotnet)
        else:
            print(f"install.ps1 under {name} ... SKIPPED, since {name} is not on PATH")
    check_tool(release, dotnet)
    check_tool_update(release, dotnet)
    check_bundle(release)


if __name__ == "__main__":
    main()
