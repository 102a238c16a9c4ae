#!/usr/bin/env python3
"""Write a release from built binaries.

Each target gets an archive, an MCPB bundle and a NuGet package. The release as
a whole gets the NuGet package that points at those, the installers, the MCP
registry's server.json and SHA256SUMS. No binary is run, so one machine can
package every target, and the same input gives the same bytes.
"""

import argparse
import gzip
import hashlib
import io
import json
import platform
import re
import stat
import sys
import tarfile
import time
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
DOCUMENTS = [ROOT / "README.md", ROOT / "LICENSE", HERE / "NOTICE.txt"]
COMMAND = "dotnet-docs"
PROJECT = "dotnet-docs-mcp"
TITLE = ".NET documentation"
# The MCP registry allows 100 characters.
DESCRIPTION = (
    "Search and read .NET documentation, API reference and samples, online or offline."
)
AUTHORS = f"{PROJECT} contributors"
KEYWORDS = ["dotnet", "csharp", "documentation", "mcp"]
OFFLINE_HELP = (
    "Contact no documentation site; answer from the library and the built-in guide."
)
REGISTRY_SCHEMA = (
    "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
)
WORKSPACE = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"][
    "package"
]
VERSION: str = WORKSPACE["version"]
LICENSE: str = WORKSPACE["license"]
# Claude Desktop unpacks a bundle without its modes, and does so again at each update.
RUN_BIT_SCRIPT = '[ -x "$0" ] || chmod u+x "$0"; exec "$0" --stdio'
# 1 January 2000, on every member of every archive.
TIMESTAMP = 946_684_800

Files = dict[str, bytes]
PROGRAMS = {COMMAND, "eval"}


@dataclass(frozen=True)
class Target:
    """One platform, as Rust, .NET and MCPB each name it."""

    triple: str
    rid: str
    system: str

    @property
    def exe(self) -> str:
        return ".exe" if self.system == "win32" else ""

    @property
    def stem(self) -> str:
        return f"{PROJECT}-{VERSION}-{self.triple}"

    @property
    def archive(self) -> str:
        return self.stem + (".zip" if self.system == "win32" else ".tar.gz")


TARGETS = {
    target.triple: target
    for target in [
        Target("x86_64-unknown-linux-gnu", "linux-x64", "linux"),
        Target("aarch64-unknown-linux-gnu", "linux-arm64", "linux"),
        Target("x86_64-apple-darwin", "osx-x64", "darwin"),
        Target("aarch64-apple-darwin", "osx-arm64", "darwin"),
        Target("x86_64-pc-windows-msvc", "win-x64", "win32"),
    ]
}


def this_target() -> Target:
    machine = platform.machine().lower()
    machine = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
    for target in TARGETS.values():
        if target.system == sys.platform and target.triple.startswith(f"{machine}-"):
            return target
    sys.exit(f"{sys.platform} on {machine} is not one of: {', '.join(TARGETS)}")


def mode(name: str) -> int:
    return 0o755 if name.rpartition("/")[2].removesuffix(".exe") in PROGRAMS else 0o644


def as_zip(files: Files) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name, time.gmtime(TIMESTAMP)[:6])
            member.create_system = 3  # Unix, or readers ignore the mode.
            member.external_attr = (stat.S_IFREG | mode(name)) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def as_tar(files: Files) -> bytes:
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode, member.mtime = len(data), mode(name), TIMESTAMP
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(output.getvalue(), compresslevel=6, mtime=TIMESTAMP)


def as_json(value: object) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()


