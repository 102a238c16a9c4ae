#!/usr/bin/env python3
"""Check that the SDK's type and member names reach Learn whole.

api/Oracle.cs prints seeded random members. Each one's `Type` and `Type.Member`
are searched for with an empty library, several names to a search, and the
stand-in for Learn must be asked for each. Type parameters are left out.
A --count above the number of members covers every type that has a member.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from check_api import Member, Server, sample
from sites import script_live_page

sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))

from learn import Learn, stand_in

# A search sends at most 20 words.
NAMES_IN_A_SEARCH = 15


def names_of(members: list[Member]) -> list[str]:
    """Return each type's name and each `Type.Member`, once."""
    names = []
    for member in members:
        name = re.sub(r"<[^>]*>", "", member.name)
        names += [name.rpartition(".")[0], name]
    return list(dict.fromkeys(names))


def lost(server: Server, learn: Learn, names: list[str]) -> list[str]:
    """Search for the names together, and return those that did not arrive."""
    learn.forget()
    server.call("search_dotnet_docs", query=" ".join(names))
    arrived: set[str] = set()
    for request in learn.requests():
        parameters = parse_qs(urlsplit(request.partition("\n")[0]).query)
        arrived.update(" ".join(parameters.get("search", [])).lower().split())
    # A search ignores case, and the underscores at a name's edges.
    arrived = {word.strip("_") for word in arrived}
    return [name for name in names if name.lower().strip("_") not in arrived]


def check(server: Server, learn: Learn, names: list[str]) -> bool:
    """Print each name that is not sent whole and then the total."""
    faults = 0
    for start in range(0, len(names), NAMES_IN_A_SEARCH):
        for name in lost(server, learn, names[start : start + NAMES_IN_A_SEARCH]):
            # A long search drops small words such as `When`, so each gets its own.
            if lost(server, learn, [name]):
                print(f"not sent whole: {name}")
                faults += 1
    print(f"sent whole: {len(names) - faults} of {len(names)} names")
    return faults == 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--host", type=Path, required=True, help="the server's binary")
    parser.add_argument(
        "--stand-in", type=Path, required=True, help="eval's learn-stand-in program"
    )
    parser.add_argument(
        "--dotnet-root",
        type=Path,
        required=True,
        help="folder that holds sdk/ and packs/, directly or under lib/dotnet/",
    )
    parser.add_argument("--count", type=int, default=1000, help="members to sample")
    args = parser.parse_args()
    if args.count < 1:
        parser.error("--count must be at least 1")
    for program in (args.host, args.stand_in):
        if not program.is_file():
            parser.error(f"no such file: {program}")
    root: Path = args.dotnet_root.resolve()
    if not (root / "sdk").is_dir():
        root = root / "lib" / "dotnet"
    # The caller's settings could take the server offline, or give it a project.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("DOTNET_DOCS_") and not name.lower().endswith("_proxy")
    }

    with (
        tempfile.TemporaryDirectory() as work,
        stand_in(args.stand_in.resolve()) as learn,
    ):
        members = sample(root, Path(work), ["--count", str(args.count), "--protected"])
        script_live_page(learn)
        host = [str(args.host.resolve()), "--data-dir", str(Path(work) / "data")]
        host += ["--learn-url", learn.origin, "--cache-seconds", "0", "--stdio"]
        with subprocess.Popen(
            host,
            cwd=work,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            return 0 if check(Server(process), learn, names_of(members)) else 1


if __name__ == "__main__":
    sys.exit(main())
