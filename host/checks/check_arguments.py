"""Checks that an API receives exactly the arguments that a caller gave.

For each operation of each OpenAPI document in a folder, this makes random arguments from the
published tool's schema and calls the real gateway. A stand-in on loopback records the request,
which is then read by the styles that the document declares.
"""

import argparse
import json
import re
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random

import yaml
from arguments import Carrier, Maker
from checks import check, finish, require
from gateways import Gateway, Json, Number, dumps, gateway
from styles import Operation, Request, Values, as_text, operations

# The only reasons for which an operation may have no tool.
OBSTACLES = "binary upload|stream|HEAD has no reply to show"
# A float holds no more digits than this.
FLOAT_DIGITS = 17

recorded: list[Request] = []
# What the arguments have held, to show that the hard cases were met.
seen = Counter[str]()


class StandIn(BaseHTTPRequestHandler):
    def record(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        # `path` would have any leading slashes merged.
        target = self.requestline.split()[1]
        recorded.append(Request(self.command, target, self.headers, body.decode()))
        self.send_response(204)
        self.end_headers()

    do_GET = do_PUT = do_POST = do_DELETE = do_PATCH = do_OPTIONS = record

    def log_message(self, *_: object) -> None:
        pass


def carrier(route: Json, argument: str) -> Carrier:
    place = route["arguments"][argument]
    is_in_body = place["in"] in ("field", "body")
    if place.get("json") or (is_in_body and route["body"].endswith("json")):
        return Carrier.JSON
    return {"path": Carrier.PATH, "header": Carrier.HEADER}.get(
        place["in"], Carrier.TEXT
    )


def make_arguments(schema: Json, route: Json, chance: Random, fullness: float) -> Json:
    arguments = {}
    for name, field in schema.get("properties", {}).items():
        if name in schema.get("required", []) or chance.random() < fullness:
            medium = carrier(route, name)
            # An empty object would leave a path or a header with nothing in it.
            is_full = medium in (Carrier.PATH, Carrier.HEADER)
            maker = Maker(chance, medium, 1 if is_full else fullness)
            is_field = route["arguments"][name]["in"] == "field"
            arguments[name] = maker.value(field, may_be_null=is_field)
    return arguments


def holds_separator(value: Json, place: Json) -> bool:
    """Whether the parts of a list or an object, once joined, could not be told apart."""
    if place["in"] in ("path", "header"):
        separator = ","
    else:
        separator = place.get("separator")
    if separator is None or not isinstance(value, list | dict):
        return False
    texts = as_text(value)
    parts = [*texts, *texts.values()] if isinstance(texts, dict) else texts
    return any(separator in part for part in parts)


def expected_values(arguments: Json, route: Json) -> Values:
    values: Values = {}
    if any(place["in"] == "field" for place in route["arguments"].values()):
        values["body", ""] = {}
    for name, value in arguments.items():
        place = route["arguments"][name]
        if carrier(route, name) is not Carrier.JSON:
            value = as_text(value)
            # OpenAPI's styles come from RFC 6570, in which these are the same as no value.
            if value == [] or (value == {} and place["in"] == "query"):
                continue
        if place["in"] == "field":
            values["body", ""][place["name"]] = value
        elif place["in"] == "body":
            values["body", ""] = value
        else:
            values[place["in"], place["name"]] = value
    return values


def tally(value: Json, depth: int = 0) -> None:
    if value is None:
        seen["nulls"] += 1
    elif isinstance(value, Number) and len(value.digits) > FLOAT_DIGITS:
        seen["long decimals" if "." in value.digits else "long integers"] += 1
    elif isinstance(value, dict | list):
        seen["nested values"] += depth > 1
        for part in value.values() if isinstance(value, dict) else value:
            tally(part, depth + 1)


def check_call(
    tools: Gateway, tool: str, operation: Operation, arguments: Json
) -> None:
    recorded.clear()
    result = tools.call(tool, arguments)
    places = tools.routes[tool]["arguments"]
    if any(holds_separator(arguments[name], places[name]) for name in arguments):
        is_refused = result.is_error and "separates" in result.text
        require(is_refused and not recorded, f"{dumps(arguments)}: {result.text}")
        seen["refusals of a part that holds its separator"] += 1
        return
    require(not result.is_error, f"{result.text}\n     given {dumps(arguments)}")
    require(len(recorded) == 1, f"{len(recorded)} requests were sent")
    received = operation.read(recorded[0])
    expected = expected_values(arguments, tools.routes[tool])
    for key in sorted(expected.keys() | received.keys()):
        given, got = (values.get(key, "nothing") for values in (expected, received))
        is_same = key in expected and key in received and given == got
        require(is_same, f"{key}: gave {dumps(given)}\n     and got {dumps(got)}")
    seen["calls"] += 1
    tally(arguments)


def check_document(file: Path, tools: Gateway, seed: int, calls: int) -> None:
    text = file.read_text("utf-8-sig")
    document = yaml.safe_load(text) if file.suffix == ".yaml" else json.loads(text)
    schemas = tools.schemas()
    names = {(r["method"], r["path"]): name for name, r in tools.routes.items()}
    exact, declared = 0, operations(document)
    for operation in declared:
        label = f"{operation.method} {operation.path}"
        with check(f"{file.name}, seed {seed}: {label}", is_setup=True):
            tool = names.get((operation.method, operation.path))
            if tool is None:
                reason = rf"skipped {re.escape(label)}\W+({OBSTACLES})"
                require(re.search(reason, tools.report), tools.report)
                seen["operations that cannot be tools"] += 1
            else:
                # Each operation has its own sequence, so one failure does not move the others.
                chance = Random(f"{seed} {label}")
                route = tools.routes[tool]
                for fullness in [0, 1, *(chance.random() for _ in range(calls - 2))]:
                    arguments = make_arguments(schemas[tool], route, chance, fullness)
                    check_call(tools, tool, operation, arguments)
                seen["tools"] += 1
            exact += 1
    require(exact == len(declared), f"{exact} of {len(declared)} operations passed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", type=Path, required=True)
    parser.add_argument("--documents", type=Path, required=True, help="a folder")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--calls", type=int, default=8, help="for each operation")
    options = parser.parse_args()
    host = options.host.resolve()

    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    base_url = f"--base-url=http://127.0.0.1:{server.server_port}"
    for file in sorted(options.documents.resolve().rglob("*")):
        if file.suffix not in (".json", ".yaml"):
            continue
        with (
            check(f"{file.name}: each operation receives what was given"),
            tempfile.TemporaryDirectory() as folder,
            gateway(host, Path(folder), file, base_url) as tools,
        ):
            check_document(file, tools, options.seed, options.calls)
    print(", ".join(f"{number} {kind}" for kind, number in sorted(seen.items())))
    with check("the arguments held each kind of value that is easily changed"):
        for kind in ("nulls", "long decimals", "long integers", "nested values"):
            require(seen[kind], f"there were no {kind}")
    finish()


if __name__ == "__main__":
    main()