def as_xml(body: str) -> bytes:
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'.encode()


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Release:
    """What every package says of the project."""

    documents: Files
    repository: str | None
    registry_name: str | None

    @property
    def downloads(self) -> str:
        return (
            f"{self.repository}/releases/download/v{VERSION}" if self.repository else ""
        )

    def archive(self, target: Target, programs: Files) -> bytes:
        files = {
            f"{target.stem}/{name}": data
            for name, data in (programs | self.documents).items()
        }
        return as_zip(files) if target.archive.endswith(".zip") else as_tar(files)

    def bundle(self, target: Target, program: bytes) -> bytes:
        """One for each target, since a manifest cannot choose by processor."""
        entry = f"server/{COMMAND}{target.exe}"
        installed = "${__dirname}/" + entry
        start: dict[str, object] = {"command": installed, "args": ["--stdio"]}
        if target.system != "win32":
            start = {"command": "/bin/sh", "args": ["-c", RUN_BIT_SCRIPT, installed]}
        offline = {
            "type": "boolean",
            "title": "Offline",
            "description": OFFLINE_HELP,
            "default": False,
        }
        manifest = {
            "manifest_version": "0.3",
            "name": COMMAND,
            "display_name": TITLE,
            "version": VERSION,
            "description": DESCRIPTION,
            "author": {"name": AUTHORS},
            "license": LICENSE,
            "keywords": KEYWORDS,
            "server": {
                "type": "binary",
                "entry_point": entry,
                "mcp_config": {
                    **start,
                    "env": {"DOTNET_DOCS_OFFLINE": "${user_config.offline}"},
                },
            },
            "tools_generated": True,
            "user_config": {"offline": offline},
            "compatibility": {"platforms": [target.system]},
        }
        if self.repository:
            manifest["repository"] = {"type": "git", "url": self.repository}
        return as_zip(
            {"manifest.json": as_json(manifest), entry: program} | self.documents
        )

    def nupkg(self, name: str, types: list[str], files: Files) -> bytes:
        files = files | self.documents
        if self.registry_name:
            # The registry takes this line as proof that the package is ours.
            files["README.md"] += (
                f"\n<!-- mcp-name: {self.registry_name} -->\n".encode()
            )
        metadata = [
            f"<id>{name}</id>",
            f"<version>{VERSION}</version>",
            f"<authors>{AUTHORS}</authors>",
            f"<description>{escape(DESCRIPTION)}</description>",
            f'<license type="expression">{LICENSE}</license>',
            f"<licenseUrl>https://licenses.nuget.org/{LICENSE}</licenseUrl>",
            "<readme>README.md</readme>",
            f"<tags>{' '.join(KEYWORDS)}</tags>",
            "<packageTypes>",
            *(f'<packageType name="{kind}" />' for kind in types),
            "</packageTypes>",
        ]
        if self.repository:
            metadata.append(
                f'<repository type="git" url={quoteattr(self.repository)} />'
            )
        files[f"{name}.nuspec"] = as_xml(
            '<package xmlns="http://schemas.microsoft.com/packaging/2013/05/nuspec.xsd">'
            f"<metadata>{''.join(metadata)}</metadata></package>"
        )
        # A .nupkg is an Open Packaging Conventions file, which lists its parts.
        opc = "http://schemas.openxmlformats.org/package/2006"
        parts = "".join(
            f'<Override PartName="/{part}" ContentType="application/octet" />'
            for part in files
        )
        files["[Content_Types].xml"] = as_xml(
            f'<Types xmlns="{opc}/content-types"><Default Extension="rels" '
            f'ContentType="application/vnd.openxmlformats-package.relationships+xml" />'
            f"{parts}</Types>"
        )
        files["_rels/.rels"] = as_xml(
            f'<Relationships xmlns="{opc}/relationships"><Relationship Id="manifest" '
            f'Target="/{name}.nuspec" '
            'Type="http://schemas.microsoft.com/packaging/2010/07/manifest" />'
            "</Relationships>"
        )
        return as_zip(files)

    def native_tool(self, target: Target, program: bytes) -> bytes:
        folder, entry = f"tools/any/{target.rid}", COMMAND + target.exe
        settings = as_xml(
            f'<DotNetCliTool Version="2"><Commands><Command Name="{COMMAND}" '
            f'EntryPoint="{entry}" Runner="executable" /></Commands></DotNetCliTool>'
        )
        files = {
            f"{folder}/DotnetToolSettings.xml": settings,
            f"{folder}/{entry}": program,
        }
        return self.nupkg(f"{COMMAND}.{target.rid}", ["DotnetToolRidPackage"], files)

    def pointer_tool(self, targets: list[Target]) -> bytes:
        """What users name. The SDK follows it to the package for their machine."""
        natives = "".join(
            f'<RuntimeIdentifierPackage RuntimeIdentifier="{target.rid}" '
            f'Id="{COMMAND}.{target.rid}" />'
            for target in targets
        )
        settings = as_xml(
            f'<DotNetCliTool Version="2"><Commands><Command Name="{COMMAND}" />'
            "</Commands>"
            f"<RuntimeIdentifierPackages>{natives}</RuntimeIdentifierPackages>"
            "</DotNetCliTool>"
        )
        files = {"tools/any/any/DotnetToolSettings.xml": settings}
        if not self.registry_name:
            return self.nupkg(COMMAND, ["DotnetTool"], files)
        return self.nupkg(
            COMMAND,
            ["DotnetTool", "McpServer"],
            files | {".mcp/server.json": self.server({})},
        )

    def server(self, bundles: Files) -> bytes:
        stdio = {"transport": {"type": "stdio"}}
        offline = {
            "name": "DOTNET_DOCS_OFFLINE",
            "description": OFFLINE_HELP,
            "format": "boolean",
            "default": "false",
        }
        tool: dict[str, object] = {
            "registryType": "nuget",
            "identifier": COMMAND,
            "version": VERSION,
            "runtimeHint": "dnx",
            "packageArguments": [{"type": "positional", "value": "--stdio"}],
            "environmentVariables": [offline],
        }
        downloads = [
            {
                "registryType": "mcpb",
                "identifier": f"{self.downloads}/{name}",
                "fileSha256": sha256(data),
            }
            for name, data in bundles.items()
        ]
        return as_json(
            {
                "$schema": REGISTRY_SCHEMA,
                "name": self.registry_name,
                "title": TITLE,
                "description": DESCRIPTION,
                "version": VERSION,
                "repository": {"url": self.repository, "source": "github"},
                "packages": [
                    tool | stdio,
                    *(download | stdio for download in downloads),
                ],
            }
        )

    def installer(self, name: str) -> bytes:
        source = (HERE / name).read_text("utf-8")
        return (
            source.replace("@VERSION@", VERSION)
            .replace("@DOWNLOADS@", self.downloads)
            .encode()
        )

    def files(self, folders: dict[Target, Path]) -> Files:
        files: Files = {}
        for target, folder in folders.items():
            programs = {
                name + target.exe: (folder / (name + target.exe)).read_bytes()
                for name in sorted(PROGRAMS)
            }
            program = programs[COMMAND + target.exe]
            files[target.archive] = self.archive(target, programs)
            files[f"{target.stem}.mcpb"] = self.bundle(target, program)
            files[f"{COMMAND}.{target.rid}.{VERSION}.nupkg"] = self.native_tool(
                target, program
            )
        files[f"{COMMAND}.{VERSION}.nupkg"] = self.pointer_tool(list(folders))
        files |= {name: self.installer(name) for name in ["install.sh", "install.ps1"]}
        if self.registry_name:
            files["server.json"] = self.server(
                {name: data for name, data in files.items() if name.endswith(".mcpb")}
            )
        files["SHA256SUMS"] = "".join(
            f"{sha256(files[name])}  {name}\n" for name in sorted(files)
        ).encode()
        return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "binaries",
        nargs="+",
        type=Path,
        metavar="DIR",
        help="a folder with dotnet-docs and eval, for this machine unless "
        "the folder is named after a Rust target",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="a new or empty folder"
    )
    parser.add_argument(
        "--repository",
        metavar="URL",
        help="the GitHub repository whose releases will hold the files",
    )
    parser.add_argument(
        "--namespace",
        help="the MCP registry namespace, io.github.OWNER; server.json needs it",
    )
    parser.add_argument(
        "--tag", help="fail unless this is `v` and the version in Cargo.toml"
    )
    args = parser.parse_args()

    if args.tag not in (None, f"v{VERSION}"):
        parser.error(f"the tag is {args.tag}, but Cargo.toml has version {VERSION}")
    # The URL goes into both installers, so it may hold nothing that a shell reads.
    if args.repository and not re.fullmatch(
        r"https://[\w.-]+/[\w.-]+/[\w.-]+/?", args.repository, re.ASCII
    ):
        parser.error("--repository must be like https://github.com/OWNER/NAME")
    if args.namespace and not (
        args.repository and re.fullmatch(r"[a-zA-Z0-9.-]+", args.namespace)
    ):
        parser.error("--namespace must be like io.github.OWNER, and needs --repository")
    folders = {
        TARGETS.get(folder.name) or this_target(): folder for folder in args.binaries
    }
    if len(folders) < len(args.binaries):
        parser.error(
            f"two folders are for one target; name each after one of: "
            f"{', '.join(TARGETS)}"
        )
    if args.out.is_dir() and any(args.out.iterdir()):
        parser.error(
            f"{args.out} is not empty, and SHA256SUMS would not cover what it holds"
        )

    try:
        release = Release(
            documents={path.name: path.read_bytes() for path in DOCUMENTS},
            repository=args.repository.rstrip("/").removesuffix(".git")
            if args.repository
            else None,
            registry_name=f"{args.namespace}/{COMMAND}" if args.namespace else None,
        )
        files = release.files(folders)
        args.out.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (args.out / name).write_bytes(data)
            print(f"{len(data):>12,}  {name}")
    except OSError as error:
        sys.exit(f"error: {error}")
    if not args.namespace:
        print("server.json is left out, since it needs --repository and --namespace.")


if __name__ == "__main__":
    main()
