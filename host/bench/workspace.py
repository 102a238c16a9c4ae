"""The inputs of a run, and the libraries that it builds in a temporary folder."""

import argparse
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from processes import Command, Server, free_port, listening, run

# 1,603 pages, a tenth of the ten .NET sets.
SMALL_SETS = ("aspnetcore", "ef", "maui", "nuget")
# In the reply to every search by a server that lacks the model.
NO_MODEL = "has no sentence model"
API_PACKS = ("Microsoft.NETCore.App.Ref", "Microsoft.AspNetCore.App.Ref")
API_NAMES = (
    "HttpClient", "HttpClient.GetAsync", "HttpRequestMessage", "JsonSerializer.Serialize",
    "JsonSerializerOptions", "Utf8JsonReader", "List<T>.Sort", "SortedSet<T>", "Enumerable.Where",
)  # fmt: skip


@dataclass(frozen=True)
class DocSet:
    name: str
    root: Path
    content: str
    base_url: str
    is_dotnet: bool
    page_count: int

    def add(self) -> Command:
        where = ["--content", self.content, "--base-url", self.base_url]
        return ["index", "add", self.root, "--name", self.name, *where]

    def pages(self) -> Iterator[Path]:
        for path in sorted((self.root / self.content).rglob("*.md")):
            is_include = "includes" in path.relative_to(self.root).parts
            if not is_include and path.name.lower() not in ("toc.md", "readme.md"):
                yield path

    def url(self, page: Path) -> str:
        path = page.relative_to(self.root / self.content).with_suffix("")
        return self.base_url + path.as_posix().lower()


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).absolute()


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--host", type=existing, required=True, help="the release binary")
    add("--corpus", type=existing, required=True, help="the unpacked documentation sets")
    add("--shared", type=existing, required=True, help="holds corpus/, queries/ and the samples")
    add("--dotnet-root", type=existing, help="a .NET SDK, for its API reference")
    add("--quick", action="store_true", help="tiny inputs, only to check the scripts")
    return parser


class Workspace:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.is_quick: bool = options.quick
        self.home = self.new_folder("home")
        # A copy, so that a build meanwhile cannot change what is measured.
        self.binary = Path(shutil.copy(options.host, folder / "host"))
        listed = json.loads((options.shared / "corpus/docsets.json").read_bytes())
        self.sets = [
            DocSet(
                s["name"],
                options.corpus / s["name"],
                s["content_root"],
                s["base_url"],
                s["dotnet"],
                s["pages"],
            )
            for s in listed
            if not self.is_quick or s["name"] in ("ef", "nuget", "semantic-kernel")
        ]
        self.dotnet_sets = [each for each in self.sets if each.is_dotnet]
        self.small_sets = [each for each in self.sets if each.name in SMALL_SETS]
        self.query_file: Path = options.shared / "queries/dev.jsonl"
        lines = self.query_file.read_text("utf-8").splitlines()
        self.queries: list[str] = [json.loads(line)["query"] for line in lines]

    def new_folder(self, name: str) -> Path:
        path = self.folder / name
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir(parents=True)
        return path

    def command(self, library: Path, *arguments: str | Path) -> Command:
        return [self.binary, "--data-dir", library, *arguments]

    def host(self, library: Path, *arguments: str | Path) -> str:
        return run(self.command(library, *arguments), self.home)

    def has_model(self) -> bool:
        return NO_MODEL not in self.host(self.empty_library, "search", "--json", "async streams")

    def serve(self, library: Path, *arguments: str | Path) -> AbstractContextManager[Server]:
        port = free_port()
        command = self.command(library, "--http", f"127.0.0.1:{port}", *arguments)
        return listening(command, port, self.home)

    def library(self, name: str, sets: Sequence[DocSet], base: Path | None = None) -> Path:
        library = self.new_folder(name)
        if base:
            shutil.copytree(base, library, dirs_exist_ok=True)
        for each in sets:
            self.host(library, *each.add())
        return library

    @cached_property
    def empty_library(self) -> Path:
        return self.library("empty", [])

    @cached_property
    def small_library(self) -> Path:
        return self.library("small", self.small_sets)

    @cached_property
    def dotnet_library(self) -> Path:
        rest = [each for each in self.dotnet_sets if each not in self.small_sets]
        return self.library("dotnet", rest, self.small_library)

    @cached_property
    def whole_library(self) -> Path:
        rest = [each for each in self.sets if not each.is_dotnet]
        return self.library("whole", rest, self.dotnet_library)

    def api_packs(self) -> list[Path]:
        packs = self.options.dotnet_root / "packs"
        return [max((packs / name).iterdir()) for name in API_PACKS]

    @cached_property
    def few_assemblies(self) -> Path:
        """The assemblies that hold API_NAMES, with their XML."""
        folder = self.new_folder("assemblies")
        for name in ("Collections", "Linq", "Net.Http", "Text.Json"):
            for suffix in ("dll", "xml"):
                shutil.copy(next(self.api_packs()[0].glob(f"ref/*/System.{name}.{suffix}")), folder)
        return folder
