"""Checks that `dotnet restore` and the host read the same loopback feed, and choose the same version."""

import argparse
import io
import json
import os
import subprocess
import tempfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from checks import check, finish, require

FIXTURES = Path(__file__).resolve().parents[1] / "tests/fixtures/api"
# Only an id of public words is sent, and `Contoso` is none.
ID = "Serilog.Widgets"
ASSEMBLY = "Contoso.Widgets.dll"
EDITIONS = {"1.0.0": "v1", "2.0.0": "v2", "3.0.0-rc.1": "v2"}
PROJECT = f"""<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework><NuGetAudit>false</NuGetAudit></PropertyGroup>
  <ItemGroup><PackageReference Include="{ID}" Version="*" /></ItemGroup>
</Project>"""
CONFIG = """<configuration><packageSources><clear />
  <add key="loopback" value="{}" allowInsecureConnections="true" />
</packageSources></configuration>"""

files: dict[str, bytes] = {}
requested: list[str] = []


class Feed(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        requested.append(self.path)
        body = files.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def package(version: str) -> bytes:
    fields = f"<id>{ID}</id><version>{version}</version><authors>A</authors><description>W</description>"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(
            f"{ID}.nuspec", f"<package><metadata>{fields}</metadata></package>"
        )
        assembly = FIXTURES / EDITIONS[version] / ASSEMBLY
        archive.write(assembly, f"lib/net10.0/{ASSEMBLY}")
    return buffer.getvalue()


def publish(base: str) -> None:
    lower = ID.lower()
    resources = [{"@id": f"{base}/flat/", "@type": "PackageBaseAddress/3.0.0"}]
    files["/index.json"] = json.dumps(
        {"version": "3.0.0", "resources": resources}
    ).encode()
    files[f"/flat/{lower}/index.json"] = json.dumps(
        {"versions": list(EDITIONS)}
    ).encode()
    for version in EDITIONS:
        files[f"/flat/{lower}/{version}/{lower}.{version}.nupkg"] = package(version)


def run(command: list[str], folder: Path, variables: dict[str, str]) -> str:
    environment = os.environ | variables
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    require(done.returncode == 0, done.stdout + done.stderr)
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", type=Path, required=True)
    parser.add_argument("--dotnet-root", type=Path, required=True)
    options = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Feed)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    base = f"http://127.0.0.1:{server.server_port}"
    index = f"{base}/index.json"
    publish(base)

    with tempfile.TemporaryDirectory() as scratch:
        app = Path(scratch, "app")
        empty = Path(scratch, "empty")
        app.mkdir()
        empty.mkdir()
        (app / "App.csproj").write_text(PROJECT)
        (app / "nuget.config").write_text(CONFIG.format(index))
        variables = {
            "DOTNET_ROOT": str(options.dotnet_root),
            "DOTNET_CLI_HOME": scratch,
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
            "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
            "NUGET_PACKAGES": str(Path(scratch, "nuget")),
            "NO_PROXY": "127.0.0.1",
            "DOTNET_DOCS_DATA_DIR": str(Path(scratch, "data")),
            "DOTNET_DOCS_OFFLINE": "false",
        }
        look_up = [
            str(options.host.resolve()),
            "--learn-url",
            base,
            "--nuget-url",
            index,
            "api",
        ]

        with check("the host downloads the newest stable version"):
            page = run([*look_up, "Widget.Fold", "--package", ID], empty, variables)
            require(f"{ID} 2.0.0" in page, page)
        with check("dotnet restore accepts the feed, and chooses the same version"):
            dotnet = str(options.dotnet_root / "dotnet")
            run(
                [dotnet, "restore", "--no-http-cache", "--disable-build-servers"],
                app,
                variables,
            )
            assets = json.loads((app / "obj/project.assets.json").read_text())
            require(list(assets["libraries"]) == [f"{ID}/2.0.0"], assets["libraries"])
        with check("the project's own version needs no request"):
            requested.clear()
            page = run([*look_up, "Widget.Fold", "--package", ID], app, variables)
            require(f"{ID} 2.0.0" in page and not requested, (page, requested))
        with check(
            "the feed that a package was restored from is asked for another version"
        ):
            page = run([*look_up, "Widget", "--package", f"{ID}@1"], app, variables)
            require(f"{ID} 1.0.0" in page, page)
    finish()


if __name__ == "__main__":
    main()
