#!/usr/bin/env python3
"""Time the first look-up in a solution of 200 projects and 300 packages.

Prints the figures as Markdown. Exits 1 if a reply is wrong; a missed target is only
marked. Needs Linux and the .NET 10 SDK, and no network.
"""

import argparse
import hashlib
import json
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from clients import Json, call, stdio
from processes import BenchError, Command, run
from report import Row, Target, figure, hardware, table
from workspace import existing

PROJECTS, PACKAGES = 200, 300
FRAMEWORK, VERSION = "net10.0", "1.0.0"
# How many of every 50 packages have each number of types.
PACKAGE_SIZES = [20] * 40 + [150] * 9 + [1000]
PROJECT_SIZE = 20
MEMBERS = 10
# Every assembly's name is as long as this one, so that it can be overwritten in place.
PLACEHOLDER = "Template000"
FIRST_STARTS, LATER_STARTS = 3, 9
COLUMNS = ("Measure", "Median", "Slowest", "Target", "Met")
METHOD = f"""\
- The solution is generated, not restored or built. Its assets files have the format that NuGet
  writes. The compiler builds one assembly of each size, and each package and project gets a copy
  with a name and a namespace of its own.
- A package has 20, 150 or 1,000 types of {MEMBERS} members, with XML documentation. The reference
  packs are the SDK's, and every tenth project uses ASP.NET Core.
- A time runs from starting the process, through the handshake, to the reply. A first start has a
  new home folder; the SDK, the packages and the solution are in the page cache.
- The look-up is of a name that does not exist, with no `project`. Denying it needs every
  reference of every project, so a reply that did not wait for them fails the run."""


@dataclass(eq=False)
class Library:
    """A package or a project."""

    name: str
    is_project: bool
    dependencies: list["Library"] = field(default_factory=list)
    is_web: bool = False

    @property
    def key(self) -> str:
        return f"{self.name}/{VERSION}"

    def closure(self) -> list["Library"]:
        found: dict[str, Library] = {}
        waiting = list(self.dependencies)
        while waiting:
            library = waiting.pop()
            if library.name not in found:
                found[library.name] = library
                waiting += library.dependencies
        return [found[name] for name in sorted(found)]


