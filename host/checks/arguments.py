"""Makes random values that a tool's input schema allows, of the kinds that are easily changed on the way."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from random import Random

from gateways import Json, Number, dumps, loads

TEXTS = [
    *("plain", "", "007", "1.10", "true", "null", " a b ", "a+b=c&d", "50%25", "a,b|c"),
    *("a/b?c#d", "{id}", '"quoted" \\ ;', "Zoë 🙂", "two\r\nlines", '{"a":1}'),
    # For the patterns that the documents have.
    *("notes.txt", "cover.png", "4111111111111"),
]
FORMATTED = {
    "date-time": [
        "2026-03-01T09:30:00",
        "2026-03-01T09:30:00.1234567Z",
        "0001-01-01T00:00:00+05:30",
    ],
    "date": ["2026-03-01", "0001-01-01"],
    "time": ["09:30:00", "23:59:59.9999999"],
    "date-span": ["00:00:00", "-3.04:05:06.0070000"],
    "uuid": ["00000001-0002-0003-0405-060708090A0b"],
    "uri": ["https://example.com/a%20b?c=d&e#f"],
    "byte": ["+/8B", "AA=="],
}
DECIMALS = ["99999999999999.99", "1.10", "-0.0000000000000000000000000001", "7"]
# Values for a schema that says nothing of them.
ANYTHING = '[1.10, "a", true, [null, 9007199254740993], {"b": {"c": null}, "a": 0.30}]'
# Past this depth only required fields are made, so that a value stays small.
MAX_DEPTH = 4


class Carrier(Enum):
    """What a value travels in, which limits what it can be."""

    JSON = auto()
    TEXT = auto()
    PATH = auto()
    HEADER = auto()

    def can_carry(self, text: str) -> bool:
        if self is Carrier.HEADER:
            return text.isascii() and text.isprintable() and text == text.strip()
        return self is not Carrier.PATH or text != ""


@dataclass(frozen=True)
class Maker:
    chance: Random
    carrier: Carrier
    # The share of optional fields that are given.
    fullness: float

    def value(self, schema: Json, depth: int = 0, *, may_be_null: bool = True) -> Json:
        if "anyOf" in schema:
            options = schema["anyOf"]
            if not may_be_null or self.carrier is not Carrier.JSON:
                options = [option for option in options if option.get("type") != "null"]
            shared = {key: schema[key] for key in schema if key != "anyOf"}
            option = shared | self.chance.choice(options)
            return self.value(option, depth, may_be_null=may_be_null)
        kind = schema.get("type")
        if kind == "null":
            return None
        if "enum" in schema:
            return self.chance.choice(schema["enum"])
        match kind:
            case "boolean":
                return self.chance.choice([True, False])
            case "integer" | "number":
                return self.number(schema)
            case "array":
                return self.items(schema, depth)
            case "object":
                return self.fields(schema, depth)
            case None if self.carrier is Carrier.JSON:
                return self.chance.choice(loads(ANYTHING))
            case _:
                return self.text(schema)

    def text(self, schema: Json) -> str:
        shortest = count(schema, "minLength", 0)
        longest = count(schema, "maxLength", 1000)
        texts = FORMATTED.get(schema.get("format"), [*TEXTS, "x" * shortest])
        fitting = [
            text
            for text in texts
            if shortest <= len(text) <= longest
            and re.search(schema.get("pattern", ""), text)
            and self.carrier.can_carry(text)
        ]
        return self.chance.choice(fitting)

    def number(self, schema: Json) -> Number | str:
        low, high = whole_bounds(schema)
        candidates = [str(low), str(high), str(self.chance.randint(low, high))]
        if schema["type"] == "number":
            fraction = self.chance.randrange(10**9)
            candidates += [*DECIMALS, f"{candidates[-1]}.{fraction}0"]
        if "multipleOf" in schema:
            step = Decimal(schema["multipleOf"].digits)
            candidates = [str(step * math.ceil(low / step))]
        digits = self.chance.choice(
            [text for text in candidates if low <= Decimal(text) <= high]
        )
        # A pattern beside a number is for its form as a string.
        is_quoted = "pattern" in schema and self.chance.random() < 0.25
        return digits if is_quoted else Number(digits)

    def items(self, schema: Json, depth: int) -> list[Json]:
        fewest = count(schema, "minItems", 0)
        wanted = self.chance.randint(0, 3) if depth < MAX_DEPTH else 0
        wanted = min(max(wanted, fewest), count(schema, "maxItems", 1000))
        items = [self.value(schema["items"], depth + 1) for _ in range(wanted)]
        if schema.get("uniqueItems"):
            return list({dumps(item): item for item in items}.values())
        return items

    def fields(self, schema: Json, depth: int) -> dict[str, Json]:
        required = schema.get("required", [])
        # An object that is not spelt out may still require fields.
        declared = {name: {"type": "string"} for name in required}
        declared |= schema.get("properties", {})
        fullness = self.fullness if depth < MAX_DEPTH else 0
        wanted = {
            name: field
            for name, field in declared.items()
            if name in required or self.chance.random() < fullness
        }
        others = schema.get("additionalProperties", True)
        if others is not False and self.chance.random() < fullness:
            wanted["another key"] = {} if others is True else others
        names = self.chance.sample(list(wanted), len(wanted))
        return {name: self.value(wanted[name], depth + 1) for name in names}


def count(schema: Json, keyword: str, default: int) -> int:
    return int(schema[keyword].digits) if keyword in schema else default


def whole_bounds(schema: Json) -> tuple[int, int]:
    """The least and the greatest whole number that a schema allows."""
    bits = 31 if schema.get("format") == "int32" else 63
    lows, highs = [-(2**bits)], [2**bits - 1]
    bounds = {
        keyword: Decimal(bound.digits)
        for keyword, bound in schema.items()
        if isinstance(bound, Number)
    }
    if "minimum" in bounds:
        lows.append(math.ceil(bounds["minimum"]))
    if "exclusiveMinimum" in bounds:
        lows.append(math.floor(bounds["exclusiveMinimum"]) + 1)
    if "maximum" in bounds:
        highs.append(math.floor(bounds["maximum"]))
    if "exclusiveMaximum" in bounds:
        highs.append(math.ceil(bounds["exclusiveMaximum"]) - 1)
    return max(lows), min(highs)
