"""Times each tool through each interface, on a small and a large input, cold and warm."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from clients import LEGACY, Request, call, stdio
from feed import FIXTURES, NEW, OLD, write_package
from processes import BenchError, Server, free_port, listening, run
from report import Row, figure, skipped
from workspace import Workspace

COLUMNS = ("Tool", "Input", "stdio", "HTTP", "Command line", "Export")
METHOD = """\
- A cell of the table of interfaces is cold / warm. Cold is the first call of a new process, once
  it is ready. Warm is the median of the next calls with the same input. The command line is timed
  from start to exit, so it is always cold. The export is compiled beforehand, and keeps its
  instance."""
SMALL, LARGE = "Sample.Small", "Sample.Large"
WARM_CALLS = 3
PASTED_FRAMES = 40
# Makes a call, and returns its milliseconds.
Ask = Callable[[Request], float]
Interface = Callable[[], AbstractContextManager[Ask]]


@dataclass(frozen=True)
class Task:
    tool: str
    input: str
    request: Request
    words: tuple[str, ...]


def task(command: str, tool: str, label: str, arguments: dict[str, str]) -> Task:
    """The first argument is the one that the command line takes without a flag."""
    (_, subject), *options = arguments.items()
    flags = (f"--{name}={value}" for name, value in options)
    return Task(command, label, call(tool, **arguments), (command, *flags, "--", subject))


def pasted_log() -> str:
    lines = ["System.InvalidOperationException: A second operation was started on this context"]
    for number in range(PASTED_FRAMES):
        lines.append(f"   at Shop.Orders.Step{number}.RunAsync() in /src/Step.cs:line {number}")
    return "\n".join(lines)


def page_tasks(work: Workspace) -> Iterator[Task]:
    search = partial(task, "search", "search_dotnet_docs")
    yield search("three words", {"query": "global query filters"})
    yield search(f"a log of {PASTED_FRAMES} frames", {"query": pasted_log()})

    samples = partial(task, "samples", "search_dotnet_samples")
    yield samples("one name", {"query": "HasConversion"})
    wish = "configure a many-to-many relationship with a join entity, seed it and query it eagerly"
    yield samples("a sentence", {"query": wish})

    docs = next(each for each in work.sets if each.name == "ef")
    pages = [page for page in docs.pages() if page.stem != "index"]
    pages.sort(key=lambda page: page.stat().st_size)
    for page in (pages[len(pages) // 4], pages[-1]):
        label = f"a page of {page.stat().st_size / 1000:.0f} KB"
        yield task("fetch", "fetch_dotnet_doc", label, {"url": docs.url(page)})


def api_tasks() -> Iterator[Task]:
    look_up = partial(task, "api", "lookup_dotnet_api")
    yield look_up("one member", {"name": "HttpClient.Timeout"})
    yield look_up("a large type", {"name": "System.Linq.Enumerable"})

    compare = partial(task, "compare", "compare_dotnet_versions")
    versions = {"from": OLD, "to": NEW}
    yield compare("a small package", {"package": SMALL, **versions})
    yield compare("every type of four assemblies", {"package": LARGE, **versions})


def api_library(work: Workspace) -> Path:
    """The ten sets, and two packages in two versions. The large one's versions share no type."""
    folder = work.new_folder("packages")
    library = work.library("interfaces", [], work.dotnet_library)
    small_old, small_new = FIXTURES.values()
    for name, version, assemblies in (
        (SMALL, OLD, small_old),
        (SMALL, NEW, small_new),
        (LARGE, OLD, small_old),
        (LARGE, NEW, work.few_assemblies),
    ):
        package = folder / f"{name}.{version}.nupkg"
        write_package(package, name, version, assemblies)
        work.host(library, "index", "add", package, "--name", set_name(name, version))
    return library


def set_name(name: str, version: str) -> str:
    return f"{name}-{version}".lower().replace(".", "-")


def post(connection: HTTPConnection, request: Request) -> float:
    headers = dict(line.split(": ", 1) for line in request.headers(LEGACY))
    body = request.body(1)
    began = time.perf_counter()
    connection.request("POST", "/mcp", body, headers)
    answer = connection.getresponse().read()
    taken = time.perf_counter() - began
    reply = json.loads(answer or "{}")
    if "result" not in reply or reply["result"].get("isError"):
        raise BenchError(f"{request} got {answer[:400]!r}")
    return taken * 1000


@contextmanager
def over_http(starting: AbstractContextManager[Server]) -> Iterator[Ask]:
    with starting as server, closing(HTTPConnection("127.0.0.1", server.port, 60)) as connection:
        yield partial(post, connection)


@contextmanager
def over_stdio(work: Workspace, library: Path) -> Iterator[Ask]:
    with stdio(work.command(library, "--stdio"), work.home) as client:
        yield client.ask


def exported(work: Workspace, library: Path, private_sets: list[str]) -> Interface:
    wasmtime = work.options.wasmtime
    file, compiled = work.folder / "interfaces.wasm", work.folder / "interfaces.cwasm"
    included = (f"--include-set={name}" for name in private_sets)
    work.host(library, "export", "-o", file, "--model", "always", *included)
    run([wasmtime, "compile", file, "-o", compiled], work.home)

    def start() -> AbstractContextManager[Ask]:
        port = free_port()
        options = ["--allow-precompiled", "--max-instance-reuse-count", "100"]
        command = [wasmtime, "serve", *options, "--addr", f"127.0.0.1:{port}", compiled]
        return over_http(listening(command, port, work.home))

    return start


def cold_and_warm(interface: Interface, request: Request) -> str:
    with interface() as ask:
        cold = ask(request)
        warm = median(ask(request) for _ in range(WARM_CALLS))
    return f"{figure(cold, 'ms')} / {figure(warm, 'ms')}"


def command_line(work: Workspace, library: Path, words: tuple[str, ...]) -> str:
    began = time.perf_counter()
    work.host(library, *words)
    return figure((time.perf_counter() - began) * 1000, "ms")


def tools(work: Workspace) -> Iterator[Row]:
    if not work.options.dotnet_root:
        yield skipped("Each tool through each interface", "--dotnet-root")
        return
    library = api_library(work)
    names = [set_name(name, version) for name in (SMALL, LARGE) for version in (OLD, NEW)]
    export = exported(work, library, names) if work.options.wasmtime else None
    for each in (*page_tasks(work), *api_tasks()):
        yield (
            f"`{each.tool}`",
            each.input,
            cold_and_warm(lambda: over_stdio(work, library), each.request),
            cold_and_warm(lambda: over_http(work.serve(library)), each.request),
            command_line(work, library, each.words),
            cold_and_warm(export, each.request) if export else "skipped: no `--wasmtime`",
        )
