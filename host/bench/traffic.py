"""The soak's mix of calls, each with the reply and the audit record that it must get."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from clients import Request, call
from feed import NEW, OLD, PACKAGE, readme_mark
from gateway import TOOL
from standins import API_FAULTS, HARMLESS, LIVE_PAGE_COUNT, LIVE_PAGES, pick
from workspace import API_NAMES, Workspace

# Percentages. Searches cost most, so their share sets the length of a run: 1% of a million calls,
# at 40 ms each, keeps two cores busy for 200 seconds.
MIX = {
    "tools/list": 40, "gateway": 25, "invalid argument": 10, "unknown tool": 8, "broken JSON": 2,
    "bad token": 2, "search": 0.5, "private search": 0.25, "samples": 0.25, "API": 2, "fetch": 2,
    "private fetch": 3, "live fetch": 1, "compare": 1, "API search": 0.5, "package fetch": 1.25,
    "package API": 1.25,
}  # fmt: skip
# What an API does, and a name that the reply must hold.
PURPOSES = {
    "send a GET request": "HttpClient",
    "convert a value to a JSON string": "JsonSerializer",
}
OWN_SET = "soak"
OWN_WORDS = [f"zq{first}{second}vok" for first in "bdfgk" for second in "aeiou"]


@dataclass(frozen=True)
class Case:
    request: Request
    # Text that belongs in this call's reply. Where the tool allows, no other call's has it.
    echo: str
    # What the audit record may say; none if there must be no record.
    outcomes: tuple[str, ...] = ("ok",)
    status: int = 200
    check: Callable[[str], bool] | None = None


def write_own_set(folder: Path, edition: int) -> None:
    for word in OWN_WORDS:
        (folder / f"{word}.md").write_text(
            f"# About {word}\n\nThis is edition {edition} of {word}.\n"
        )


def gateway_call(number: int, fault: str) -> Case:
    request = call(TOOL, id=number, variant=fault)
    if fault in HARMLESS:
        return Case(request, f"/items/{number};")
    return Case(
        request, f"answered {fault}" if fault.isdigit() else "could not be used", ("failed",)
    )


class Traffic:
    def __init__(self, work: Workspace, seed: int) -> None:
        self.chance, self.queries = random.Random(seed), work.queries
        self.kinds = [kind for kind, share in MIX.items() for _ in range(int(share * 4))]
        self.replaced = next(each for each in work.sets if each.name == "ef")
        pages = (page for page in self.replaced.pages() if page.parent.name == "querying")
        self.urls = [self.replaced.url(page) for page in pages if page.stem != "index"]
        # The newest edition of the private set that `index add` has finished.
        self.edition = 0

    def case(self, number: int) -> Case:
        choose = self.chance.choice
        match choose(self.kinds):
            case "tools/list":
                return Case(Request("tools/list", {}), f'"{TOOL}"', ())
            case "gateway":
                return gateway_call(number, pick(API_FAULTS, self.chance))
            case "invalid argument":
                return Case(call(TOOL, id=1, **{f"odd{number}x": 1}), f"odd{number}x", ("invalid",))
            case "unknown tool":
                return Case(call(f"absent{number}x"), f"absent{number}x", ("unknown_tool",))
            case "broken JSON":
                return Case(call(TOOL, id=1), "-32700", ("malformed",), 400)
            case "bad token":
                return Case(call(TOOL, id=1), "", ("unauthenticated",), 401)
            case "search":
                return Case(call("search_dotnet_docs", query=choose(self.queries)), '"results":[')
            case "private search":
                word = choose(OWN_WORDS)
                request = call("search_dotnet_docs", query=word, scope=OWN_SET, top=1)
                return Case(request, f"docs://{OWN_SET}/{word}")
            case "samples":
                return Case(call("search_dotnet_samples", query=choose(self.queries)), '"text"')
            case "API":
                name = choose(API_NAMES)
                return Case(call("lookup_dotnet_api", name=name), re.split(r"\W", name)[0])
            case "API search":
                purpose = choose(list(PURPOSES))
                return Case(
                    call("search_dotnet_docs", query=purpose, scope="API"), PURPOSES[purpose]
                )
            case "compare":
                versions = {"from": OLD, "to": NEW}
                return Case(call("compare_dotnet_versions", package=PACKAGE, **versions), "Fold")
            case "package fetch":
                version = choose((OLD, NEW))
                request = call("fetch_dotnet_doc", url=f"nuget:{PACKAGE}@{version}")
                return Case(request, readme_mark(version))
            case "package API":
                version = choose((OLD, NEW))
                request = call("lookup_dotnet_api", name="Widget", package=f"{PACKAGE}@{version}")
                return Case(request, f"{PACKAGE} {version}")
            case "fetch":
                url = choose(self.urls)
                return Case(call("fetch_dotnet_doc", url=url), f"URL: {url}")
            case "private fetch":
                word, oldest = choose(OWN_WORDS), self.edition

                def is_current(reply: str) -> bool:
                    return any(int(n) >= oldest for n in re.findall(r"edition (\d+)", reply))

                request = call("fetch_dotnet_doc", url=f"docs://{OWN_SET}/{word}")
                return Case(request, f"of {word}.", check=is_current)
            case _:
                page = self.chance.randrange(LIVE_PAGE_COUNT)
                url = f"{LIVE_PAGES}{page}"

                def is_whole(reply: str) -> bool:
                    return f"page-{page};" in reply or '"isError":true' in reply

                return Case(
                    call("fetch_dotnet_doc", url=url), url, ("ok", "failed"), check=is_whole
                )
