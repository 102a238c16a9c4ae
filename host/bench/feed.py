"""A NuGet feed on loopback, with two versions of one package."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from processes import HERE

# Only an id of public words is sent to a feed, and `Contoso` is none.
PACKAGE = "Serilog.Widgets"
OLD, NEW = "1.0.0", "2.0.0"
FIXTURES = {OLD: HERE.parent / "tests/fixtures/api/v1", NEW: HERE.parent / "tests/fixtures/api/v2"}


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def readme_mark(version: str) -> str:
    """Text that only this version's README has."""
    return f"This README came with {version}."


def write_package(path: Path, name: str, version: str, assemblies: Path) -> None:
    fields = (
        f"<id>{name}</id><version>{version}</version><authors>A</authors>"
        "<description>Widgets.</description><readme>README.md</readme>"
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{name}.nuspec", f"<package><metadata>{fields}</metadata></package>")
        archive.writestr("README.md", f"# Widgets\n\n{readme_mark(version)}\n")
        for file in assemblies.iterdir():
            archive.write(file, f"lib/net10.0/{file.name}")


def publish(root: Path, origin: str) -> None:
    name = PACKAGE.lower()
    for version, assemblies in FIXTURES.items():
        folder = root / "flat" / name / version
        folder.mkdir(parents=True)
        write_package(folder / f"{name}.{version}.nupkg", PACKAGE, version, assemblies)
    (root / "flat" / name / "index.json").write_text(json.dumps({"versions": list(FIXTURES)}))
    resources = [{"@id": f"{origin}/flat/", "@type": "PackageBaseAddress/3.0.0"}]
    (root / "index.json").write_text(json.dumps({"version": "3.0.0", "resources": resources}))


@contextmanager
def feed(root: Path) -> Iterator[str]:
    """Serves the package from the empty folder `root`, and gives the feed's URL."""
    handler = partial(QuietFiles, directory=str(root))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        origin = f"http://127.0.0.1:{server.server_port}"
        publish(root, origin)
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"{origin}/index.json"
        finally:
            server.shutdown()
