"""Builds the solutions of fixtures/projects, and records what the compiler was given.

Each fixture is one text file, in which a line `-- PATH --` starts a file. As loose
project files they would make this checkout look like a .NET workspace to the server.
Packages come only from a folder that is filled here.
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

from check_api import newest

FIXTURES = Path(__file__).resolve().parent / "fixtures" / "projects"
NUGET_CONFIG = """\
<configuration>
  <packageSources>
    <clear />
    <add key="local" value="feed" />
  </packageSources>
</configuration>
"""
NUSPEC = """\
<package xmlns="http://schemas.microsoft.com/packaging/2013/05/nuspec.xsd">
  <metadata>
    <id>{name}</id>
    <version>{version}</version>
    <authors>See the assemblies</authors>
    <description>Files of the .NET SDK, packed for a check.</description>
  </metadata>
</package>
"""


@dataclass(frozen=True)
class Solution:
    name: str
    sdk: int
    # What `dotnet build` is given.
    targets: tuple[str, ...]
    # What the server is given as --project. Without one, it is only started in the folder.
    opened: str | None = None
    # Whether all that it compiles against is where the server can find it.
    is_provable: bool = True


SOLUTIONS = (
    Solution("shop", 10, ("Shop.slnx",)),
    Solution("artifacts", 8, ("Depot.sln",)),
    Solution("moved", 8, ("Customs.App/Customs.App.csproj",)),
    Solution("targets", 10, ("Radar.slnx",)),
    Solution("filter", 8, ("Planning.slnf",), opened="Planning.slnf"),
    Solution("scripts", 10, ("report.cs", "serve.cs")),
    Solution("classic", 8, ("Ledger.sln",), is_provable=False),
)


@dataclass(frozen=True)
class Compilation:
    """One project for one framework, as MSBuild handed it to the compiler."""

    solution: str
    # Relative to the solution's folder.
    project: str
    framework: str
    has_other_frameworks: bool
    assembly: str
    symbols: list[str]
    sources: list[str]
    references: list[str]
    is_provable: bool


def unpack(name: str, folder: Path) -> None:
    text = (FIXTURES / f"{name}.txt").read_text("utf-8")
    _, *parts = re.split(r"^-- (.+) --\n", text, flags=re.MULTILINE)
    for path, content in zip(parts[::2], parts[1::2], strict=True):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content, "utf-8")


class Builder:
    """A folder with a feed, a home folder that holds the NuGet cache, and the solutions."""

    def __init__(self, folder: Path, roots: dict[int, Path]) -> None:
        self.folder = folder
        self.roots = roots
        self.home = folder / "home"
        self.feed = folder / "feed"

    def build_all(self) -> None:
        self.home.mkdir(parents=True)
        self.feed.mkdir()
        (self.folder / "nuget.config").write_text(NUGET_CONFIG)
        self.pack_reference_packs()
        self.pack_real_assemblies()
        self.pack_fixtures()
        for solution in SOLUTIONS:
            self.build(solution)

    def compilations(self) -> list[Compilation]:
        return [
            self.read_record(solution, record)
            for solution in SOLUTIONS
            for record in sorted(self.records(solution).iterdir())
        ]

    def records(self, solution: Solution) -> Path:
        return self.folder / "records" / solution.name

    def read_record(self, solution: Solution, record: Path) -> Compilation:
        values: dict[str, list[str]] = {}
        for line in record.read_text("utf-8").splitlines():
            key, _, value = line.partition("=")
            values.setdefault(key, []).append(value)
        project = Path(values["project"][0]).relative_to(self.folder / solution.name)
        return Compilation(
            solution=solution.name,
            project=project.as_posix(),
            framework=values["framework"][0],
            has_other_frameworks=" " in values["frameworks"][0],
            assembly=values["assembly"][0],
            symbols=values["symbols"][0].split(),
            sources=values["source"],
            references=values["reference"],
            is_provable=solution.is_provable,
        )

    def dotnet(self, sdk: int, cwd: Path, *arguments: str, **properties: str) -> None:
        # MSBuild reads variables as properties, so the fixtures need no settings of ours.
        variables = {
            "PATH": os.defpath,
            "HOME": str(self.home),
            "DOTNET_ROOT": str(self.roots[sdk]),
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
            "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
            "DOTNET_NOLOGO": "1",
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            # These processes are too short-lived to repay optimising their code.
            "DOTNET_TieredPGO": "0",
            "MSBUILDDISABLENODEREUSE": "1",
            "CustomAfterMicrosoftCommonTargets": str(FIXTURES / "record.targets"),
            "DisableTransitiveFrameworkReferenceDownloads": "true",
            "NuGetAudit": "false",
            "RunAnalyzers": "false",
            "UseAppHost": "false",
            "UseSharedCompilation": "false",
            **properties,
        }
        command = ["nice", str(self.roots[sdk] / "dotnet"), *arguments]
        # A file-based program is built in one process already, and takes no such option.
        command += [] if arguments[1].endswith(".cs") else ["-maxCpuCount:1"]
        done = subprocess.run(
            command, cwd=cwd, env=variables, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            sys.exit(f"{done.stdout}{done.stderr}{' '.join(command)} failed in {cwd}")

    def pack_files(self, name: str, version: str, files: dict[str, Path]) -> None:
        with zipfile.ZipFile(self.feed / f"{name}.{version}.nupkg", "w") as package:
            package.writestr(
                f"{name}.nuspec", NUSPEC.format(name=name, version=version)
            )
            for place, file in files.items():
                package.writestr(place, file.read_bytes())

    def pack_reference_packs(self) -> None:
        """SDK 10 restores older frameworks' packs. SDK 8's get the versions that it asks for."""
        props = (
            newest(self.roots[10] / "sdk")
            / "Microsoft.NETCoreSdk.BundledVersions.props"
        )
        patch = re.findall(
            r'TargetingPackVersion="(8\.[\d.]+)"', props.read_text("utf-8")
        )[0]
        versions = {
            "Microsoft.NETCore.App.Ref": patch,
            "NETStandard.Library.Ref": "2.1.0",
        }
        for name, version in versions.items():
            pack = newest(self.roots[8] / "packs" / name)
            files = [
                *pack.glob("ref/*/*"),
                *pack.glob("data/*"),
                *pack.rglob("analyzers/**/*.dll"),
            ]
            places = {file.relative_to(pack).as_posix(): file for file in files}
            self.pack_files(name, version, places)

    def pack_real_assemblies(self) -> None:
        """Large APIs by other authors. The two SDKs' System.CommandLine differ widely."""
        for name, version, sdk in (
            ("Newtonsoft.Json", "13.0.0", 8),
            ("System.CommandLine", "1.0.0", 8),
            ("System.CommandLine", "2.0.0", 10),
        ):
            assembly = newest(self.roots[sdk] / "sdk") / f"{name}.dll"
            self.pack_files(name, version, {f"lib/net{sdk}.0/{name}.dll": assembly})

    def pack_fixtures(self) -> None:
        folder = self.folder / "packages"
        unpack("packages", folder)
        for version, target in (("1.0.0", "Packages.slnx"), ("2.0.0", "Version2.slnf")):
            options = [f"-p:Version={version}", f"-p:PackageOutputPath={self.feed}"]
            self.dotnet(10, folder, "pack", target, *options)

    def build(self, solution: Solution) -> None:
        folder = self.folder / solution.name
        unpack(solution.name, folder)
        properties = {"RecordFolder": str(self.records(solution))}
        if solution.name == "moved":
            (folder / "lib").mkdir()
            assembly = newest(self.roots[8] / "sdk") / "NuGet.Versioning.dll"
            shutil.copy(assembly, folder / "lib")
        if solution.name == "classic":
            # Only nuget.exe restores packages.config, and this is what it does.
            with zipfile.ZipFile(self.feed / "Harbor.Core.1.0.0.nupkg") as package:
                package.extractall(folder / "packages" / "Harbor.Core.1.0.0")
            stand_in = newest(self.roots[8] / "packs" / "NETStandard.Library.Ref")
            properties["FrameworkPathOverride"] = str(
                stand_in / "ref" / "netstandard2.1"
            )
        for target in solution.targets:
            self.dotnet(solution.sdk, folder, "build", target, **properties)
