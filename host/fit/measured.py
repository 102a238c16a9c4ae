"""Runs `dotnet-docs-fit` on judged queries, and reads back what the server measured."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass
class Page:
    grade: int
    features: Floats
    # A row for each passage; none if the page was not read.
    passages: Floats
    sizes: list[int]
    # The rows that have the answer, if the page is relevant.
    answers: list[int]


@dataclass
class Search:
    kind: str
    signs: list[float] | None
    pages: list[Page]
    # The grades of all the relevant pages, found or not.
    grades: list[int]


def key(url: str) -> str:
    return url.lower().rstrip("/")


def measure(program: Path, library: Path, model: Path | None, queries: Path, stem: Path) -> None:
    """Writes `stem` with the suffixes .jsonl and .floats, unless they are there."""
    if stem.with_suffix(".jsonl").exists():
        return
    command: list[str | Path] = [program, "--data-dir", library, "features"]
    command += ["--passages", stem.with_suffix(".floats")]
    command += ["--model", model] if model else []
    with queries.open("rb") as judged:
        output = subprocess.run(command, stdin=judged, stdout=subprocess.PIPE, check=True).stdout
    stem.with_suffix(".jsonl").write_bytes(output)


def read(queries: Path, stem: Path) -> tuple[dict[str, list[str]], list[Search]]:
    """The features' names, and the searches."""
    names, *lines = map(json.loads, stem.with_suffix(".jsonl").read_bytes().splitlines())
    rows = np.fromfile(stem.with_suffix(".floats"), "<f4").reshape(-1, len(names["passage"]))
    searches = []
    for judged, line in zip(map(json.loads, queries.read_bytes().splitlines()), lines, strict=True):
        grades: dict[str, Any] = {key(page["url"]): page["grade"] for page in judged["relevant"]}
        pages = []
        for page in line["pages"]:
            grade = grades.get(key(page["url"]), 0)
            own, rows = rows[: len(page["sizes"])], rows[len(page["sizes"]) :]
            features = np.array(page["features"], np.float32)
            pages.append(
                Page(grade, features, own, page["sizes"], page["answers"] if grade else [])
            )
        searches.append(Search(judged["kind"], line["signs"], pages, list(grades.values())))
    return names, searches
