"""Reads a request as its OpenAPI document says that it is written, with no help from the catalog."""

import re
from dataclasses import dataclass
from email.message import Message
from fnmatch import fnmatch
from urllib.parse import parse_qsl, unquote

from checks import require
from gateways import Json, dumps, loads

METHODS = ("get", "put", "post", "delete", "patch", "head", "options", "trace")
SEPARATORS = {
    **dict.fromkeys(("form", "simple", "csv"), ","),
    **dict.fromkeys(("spaceDelimited", "ssv"), " "),
    **dict.fromkeys(("pipeDelimited", "pipes"), "|"),
    "tsv": "\t",
}
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"

# The values of each name in a query, a form or the like.
Pairs = dict[str, list[str]]
# By place and name. Outside JSON, a value is text, or a list or a dictionary of texts.
Values = dict[tuple[str, str], Json]


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: Message
    body: str


@dataclass(frozen=True)
class Operation:
    document: Json
    method: str
    path: str

    @property
    def declared(self) -> Json:
        return self.document["paths"][self.path][self.method.lower()]

    def resolved(self, node: Json) -> Json:
        """With its reference followed, and what it combines merged in."""
        parts = [*node.get("allOf", []), *node.get("oneOf", []), *node.get("anyOf", [])]
        if "$ref" in node:
            target = self.document
            for step in node["$ref"].split("/")[1:]:
                target = target[step]
            parts.append(target)
        merged = dict(node)
        for part in map(self.resolved, parts):
            if part.get("type") != "null":
                fields = part.get("properties", {}) | merged.get("properties", {})
                merged = part | merged | ({"properties": fields} if fields else {})
        return merged

    def parameters(self, place: str) -> list[Json]:
        inherited = self.document["paths"][self.path].get("parameters", [])
        listed = map(self.resolved, [*inherited, *self.declared.get("parameters", [])])
        return list({p["name"]: p for p in listed if p["in"] == place}.values())

    def read(self, request: Request) -> Values:
        """Every value in the request. One that the document does not declare is an error."""
        require(request.method == self.method, request.method)
        path, _, query = request.target.partition("?")
        values: Values = {}
        cookies = request.headers.get("Cookie", "").replace("; ", "&")
        for place, pairs in (
            ("path", self.read_path(path)),
            ("query", read_form(query)),
            ("cookie", read_form(cookies)),
            ("header", self.read_headers(request.headers)),
        ):
            for parameter in self.parameters(place):
                for name, value in self.take(parameter, pairs).items():
                    values[place, name] = value
            # Some documents leave a placeholder of their path undeclared.
            require(place == "path" or not pairs, f"the {place} also has {pairs}")
            values |= {(place, name): only(pairs[name]) for name in pairs}
        return values | self.read_body(request)

    def read_path(self, path: str) -> Pairs:
        pieces = re.split(r"\{([^}]+)\}", self.path)
        found = re.fullmatch("([^/]+)".join(map(re.escape, pieces[::2])), path)
        if not found:
            raise AssertionError(f"{path} is not {self.path}")
        segments = zip(pieces[1::2], found.groups(), strict=True)
        return {name: [unquote(segment)] for name, segment in segments}

    def read_headers(self, headers: Message) -> Pairs:
        names = [parameter["name"] for parameter in self.parameters("header")]
        # OpenAPI says to ignore a parameter with one of these names.
        ignored = ("accept", "content-type", "authorization")
        sent = [name for name in names if name in headers]
        return {n: headers.get_all(n, []) for n in sent if n.lower() not in ignored}

    def take(self, parameter: Json, pairs: Pairs) -> dict[str, Json]:
        """Removes a parameter from `pairs`. An exploded object gives each of its fields."""
        name = parameter["name"]
        # Swagger 2 puts a schema's keywords on the parameter itself.
        schema = self.resolved(parameter.get("schema", parameter))
        style, is_exploded = self.style(parameter)
        # The gateway keeps a dictionary's keys under its name, as ASP.NET Core allows.
        is_dictionary = is_of(schema, "object") and "properties" not in schema
        is_spread = is_exploded and parameter["in"] == "query"
        is_json = "content" in parameter
        if style == "deepObject" or (is_dictionary and is_spread and not is_json):
            keys = [key for key in pairs if key.startswith(f"{name}[")]
            fields = {key[len(name) + 1 : -1]: only(pairs.pop(key)) for key in keys}
            return {name: fields} if fields else {}
        if is_spread and "properties" in schema:
            return self.take_fields(schema, pairs)
        if name not in pairs:
            return {}
        texts = pairs.pop(name)
        if is_json:
            return {name: loads(only(texts))}
        if is_of(schema, "array"):
            return {
                name: texts if is_exploded else only(texts).split(SEPARATORS[style])
            }
        if is_of(schema, "object") and parameter["in"] == "form":
            return {name: as_text(loads(only(texts)))}
        if is_of(schema, "object"):
            words = only(texts).split(",")
            return {name: dict(zip(words[::2], words[1::2], strict=True))}
        return {name: only(texts)}

    def take_fields(self, schema: Json, pairs: Pairs) -> dict[str, Json]:
        fields: dict[str, Json] = {}
        for name, field in schema.get("properties", {}).items():
            fields |= self.take({"name": name, "in": "form", "schema": field}, pairs)
        return fields

    def style(self, parameter: Json) -> tuple[str, bool]:
        """A parameter's style, and whether it is exploded."""
        if "swagger" in self.document:
            style = parameter.get("collectionFormat", "csv")
            return style, style == "multi"
        is_simple = parameter["in"] in ("path", "header")
        style = parameter.get("style", "simple" if is_simple else "form")
        return style, parameter.get("explode", style == "form")

    def read_body(self, request: Request) -> Values:
        if "Content-Type" not in request.headers:
            require(not request.body, "the body has no media type")
            return {}
        media_type = request.headers.get_content_type()
        schema = self.body_schema(media_type)
        if media_type.endswith("json"):
            return {("body", ""): loads(request.body)}
        if media_type == FORM:
            pairs = read_form(request.body)
        elif media_type == MULTIPART:
            pairs = read_multipart(request.body, request.headers.get_boundary(""))
        else:
            return {("body", ""): request.body}
        fields = self.take_fields(schema, pairs)
        is_open = "properties" not in schema or schema.get("additionalProperties")
        require(is_open or not pairs, f"the form also has {pairs}")
        return {("body", ""): fields | {name: only(pairs[name]) for name in pairs}}

    def body_schema(self, media_type: str) -> Json:
        if "swagger" in self.document:
            taken = self.declared.get("consumes", self.document.get("consumes", ["*"]))
            content: Json = dict.fromkeys(taken, only(self.parameters("body")))
        else:
            content = self.resolved(self.declared["requestBody"])["content"]
        matching = [listed for listed in content if fnmatch(media_type, listed)]
        require(matching, f"the operation does not take {media_type}")
        return self.resolved(content[matching[0]].get("schema", {}))


