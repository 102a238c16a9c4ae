"""Checks the gateway before a real ASP.NET Core service, which is built from fixtures/service.

Each record that the service returns is sent back through the gateway under a new key. The
service is then asked directly for both, and the two must be the same text.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from checks import check, finish, require
from gateways import Gateway, Json, Number, dumps, gateway, listening, loads, send

SOURCES = Path(__file__).resolve().parent / "fixtures" / "service"
# As a file in the checkout, it would make that look like a .NET workspace to the server.
PROJECT = """<Project Sdk="Microsoft.NET.Sdk.Web">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <Nullable>enable</Nullable>
    <ImplicitUsings>enable</ImplicitUsings>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
    <NuGetAudit>false</NuGetAudit>
    <RunAnalyzers>false</RunAnalyzers>
    <UseAppHost>false</UseAppHost>
  </PropertyGroup>
</Project>"""
NO_FEEDS = "<configuration><packageSources><clear /></packageSources></configuration>"
# No record has this key at the start.
COPY = Number("1000")
SEARCH = """{"price":99999999999999.99,"skus":[9007199254740993,-9223372036854775808],
"since":"2026-03-01T09:30:00.1234567","due":"2026-03-01","cutoff":"09:30:00",
"transit":"-3.04:05:06.0070000","handling":"Fragile, Cold"}"""


def build(dotnet: Path, folder: Path, variables: dict[str, str]) -> Path:
    shutil.copytree(SOURCES, folder)
    (folder / "Depot.csproj").write_text(PROJECT)
    (folder / "nuget.config").write_text(NO_FEEDS)
    done = subprocess.run(
        [dotnet, "build", "-o", "out", "--disable-build-servers"],
        cwd=folder,
        env=variables,
        capture_output=True,
        text=True,
        check=False,
    )
    require(done.returncode == 0, done.stdout + done.stderr)
    return folder / "out" / "Depot.dll"


def reversed_fields(value: Json) -> Json:
    """System.Text.Json wants the discriminator first, and this puts it last at every depth."""
    if isinstance(value, list):
        return [reversed_fields(item) for item in value]
    if isinstance(value, dict):
        return {name: reversed_fields(value[name]) for name in reversed(value)}
    return value


class Depot:
    """The service, as it is seen through the gateway and directly."""

    def __init__(self, tools: Gateway, origin: str) -> None:
        self.tools = tools
        self.origin = origin

    def call(self, tool: str, **arguments: Json) -> str:
        result = self.tools.call(tool, arguments)
        require(not result.is_error, result.text)
        return result.text

    def stored(self, kind: str, key: Number) -> str:
        return send(f"{self.origin}/{kind.lower()}s/{key}")

    def keys(self, kind: str) -> list[Number]:
        keys = loads(send(f"{self.origin}/{kind.lower()}s"))
        return [key for key in keys if key != COPY]

    def fetch(self, kind: str, key: Number) -> Json:
        return loads(self.call(f"Get{kind}", key=key))

    def save_copy(self, kind: str, record: Json) -> str:
        """Returns what the service has then stored."""
        is_whole = "body" in self.tools.routes[f"Put{kind}"]["arguments"]
        self.call(f"Put{kind}", key=COPY, **({"body": record} if is_whole else record))
        return self.stored(kind, COPY)


def check_records(depot: Depot, version: str) -> None:
    for kind, count in (("Order", 12), ("Parcel", 2)):
        keys = depot.keys(kind)
        require(len(keys) == count, keys)
        for key in keys:
            with check(f"{version}: {kind} {key} is stored unchanged, in any order"):
                original = depot.stored(kind, key)
                record = depot.fetch(kind, key)
                copy = depot.save_copy(kind, reversed_fields(record))
                require(loads(copy) == loads(original), f"{copy} is not {original}")
                copy = depot.save_copy(kind, record)
                require(copy == original, f"{copy} is not {original}")


def check_values(depot: Depot, version: str) -> None:
    key = depot.keys("Order")[1]
    order = loads(depot.stored("Order", key))
    with check(f"{version}: numbers may be strings, as the document allows"):
        as_text = {name: order[name].digits for name in ("total", "serial", "count")}
        copy = loads(depot.save_copy("Order", order | as_text))
        require(copy == order, dumps(copy))
    with check(f"{version}: a null in a PATCH clears its field, and no other"):
        require(order["note"] is not None and order["discount"] is not None, order)
        depot.call("PatchOrder", key=key, note=None)
        patched = loads(depot.stored("Order", key))
        require(patched == order | {"note": None}, dumps(patched))
    with check(f"{version}: what the service could not read is refused by the gateway"):
        for name, value in (("count", "many"), ("placed", "today"), ("total", None)):
            result = depot.tools.call("PutOrder", order | {"key": COPY, name: value})
            is_refused = result.is_error and "The API answered" not in result.text
            require(is_refused and name in result.text, f"{name}: {result.text}")
    with check(f"{version}: a query is bound to the values that were given"):
        bound = loads(depot.call("Search", **loads(SEARCH)))
        require(bound == loads(SEARCH), dumps(bound))
    with check(f"{version}: the page size is capped"):
        for size in (Number("101"), "101"):
            result = depot.tools.call("ListOrders", {"pageSize": size})
            require(result.is_error and "100" in result.text, result.text)
    with check(f"{version}: a catch-all route takes slashes"):
        path = "2026/März #1/a?b.txt"
        bound = depot.call("GetFile", path=path)
        require(bound == path, bound)


def check_replies(depot: Depot, version: str) -> None:
    with check(f"{version}: a 202 keeps its location, without the service's origin"):
        text = depot.call("StartExport")
        require("/exports/status?job=42" in text and depot.origin not in text, text)
    with check(f"{version}: a 429 keeps its wait"):
        result = depot.tools.call("GetBusy", {})
        require(result.is_error and "retry-after: 17" in result.text, result.text)
    with check(f"{version}: a page keeps its paging headers"):
        text = depot.call("ListOrders", pageSize=Number("2"))
        require("x-total-count: 1" in text and "/orders?page=2" in text, text)
    for charset in ("utf-8", "iso-8859-1", "utf-16"):
        with check(f"{version}: text in {charset} is read as it was written"):
            text = depot.call("GetNotice", charset=charset)
            require(text == "Café für Zoë", text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", type=Path, required=True)
    parser.add_argument(
        "--dotnet-root", type=Path, required=True, help="SDK 10, with ASP.NET Core"
    )
    options = parser.parse_args()
    host = options.host.resolve()
    dotnet = options.dotnet_root.resolve() / "dotnet"

    with tempfile.TemporaryDirectory() as temporary:
        variables = {
            "PATH": os.defpath,
            "HOME": temporary,
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
            "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "ASPNETCORE_URLS": "http://127.0.0.1:0",
        }
        service = build(dotnet, Path(temporary) / "service", variables)
        for version in ("3.1", "3.0"):
            folder = Path(temporary) / version
            folder.mkdir()
            with (
                check(f"{version}: the gateway serves the service", is_setup=True),
                listening([dotnet, service], folder, variables) as origin,
                gateway(
                    host, folder, f"{origin}/openapi/{version}.json", "--catch-all=path"
                ) as tools,
            ):
                require("skipped" not in tools.report, tools.report)
                depot = Depot(tools, origin)
                check_records(depot, version)
                check_values(depot, version)
                check_replies(depot, version)
    finish()


if __name__ == "__main__":
    main()
