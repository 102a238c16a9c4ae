"""The second table: each interface of dotnet-docs, on small and ten-times inputs."""

import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from clients import Load, Rate, Request, call, searches, stdio
from processes import MIB, Command, Server, free_port, listening, memory, nginx, program, run
from report import Row, Target, scaled, skipped
from workspace import API_NAMES, DocSet, Workspace


def pages(sets: Sequence[DocSet]) -> str:
    return f"{sum(each.page_count for each in sets):,} pages in {len(sets)} sets"


def size(*paths: Path) -> str:
    return f"{sum(path.stat().st_size for path in paths) / 1000:,.0f} kB"


def libraries(work: Workspace) -> dict[str, Path]:
    return {
        pages(work.small_sets): work.small_library,
        pages(work.dotnet_sets): work.dotnet_library,
    }


def latency(
    work: Workspace, library: Path, requests: list[Request], expect: str, *options: str
) -> float:
    with stdio(work.command(library, "--stdio", *options), work.home) as client:
        client.ask(requests[0], expect)
        return client.median(requests[: 3 if work.is_quick else None], expect)


def cost(work: Workspace, library: Path, *arguments: str | Path) -> tuple[float, float]:
    """Wall seconds and peak MiB. GNU time reads the peak, which `wait4` here would inflate."""
    peak, began = work.folder / "peak", time.perf_counter()
    run([program("time"), "-f", "%M", "-o", peak, *work.command(library, *arguments)], work.home)
    return time.perf_counter() - began, int(peak.read_text()) / 1024


def fetch(work: Workspace) -> Iterator[Row]:
    ef, figures = next(each for each in work.sets if each.name == "ef"), {}
    for wanted in (6_000, 60_000):
        _, page = min((abs(page.stat().st_size - wanted), page) for page in ef.pages())
        requests = [call("fetch_dotnet_doc", url=ef.url(page))] * 100
        figures[size(page)] = latency(work, work.dotnet_library, requests, "URL: ")
    yield from scaled("Fetch from the library", "ms", figures)

    root, figures = work.new_folder("learn"), {}
    (root / "en-us/dotnet/api").mkdir(parents=True)
    with nginx(root, work.home) as learn:
        for name in ("System.Threading.CancellationToken", "System.String"):
            page = work.options.shared / f"learn-samples/api-{name.split('.')[-1].lower()}.html"
            path = f"en-us/dotnet/api/{name.lower()}"
            shutil.copy(page, root / path)
            requests = [call("fetch_dotnet_doc", url=f"https://learn.microsoft.com/{path}")] * 20
            options = ("--learn-url", learn.origin, "--cache-seconds", "0")
            taken = latency(work, work.empty_library, requests, "Microsoft Learn, live", *options)
            figures[f"`{name}`, {size(page)}"] = taken
    yield from scaled("Fetch from a Learn stand-in, uncached", "ms", figures)


def api(work: Workspace) -> Iterator[Row]:
    if not work.options.dotnet_root:
        yield skipped("API look-up", "--dotnet-root")
        return
    requests = [call("lookup_dotnet_api", name=name) for name in API_NAMES] * 10
    indexing, figures = {}, {}
    for folders in ([work.few_assemblies], work.api_packs()):
        library = work.new_folder("api")
        xml = [path for folder in folders for path in folder.rglob("*.xml")]
        name = f"{size(*xml)} of XML"
        indexing[name] = sum(cost(work, library, "index", "add", each)[0] for each in folders)
        figures[name] = latency(work, library, requests, "```csharp")
    yield from scaled("Indexing API reference", "s", indexing)
    yield from scaled("API look-up", "ms", figures)


def samples(work: Workspace) -> Iterator[Row]:
    requests = [call("search_dotnet_samples", query=query) for query in work.queries]
    figures = {name: latency(work, path, requests, "") for name, path in libraries(work).items()}
    yield from scaled("Samples", "ms", figures)


def command_line(work: Workspace) -> Iterator[Row]:
    def taken(library: Path, query: str) -> float:
        began = time.perf_counter()
        work.host(library, "search", "--json", "--", query)
        return (time.perf_counter() - began) * 1000

    queries = work.queries[: 3 if work.is_quick else 30]
    figures = {
        name: median(taken(path, q) for q in queries) for name, path in libraries(work).items()
    }
    yield from scaled("Command-line search, start to exit", "ms", figures)


def search_load(work: Workspace, server: Server) -> Rate:
    load = Load(server, searches(work.queries), '"results":[')
    # The connections share the cores, so the first replies may take a second to come.
    load.run(3)
    return load.run(3 if work.is_quick else 10)


def http_search(work: Workspace) -> Iterator[Row]:
    rates = {}
    for name, library in libraries(work).items():
        with work.serve(library) as server:
            rates[name] = search_load(work, server)
    yield from scaled("Searches over HTTP", "/s", {n: rate.per_second for n, rate in rates.items()})
    shares = {name: rate.cores * 100 for name, rate in rates.items()}
    both = dict.fromkeys(shares, Target("well over one core: 130% or more", least=130))
    yield from scaled("The server's CPU meanwhile", "%", shares, both)