def operations(document: Json) -> list[Operation]:
    return [
        Operation(document, method.upper(), path)
        for path, item in document["paths"].items()
        for method in METHODS
        if method in item
    ]


def as_text(value: Json) -> Json:
    """A value as it can be read back from outside JSON, where nothing has a type."""

    def text(item: Json) -> str:
        return item if isinstance(item, str) else dumps(item)

    if isinstance(value, list):
        return [text(item) for item in value]
    if isinstance(value, dict):
        return {name: text(field) for name, field in value.items()}
    return text(value)


def is_of(schema: Json, kind: str) -> bool:
    types = schema.get("type", "object" if "properties" in schema else [])
    return kind in (types if isinstance(types, list) else [types])


def only(values: list[Json]) -> Json:
    require(len(values) == 1, f"{values} should be one value")
    return values[0]


def read_form(text: str) -> Pairs:
    pairs: Pairs = {}
    for name, value in parse_qsl(text, keep_blank_values=True):
        pairs.setdefault(name, []).append(value)
    return pairs


def read_multipart(body: str, boundary: str) -> Pairs:
    pairs: Pairs = {}
    _, *parts, end = f"\r\n{body}".split(f"\r\n--{boundary}")
    require(end.strip() == "--", "the form does not end")
    for part in parts:
        head, _, value = part.partition("\r\n\r\n")
        name = only(re.findall(r' name="([^"]*)"', head))
        pairs.setdefault(name, []).append(value)
    return pairs
