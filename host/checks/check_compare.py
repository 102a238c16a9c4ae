#!/usr/bin/env python3
"""Check `compare` against the SDK's own ApiCompat.

It compares the reference packs of each pair of SDKs, and two versions of
fixtures/Versions.cs as packages. Every break that only one side reports must be
of a kind that docs/upgrades.md explains. A project that is built against the
older package must then be told what it uses.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import xml.etree.ElementTree as ET
from collections import Counter
from itertools import combinations, count
from pathlib import Path
from zipfile import ZipFile

from checks import check, finish, require

SOURCE = Path(__file__).resolve().parent / "fixtures" / "Versions.cs"
PACKS = ("Microsoft.NETCore.App.Ref", "Microsoft.AspNetCore.App.Ref")
# .NET 9 took these from ASP.NET Core's pack into the runtime's.
MOVED = "System.IO.Pipelines."
NO_SOURCES = "<configuration><packageSources><clear/></packageSources></configuration>"
PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<TargetFramework>net10.0</TargetFramework><Nullable>enable</Nullable>
</PropertyGroup><ItemGroup>{}</ItemGroup></Project>"""
API_COMPAT = """<Project>
<UsingTask TaskName="ValidateAssembliesTask" AssemblyFile=
 "$(MSBuildSDKsPath)/Microsoft.NET.Sdk/tools/net10.0/Microsoft.DotNet.ApiCompat.Task.dll"/>
<Target Name="Compare"><ValidateAssembliesTask
 LeftAssemblies="$(Old)" RightAssemblies="$(New)"
 RoslynAssembliesPath="$(MSBuildToolsPath)/Roslyn/bincore"
 EnableRuleCannotChangeParameterName="true"
 GenerateSuppressionFile="true" SuppressionOutputFile="$(Out)"/></Target></Project>"""
CALLER = """class Caller : Versions.IContract
{ void Run(Versions.Members m) { m.Dropped(); m.Settable = 1; m.Discouraged(); } }
[Versions.Tag(Level = Versions.Level.Low, Old = 1, Inherited = 2)]
class Heir : Versions.Middle { public override void Hook() { } }"""
# The source that was written for the older version still compiles.
COMPATIBLE = ("Raised.Put", "Defaults.Send", "Extensions.Blocked", "IChild")
# ApiCompat checks that binaries still load, and these break only source.
SOURCE_ONLY = re.compile(
    "now required|must be set|another value|passed differently|now read-only"
)


def plain(name: str) -> str:
    """Return a documentation ID or a C# name as dotted names alone."""
    name = re.split(r"[(~:$]", re.sub(r"^[A-Z]:", "", name))[0]
    while (shorter := re.sub(r"<[^<>]*>|`+\d+", "", name)) != name:
        name = shorter
    name = re.sub(r"(\w+)\.#ctor$", r"\1.\1", name)
    return re.sub(r"\.(get|set|add|remove)_(\w+)$", r".\2", name)