def link(source: str | Path, copy: str | Path) -> None:
    try:
        os.link(source, copy)
    except OSError:
        shutil.copy(source, copy)


def tenfold(work: Workspace, original: DocSet) -> DocSet:
    """Copies lie beside their originals, so that relative includes still resolve."""
    root = work.new_folder(f"tenfold/{original.name}")
    shutil.copytree(original.root, root, copy_function=link, dirs_exist_ok=True)
    for entry in list((root / original.content).iterdir()):
        for number in range(1, 10):
            copy = entry.with_name(f"copy{number}-{entry.name}")
            if entry.is_dir() and entry.name != "includes":
                shutil.copytree(entry, copy, copy_function=link)
            elif entry.suffix == ".md":
                link(entry, copy)
    return replace(original, root=root, page_count=original.page_count * 10)


def indexing(work: Workspace) -> Iterator[Row]:
    inputs = [work.small_sets, work.dotnet_sets]
    if work.options.large:
        inputs.append([tenfold(work, each) for each in work.dotnet_sets])
    one = min(work.small_sets, key=lambda each: each.page_count)
    added = replace(one, name="added", base_url="https://docs.example.com/")
    seconds, peaks, adding = {}, {}, {}
    for sets in inputs:
        name, library = pages(sets), work.new_folder("indexed")
        times, sizes = zip(*(cost(work, library, *each.add()) for each in sets), strict=True)
        seconds[name], peaks[name] = sum(times), max(sizes) * MIB / 1e6
        adding[name] = cost(work, library, *added.add())[0]
    ten = pages(work.dotnet_sets)
    targets = {ten: Target("15 s", most=15)}
    if work.options.large:
        targets[pages(inputs[-1])] = Target("linear: 11 times the last", most=11 * seconds[ten])
    yield from scaled("Indexing", "s", seconds, targets)
    if not work.options.large:
        yield skipped("Indexing ten times the corpus", "--large")
    yield from scaled("Indexing, peak RSS", "MB", peaks, {ten: Target("500 MB", most=500)})
    about_a_second = dict.fromkeys(adding, Target("about 1 s", most=1.2))
    yield from scaled(f"Adding {one.page_count} pages to a library", "s", adding, about_a_second)


def catalog(work: Workspace) -> Iterator[Row]:
    original = json.loads((work.options.shared / "openapi-samples/radarr-v3.json").read_bytes())
    source, output, figures = work.folder / "api.json", work.folder / "catalog.json", {}
    generate: Command = ["catalog", "generate", source, "-o", output, "--all"]
    for copies in (1, 10):
        paths = {
            f"/c{n}{path}": item for n in range(copies) for path, item in original["paths"].items()
        }
        source.write_text(json.dumps({**original, "paths": paths}))
        arguments = [*generate, "--base-url", "https://api.example.com"]
        taken = median(cost(work, work.empty_library, *arguments)[0] for _ in range(3))
        figures[f"Radarr, {len(json.loads(output.read_bytes())['tools']):,} tools"] = taken * 1000
    yield from scaled("Catalog generation", "ms", figures)


def export(work: Workspace) -> Iterator[Row]:
    guide, ten, wasmtime = "the guide alone", pages(work.dotnet_sets), work.options.wasmtime
    file, compiled = work.folder / "edge.wasm", work.folder / "edge.cwasm"
    sizes, rates, peaks = {}, {}, {}
    with_model = f"{ten}, with the sentence model"
    inputs = {guide: work.empty_library, **libraries(work), with_model: work.dotnet_library}
    for name, library in inputs.items():
        model = "always" if name == with_model else "never"
        work.host(library, "export", "-o", file, "--model", model)
        sizes[name] = file.stat().st_size / MIB
        if not wasmtime or name == guide:
            continue
        # Compiled apart, as edge platforms do, so that the compiler's memory is not counted.
        run([wasmtime, "compile", file, "-o", compiled], work.home)
        port = free_port()
        options = ["--allow-precompiled", "--max-instance-reuse-count", "1"]
        command = [wasmtime, "serve", *options, "--addr", f"127.0.0.1:{port}", compiled]
        with listening(command, port, work.home) as server:
            rates[name] = search_load(work, server).per_second
            peaks[name] = memory(server.process.pid, "VmHWM")
    limits = {guide: Target("8 MiB", most=8), ten: Target("50 MiB", most=50)}
    yield from scaled("Exported file", "MiB", sizes, limits)
    if not wasmtime:
        yield skipped("The exported file, served", "--wasmtime")
        return
    yield from scaled("Searches on `wasmtime serve`, a new instance each", "/s", rates)
    yield from scaled("Its peak RSS", "MiB", peaks, {ten: Target("128 MiB", most=128)})