def plan() -> tuple[list[Library], list[Library]]:
    """Packages and projects. Most depend on a few early ones, as real ones do."""
    chance = random.Random(1)
    packages: list[Library] = []
    for number in range(PACKAGES):
        common = packages[: number // 3]
        dependencies = chance.sample(common, min(2, len(common)))
        packages.append(Library(f"Vendor.P{number:03}", False, dependencies))
    projects: list[Library] = []
    for number in range(PROJECTS):
        shared = [project for project in projects[: number // 2] if not project.is_web]
        # Between them, the projects use every package.
        used = dict.fromkeys([*packages[number::PROJECTS], *chance.sample(packages, 4)])
        dependencies = [*used, *chance.sample(shared, min(3, len(shared)))]
        projects.append(Library(f"Estate.M{number:03}", True, dependencies, number % 10 == 9))
    return packages, projects


def source(types: int) -> Iterator[str]:
    yield f"using System.Threading; using System.Threading.Tasks; namespace {PLACEHOLDER};"
    for number in range(types):
        yield f"/// <summary>Keeps the entries of ledger {number} in order.</summary>"
        yield f"public class Ledger{number} {{"
        for member in range(MEMBERS):
            yield f'/// <summary>Posts to column {member} of a <see cref="Ledger{number}"/>.'
            yield '/// </summary><param name="entry">The text to post.</param>'
            yield '/// <param name="token">Cancels the posting.</param>'
            parameters = "string entry, CancellationToken token = default"
            yield f"public Task<int> Post{member}Async({parameters}) => null;"
        yield "}"


class Generator:
    def __init__(self, folder: Path, dotnet_root: Path) -> None:
        self.folder, self.dotnet_root = folder, dotnet_root
        self.cache, self.solution = folder / "packages", folder / "solution"

    def template(self, types: int, suffix: str) -> Path:
        return self.folder / "templates" / str(types) / f"{PLACEHOLDER}{suffix}"

    def compile(self, types: int) -> None:
        code = self.template(types, ".cs")
        code.parent.mkdir(parents=True)
        code.write_text("\n".join(source(types)))
        pack = max(self.dotnet_root.glob(f"packs/Microsoft.NETCore.App.Ref/*/ref/{FRAMEWORK}"))
        compiler = max(self.dotnet_root.glob("sdk/10.*/Roslyn/bincore/csc.dll"))
        assembly = code.with_suffix(".dll")
        command: Command = [
            *("nice", self.dotnet_root / "dotnet", compiler, code, "-nologo", "-target:library"),
            *(f"-r:{pack}/System.Runtime.dll", f"-out:{assembly}"),
            f"-doc:{code.with_suffix('.xml')}",
        ]
        run(command, code.parent)

    def copy(self, types: int, name: str, folder: Path, *suffixes: str) -> None:
        assert len(name) == len(PLACEHOLDER)
        folder.mkdir(parents=True, exist_ok=True)
        for suffix in suffixes:
            content = self.template(types, suffix).read_bytes()
            renamed = content.replace(PLACEHOLDER.encode(), name.encode())
            (folder / f"{name}{suffix}").write_bytes(renamed)

    def write_package(self, package: Library, types: int) -> None:
        folder = self.cache / package.key.lower()
        self.copy(types, package.name, folder / "lib" / FRAMEWORK, ".dll", ".xml")
        (folder / f"{package.name.lower()}.nuspec").write_text(
            f"<package><metadata><id>{package.name}</id><version>{VERSION}</version>"
            "</metadata></package>"
        )
        origin = {"version": 2, "source": str(self.folder / "feed")}
        (folder / ".nupkg.metadata").write_text(json.dumps(origin))

    def project_file(self, project: Library) -> Path:
        return self.solution / project.name / f"{project.name}.csproj"

    def write_project(self, project: Library) -> None:
        items = [
            f'<ProjectReference Include="../{each.name}/{each.name}.csproj" />'
            if each.is_project
            else f'<PackageReference Include="{each.name}" Version="{VERSION}" />'
            for each in project.dependencies
        ]
        file = self.project_file(project)
        file.parent.mkdir(parents=True)
        file.write_text(
            f'<Project Sdk="Microsoft.NET.Sdk{".Web" if project.is_web else ""}">'
            f"<PropertyGroup><TargetFramework>{FRAMEWORK}</TargetFramework></PropertyGroup>"
            f"<ItemGroup>{''.join(items)}</ItemGroup></Project>"
        )
        for number in range(PROJECT_SIZE):
            code = f"namespace {project.name};\npublic class Ledger{number} {{ }}\n"
            file.with_name(f"Ledger{number}.cs").write_text(code)

    def write_outputs(self, project: Library) -> None:
        folder = self.project_file(project).parent
        (folder / "obj").mkdir()
        assets = json.dumps(self.assets(project), indent=2)
        (folder / "obj" / "project.assets.json").write_text(assets)
        for output in ("obj/Debug/{}", "obj/Debug/{}/ref", "bin/Debug/{}"):
            self.copy(PROJECT_SIZE, project.name, folder / output.format(FRAMEWORK), ".dll")

    def assets(self, project: Library) -> Json:
        file, closure = self.project_file(project), project.closure()
        referenced = [str(self.project_file(d)) for d in project.dependencies if d.is_project]
        shared = ["Microsoft.NETCore.App", *["Microsoft.AspNetCore.App"] * project.is_web]
        alias = {"framework": FRAMEWORK, "targetAlias": FRAMEWORK}
        restore = {
            "projectUniqueName": str(file),
            "projectName": project.name,
            "projectPath": str(file),
            "packagesPath": f"{self.cache}/",
            "outputPath": f"{file.parent}/obj/",
            "projectStyle": "PackageReference",
            "originalTargetFrameworks": [FRAMEWORK],
            "sources": {str(self.folder / "feed"): {}},
            "frameworks": {
                FRAMEWORK: {
                    **alias,
                    "projectReferences": {path: {"projectPath": path} for path in referenced},
                }
            },
        }
        framework = {
            **alias,
            "dependencies": {
                each.name: {"target": "Package", "version": f"[{VERSION}, )"}
                for each in project.dependencies
                if not each.is_project
            },
            "frameworkReferences": {name: {"privateAssets": "all"} for name in shared},
            # SDK 10 lists about this many in every file.
            "packagesToPrune": {f"System.Pruned{n}": "(,4.3.32767]" for n in range(270)},
        }
        return {
            "version": 4,
            "targets": {FRAMEWORK: {each.key: target_entry(each) for each in closure}},
            "libraries": {each.key: library_entry(each) for each in closure},
            "projectFileDependencyGroups": {
                FRAMEWORK: [f"{each.name} >= {VERSION}" for each in project.dependencies]
            },
            "packageFolders": {f"{self.cache}/": {}},
            "project": {
                "version": VERSION,
                "restore": restore,
                "frameworks": {FRAMEWORK: framework},
            },
        }

    def write(self) -> None:
        for types in {*PACKAGE_SIZES, PROJECT_SIZE}:
            self.compile(types)
        packages, projects = plan()
        for number, package in enumerate(packages):
            self.write_package(package, PACKAGE_SIZES[number % len(PACKAGE_SIZES)])
        for project in projects:
            self.write_project(project)
        listed = (f'<Project Path="{each.name}/{each.name}.csproj" />' for each in projects)
        (self.solution / "Estate.slnx").write_text(f"<Solution>{''.join(listed)}</Solution>")
        # Last, since a restore or a build that is older than its inputs proves nothing.
        for project in projects:
            self.write_outputs(project)

    def megabytes(self, pattern: str) -> str:
        files = [*self.cache.rglob(pattern), *self.solution.rglob(pattern)]
        return f"{sum(file.stat().st_size for file in files) / 1e6:.0f} MB"


def target_entry(library: Library) -> Json:
    if library.is_project:
        entry: Json = {"type": "project", "framework": ".NETCoreApp,Version=v10.0"}
        files: Json = {f"bin/placeholder/{library.name}.dll": {}}
    else:
        entry = {"type": "package"}
        files = {f"lib/{FRAMEWORK}/{library.name}.dll": {"related": ".xml"}}
    dependencies = {each.name: VERSION for each in library.dependencies}
    return {**entry, "dependencies": dependencies, "compile": files, "runtime": files}


def library_entry(library: Library) -> Json:
    if library.is_project:
        path = f"../{library.name}/{library.name}.csproj"
        return {"type": "project", "path": path, "msbuildProject": path}
    files = [".nupkg.metadata", f"{library.name.lower()}.nuspec"]
    files += [f"lib/{FRAMEWORK}/{library.name}{suffix}" for suffix in (".dll", ".xml")]
    path = library.key.lower()
    return {"sha512": "A" * 86 + "==", "type": "package", "path": path, "files": files}


def generated(folder: Path, dotnet_root: Path) -> Generator:
    """Writes the solution, unless this very script has written it there before."""
    generator = Generator(folder, dotnet_root)
    digest = hashlib.sha256(Path(__file__).read_bytes() + bytes(folder)).hexdigest()
    stamp = folder / f"done-{digest[:16]}"
    if not stamp.exists():
        shutil.rmtree(folder, ignore_errors=True)
        generator.write()
        stamp.touch()
    return generator


def start(host: Path, generator: Generator, home: Path) -> float:
    """Seconds to the first reply."""
    command: Command = [
        *("env", f"DOTNET_ROOT={generator.dotnet_root}", f"NUGET_PACKAGES={generator.cache}"),
        *(host, "--stdio", "--project", generator.solution),
    ]
    began = time.perf_counter()
    with stdio(command, home) as client:
        denial = client.text(call("lookup_dotnet_api", name="HttpClient.PostNothingAsync"))
        taken = time.perf_counter() - began
        if not re.match(r"No API named |`.+?` has no member ", denial):
            raise BenchError(f"the first reply is no denial: {denial[:400]!r}")
        project = f"Estate.M{(PACKAGES - 1) % PROJECTS:03}"
        for name in (f"Vendor.P{PACKAGES - 1}.Ledger1.Post1Async", "HttpClient.GetAsync"):
            client.ask(call("lookup_dotnet_api", name=name, project=project), '"URL: ')
    return taken


def row(measure: str, times: list[float], most: float) -> Row:
    median = statistics.median(times)
    verdict = Target(f"under {most} s", most=most).cells(median)
    return measure, figure(median, "s"), figure(max(times), "s"), *verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", type=existing, required=True, help="the release binary")
    parser.add_argument("--dotnet-root", type=existing, required=True, help="the .NET 10 SDK")
    parser.add_argument("--work", type=Path, help="keeps the generated solution between runs")
    options = parser.parse_args()
    print(f"{hardware()}.")
    with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
        folder = (options.work or Path(scratch)).absolute() / "large-solution"
        try:
            generator = generated(folder, options.dotnet_root)
            print(
                f"\n{PROJECTS} projects and {PACKAGES} packages, generated:"
                f" {generator.megabytes('project.assets.json')} of assets files,"
                f" {generator.megabytes('Vendor.*.dll')} of packages' assemblies,"
                f" {generator.megabytes('*.xml')} of XML.",
                flush=True,
            )
            homes = [Path(tempfile.mkdtemp(dir=scratch)) for _ in range(FIRST_STARTS)]
            first = [start(options.host, generator, home) for home in homes]
            later = [start(options.host, generator, homes[-1]) for _ in range(LATER_STARTS)]
        except BenchError as error:
            print(f"failed: {error}", file=sys.stderr)
            return 1
    rows = [row("First start to first look-up", first, 3), row("A later start", later, 0.3)]
    print(f"\n{table(COLUMNS, rows)}\n\n{METHOD}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