class Bench:
    """A scratch folder, in which the host and `dotnet` run."""

    def __init__(self, host: Path, root: Path, folder: Path) -> None:
        self.host = host
        self.root = root
        self.folder = folder
        (folder / "nuget.config").write_text(NO_SOURCES)
        (folder / "compat.proj").write_text(API_COMPAT)
        (folder / "empty").mkdir()

    def run(self, *command: str | Path) -> str:
        environment = os.environ | {
            "DOTNET_ROOT": str(self.root),
            "DOTNET_DOCS_OFFLINE": "true",
            "DOTNET_DOCS_DATA_DIR": str(self.folder / "data"),
            "NUGET_PACKAGES": str(self.folder / "packages"),
        }
        done = subprocess.run(
            command,
            cwd=self.folder / "empty",
            env=environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        require(done.returncode == 0, done.stdout + done.stderr)
        return done.stdout

    def build(self, name: str, source: str, items: str = "") -> Path:
        project = self.folder / name
        project.mkdir(parents=True)
        (project / f"{project.name}.csproj").write_text(PROJECT.format(items))
        (project / "Source.cs").write_text(source)
        self.run(self.root / "dotnet", "build", project, "--disable-build-servers")
        return project / "bin" / "Debug" / "net10.0"

    def api_compat(self, old: Path, new: Path) -> set[tuple[str, str]]:
        """Return the code and the plain name of each break."""
        out = self.folder / "suppressions.xml"
        out.unlink(missing_ok=True)
        properties = [f"-p:Old={old}", f"-p:New={new}", f"-p:Out={out}"]
        project = self.folder / "compat.proj"
        self.run(self.root / "dotnet", "msbuild", project, "-nr:false", *properties)
        found = list(ET.parse(out).getroot()) if out.exists() else []
        return {
            (one.findtext("DiagnosticId", ""), plain(one.findtext("Target", "")))
            for one in found
        }

    def compare(self, *arguments: str | Path) -> str:
        """Return the parts of a reply that come before its additions."""
        text = ""
        for page in count(1):
            reply = self.run(
                self.host, "compare", *arguments, f"--page={page}", "--json"
            )
            part = json.loads(reply)["markdown"]
            text += part
            if "## Added" in part or "Ask again with" not in part:
                break
        return text


def breaks_in(reply: str) -> dict[str, str]:
    """Return the line of each API that is listed as removed or changed."""
    lines = {}
    for section in reply.split("\n## "):
        if section.startswith(("Removed\n", "Changed\n")):
            for found in re.finditer(r"^- `([^`]+)`.*", section, re.MULTILINE):
                lines[plain(found[1])] = found[0]
    return lines


def agree(reply: str, theirs: set[tuple[str, str]]) -> None:
    """Require each disagreement to be of a known kind."""
    ours = breaks_in(reply)
    kinds = Counter[str]()
    unexplained = []
    for code, name in theirs:
        if name in ours or name.rpartition(".")[0] in ours:
            kinds["agreed"] += 1
        elif code in {"CP0003", "CP0004"}:
            kinds["an assembly's identity"] += 1
        elif name.startswith(MOVED):
            kinds["moved"] += 1
        else:
            unexplained.append(f"only ApiCompat: {code} {name}")
    names = {name for _, name in theirs}
    for name, line in ours.items():
        if name in names or name.rpartition(".")[0] in names:
            continue
        if SOURCE_ONLY.search(line):
            kinds["breaks only source"] += 1
        elif "now derives from" in line:
            kinds["an interface's new base"] += 1
        else:
            unexplained.append(f"only compare: {line}")
    print(f"     {dict(kinds)}")
    require(not unexplained, "\n".join(unexplained))


def check_packs(bench: Bench, roots: list[Path]) -> None:
    folders: dict[str, list[Path]] = {}
    for root in roots:
        for pack in PACKS:
            folder = max((root / "packs" / pack).glob("*/ref/net*"))
            bench.run(bench.host, "index", "add", folder.parent.parent)
            folders.setdefault(folder.name, []).append(folder)
    for old, new in combinations(folders, 2):
        with check(f"{old} to {new}"):
            theirs: set[tuple[str, str]] = set()
            for before, after in zip(folders[old], folders[new], strict=True):
                theirs |= bench.api_compat(before, after)
            reply = bench.compare(".NET", "--from", old, "--to", new)
            require("System.IO.Pipelines.Pipe" not in breaks_in(reply), reply)
            agree(reply, theirs)


def check_packages(bench: Bench) -> None:
    built = []
    for version, prefix in (("1.0.0", ""), ("2.0.0", "#define V2\n")):
        output = bench.build(f"{version}/Versions", prefix + SOURCE.read_text())
        package = bench.folder / f"Versions.{version}.nupkg"
        with ZipFile(package, "w") as archive:
            archive.write(output / "Versions.dll", "lib/net10.0/Versions.dll")
            archive.writestr(
                "Versions.nuspec",
                f"<package><metadata><id>Versions</id><version>{version}</version>"
                "</metadata></package>",
            )
        bench.run(bench.host, "index", "add", package)
        built.append(output / "Versions.dll")
    arguments = ("Versions", "--from", "1.0.0", "--to", "2.0.0")
    with check("two versions of a package"):
        reply = bench.compare(*arguments)
        for name in COMPATIBLE:
            require(f"Versions.{name}" not in breaks_in(reply), reply)
        for name in ("Defaults.Strict", "IGrown"):
            require(f"Versions.{name}" in breaks_in(reply), reply)
        agree(reply, bench.api_compat(built[0], built[1]))
    with check("what a project uses comes first"):
        bench.build("Shop", CALLER, f'<Reference Include="{built[0]}"/>')
        reply = bench.compare(*arguments, "--project", bench.folder / "Shop")
        first = reply.partition("## In your projects")[2].partition("\n## ")[0]
        found = set(re.findall(r" Shop: `Versions\.([^`]+)`", first))
        used = {"Members.Dropped", "Members.Settable", "Members.Discouraged"}
        used |= {"TagAttribute.Old", "MarkAttribute.Inherited", "Level.Low"}
        require(found == used | {"IContract.Must", "Root.Hook"}, reply)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", type=Path, required=True)
    parser.add_argument("roots", type=Path, nargs="+", help="SDKs, with 10 last")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.host.resolve(), options.roots[-1], Path(folder))
        with check("the packages", is_setup=True):
            check_packages(bench)
        with check("the reference packs", is_setup=True):
            check_packs(bench, options.roots)
    finish()


if __name__ == "__main__":
    main()
