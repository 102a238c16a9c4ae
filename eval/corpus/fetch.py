#!/usr/bin/env python3
"""Fetch public documentation at pinned commits, into the layout that the checks read.

It writes corpus/NAME.tar.xz for each set, and corpus/docsets.json, which lists them.
An archive that is there already is kept, so a run that was stopped can be resumed.

The result is not the corpus of the published figures. The sets `dotnet` and
`aspnetcore` are left out: their English was extracted from a Spanish translation, by
a converter that is not part of this project. The other sets keep their sample code,
which that corpus has only for `ef`.
"""

import argparse
import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path, PurePosixPath
from typing import Any

HERE = Path(__file__).resolve().parent
# Most of a repository's bytes, and nothing that is indexed.
MEDIA = {".gif", ".jpeg", ".jpg", ".mp4", ".pdf", ".png", ".pptx", ".svg", ".vsdx", ".webp", ".zip"}  # fmt: skip
DocSet = dict[str, Any]


def git(repository: Path, *arguments: str | Path) -> None:
    subprocess.run(["git", "-C", repository, *arguments], check=True)


def export_commit(docset: DocSet, repository: Path) -> Path:
    """Returns a tar file of the set's commit, under a folder with the set's name."""
    commit = docset["commit"]
    exported = repository / "commit.tar"
    git(repository, "fetch", "--quiet", "--depth=1", docset["repository"], commit)
    git(repository, "archive", f"--prefix={docset['name']}/", "-o", exported, commit)
    return exported


def pack(exported: Path, archive: Path) -> None:
    """Keeps regular files other than media. The archive appears only when it is whole."""
    partial = archive.with_suffix(".partial")
    with tarfile.open(exported) as whole, tarfile.open(partial, "w:xz") as kept:
        for member in whole:
            is_media = PurePosixPath(member.name).suffix.lower() in MEDIA
            if member.isfile() and not is_media:
                kept.addfile(member, whole.extractfile(member))
    partial.replace(archive)


def fetch(docset: DocSet, archive: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        repository = Path(folder)
        git(repository, "init", "--quiet", "--bare")
        pack(export_commit(docset, repository), archive)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=HERE.parents[2] / "shared",
        help="default: `shared` beside the checkout, where the checks look",
    )
    parser.add_argument(
        "--docsets",
        type=Path,
        default=HERE / "docsets.json",
        help="the repositories and their commits",
    )
    parser.add_argument("names", nargs="*", help="the sets to fetch (default: all)")
    options = parser.parse_args()

    docsets: list[DocSet] = json.loads(options.docsets.read_bytes())
    unknown = set(options.names) - {docset["name"] for docset in docsets}
    if unknown:
        parser.error(f"no such set: {', '.join(sorted(unknown))}")
    corpus: Path = options.out / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)

    status = 0
    for docset in docsets:
        name = docset["name"]
        archive = corpus / docset["archive"]
        if options.names and name not in options.names:
            continue
        if archive.exists():
            print(f"{name}: already there")
        elif docset["text"] != "original":
            print(f"{name}: left out, since it was converted from a translation")
        else:
            try:
                fetch(docset, archive)
                print(f"{name}: fetched at {docset['commit']}")
            except subprocess.CalledProcessError:
                print(f"{name}: cannot fetch {docset['repository']}", file=sys.stderr)
                status = 1

    present = [docset for docset in docsets if (corpus / docset["archive"]).exists()]
    if present:
        (corpus / "docsets.json").write_text(json.dumps(present, indent=2), "utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main())
