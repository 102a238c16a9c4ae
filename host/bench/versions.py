"""Comparing two versions of .NET, and finding an API by what it does."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from clients import call, searches
from report import Row, Target, scaled, skipped, versus
from scaling import latency
from workspace import API_PACKS, Workspace

COMPARING = "Comparing .NET 8 with 10, once both are indexed"
SEARCHING = "API search"


def add_packs(work: Workspace, library: Path, root: Path) -> None:
    for name in API_PACKS:
        work.host(library, "index", "add", max((root / "packs" / name).iterdir()))


def comparison(work: Workspace) -> Iterator[Row]:
    roots = {
        "--dotnet8-root": work.options.dotnet8_root,
        "--dotnet-root": work.options.dotnet_root,
    }
    for option, root in roots.items():
        if not root:
            yield skipped(COMPARING, option)
            return
    library = work.new_folder("versions")
    for root in roots.values():
        add_packs(work, library, root)
    request = call("compare_dotnet_versions", **{"package": ".NET", "from": "8", "to": "10"})
    taken = latency(work, library, [request] * 10, "Removed: ")
    packs = "the runtime and ASP.NET Core"
    yield from scaled(COMPARING, "ms", {packs: taken}, {packs: Target("under 1 s", most=1000)})


def api_search(work: Workspace) -> Iterator[Row]:
    if not work.options.dotnet_root:
        yield skipped(SEARCHING, "--dotnet-root")
        return
    library = work.new_folder("api-search")
    shutil.copytree(work.dotnet_library, library, dirs_exist_ok=True)
    add_packs(work, library, work.options.dotnet_root)
    lines = (work.options.shared / "queries/apis.jsonl").read_text("utf-8").splitlines()
    needs = [json.loads(line)["query"] for line in lines]
    requests = [call("search_dotnet_docs", query=need, scope="API") for need in needs]
    of_apis = latency(work, library, requests, "```csharp")
    # That library has no APIs, so its searches spend nothing on them.
    of_guides = latency(work, work.dotnet_library, searches(work.queries), "")
    target = Target("no slower", most=1)
    yield versus(SEARCHING, "ms", of_apis, "our search of the guides", of_guides, target)
