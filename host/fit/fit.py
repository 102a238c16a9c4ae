"""Fits the ranking's weights to the server's own features, and writes them into the docs crate."""

import argparse
import subprocess
from pathlib import Path

import numpy as np
from scipy import optimize, special

import network
from measured import Floats, Page, Search, measure, read

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "component" / "docs"
# Each file of judged queries, and what one of its queries counts for. The smaller files judge
# more pages for each query, and have the Spanish and the misspelt ones.
QUERIES = {
    "host/fit/problems.jsonl": 1,
    "host/fit/off-topic.jsonl": 1,
    "eval/data/corpus-tune.jsonl": 4,
    "eval/data/queries.jsonl": 1,
}
GUIDE_QUERIES = [
    "host/fit/off-topic.jsonl",
    "eval/data/queries.jsonl",
    "eval/data/corpus-tune.jsonl",
]
# Without the model there are fewer weights to fit, so only one problem in so many is measured.
PLAIN_STRIDE = 3
# The judged corpus has next to no hubs, no replies from Learn, few askers with an old version, and
# no pages of a team. A topic of the guide has a page's URL, and would be credited with its grade.
CHOSEN = {
    "hub_page": -5.0,
    "learn_order": 2.5,
    "later_release": -1.5,
    "unfamiliar_terms": 8.0,
    "guide": -0.5,
}
# Features overlap, so a free fit could make having more of the query count against a page. It would
# also lean on the model more than it deserves for pages that it has not seen, such as a team's.
LEAST = {"keywords": 2.5, "best_section": 2.0, "meaning": 0.0, "sentence": 0.0, "whole_text": 0.0}
NEED_TEXT = ["passages", "closest_passage", "whole_text", "title_meaning", "unfamiliar_terms"]
# This must agree with `NO_EVIDENCE` in the docs crate.
NO_EVIDENCE = -8.0
GAINS = np.array([0, 0.25, 1])
SHRINKAGE = 1e-4
# Declining a real question is this many times worse than answering an off-topic one.
COST_OF_DECLINING = 2.0
# With no library, a declined query gets nothing at all, so each that the guide answers counts more.
GUIDE_REPEATS = 6


def fit_pages(
    groups: list[tuple[list[Page], float]], names: list[str], fixed: dict[str, float]
) -> Floats:
    """Weights under which a softmax over each search's pages favours the relevant ones."""
    groups = [(pages, weight) for pages, weight in groups if any(page.grade for page in pages)]
    rows = np.array([page.features for pages, _ in groups for page in pages], np.float64)
    gains = GAINS[[page.grade for pages, _ in groups for page in pages]]
    owners = np.repeat(np.arange(len(groups)), [len(pages) for pages, _ in groups])
    worth = np.array([weight for _, weight in groups]) * np.minimum(np.bincount(owners, gains), 1.5)
    targets = gains / np.bincount(owners, gains)[owners]
    worth /= worth.sum()

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = rows @ weights
        totals = np.bincount(owners, np.exp(scores))
        value = worth @ (np.log(totals) - np.bincount(owners, targets * scores))
        slope = rows.T @ (worth[owners] * (np.exp(scores) / totals[owners] - targets))
        return value + SHRINKAGE * weights @ weights, slope + 2 * SHRINKAGE * weights

    least = LEAST | fixed
    bounds = [(least.get(name, -20), fixed.get(name, 20)) for name in names]
    start = np.array([fixed.get(name, 0.0) for name in names])
    return np.asarray(optimize.minimize(loss, start, jac=True, bounds=bounds).x, np.float32)


def fit_topic(searches: list[Search]) -> Floats:
    """Logistic regression of being on topic, for the searches that are not surely so."""
    unsure = [search for search in searches if search.signs]
    rows = np.array([search.signs for search in unsure])
    is_on = np.array([search.kind != "offtopic" for search in unsure])
    worth = np.where(is_on, COST_OF_DECLINING, 1) / len(unsure)

    def loss(weights: Floats) -> float:
        margins = np.where(is_on, 1, -1) * (rows @ weights)
        return float(-worth @ special.log_expit(margins) + SHRINKAGE / 10 * weights @ weights)

    return np.asarray(optimize.minimize(loss, np.zeros(rows.shape[1])).x, np.float32)


def add_evidence(searches: list[Search], weights: Floats, names: list[str]) -> None:
    """Replaces the feature that the old network gave with the new one's."""
    for page in (page for search in searches for page in search.pages if page.sizes):
        evidence = np.logaddexp.reduce(network.score(weights, page.passages))
        page.features[names.index("passages")] = max(evidence, NO_EVIDENCE)


def fit_stages(
    weighted: list[tuple[Search, float]], guide_alone: list[Search], names: dict[str, list[str]]
) -> dict[str, Floats]:
    guide = names["page"].index("guide")
    finalists = [
        ([page for page in search.pages if not page.features[guide]], weight)
        for search, weight in weighted
    ]
    were_read = [([page for page in pages if page.sizes], weight) for pages, weight in finalists]
    unread = CHOSEN | dict.fromkeys(NEED_TEXT, 0.0)
    return {
        "before_reading": fit_pages(finalists, names["page"], unread),
        "after_reading": fit_pages(were_read, names["page"], CHOSEN),
        "topic": fit_topic([search for search, _ in weighted] + guide_alone),
    }


def constant(name: str, stages: dict[str, Floats], names: dict[str, list[str]]) -> str:
    fields = []
    for stage, weights in stages.items():
        kind, own = (
            ("TopicSigns", names["signs"]) if stage == "topic" else ("Features", names["page"])
        )
        values = (f"{field}: {value + 0.0:.2f}" for field, value in zip(own, weights, strict=True))
        fields.append(f"{stage}: {kind} {{ {', '.join(values)} }}")
    return f"pub const {name}: Fitted = Fitted {{ {', '.join(fields)} }};\n"


def write(constants: list[str], weights: Floats) -> None:
    source = DOCS / "src" / "retrieval" / "rank" / "fitted.rs"
    head = "//! The fitted weights. `host/fit/fit.py` writes this file.\n"
    head += '#![allow(clippy::approx_constant, reason = "a weight may be near one by chance")]\n\n'
    head += "use super::features::{Features, Fitted, TopicSigns};\n"
    source.write_text("\n".join([head, *constants]), encoding="utf-8", newline="\n")
    subprocess.run(["rustfmt", "--edition", "2024", source], check=True)
    weights.astype("<f4").tofile(DOCS / "data" / "passage-network.bin")


def measure_all(
    arguments: argparse.Namespace, model: Path | None
) -> tuple[dict[str, list[str]], list[tuple[Search, float]]]:
    names: dict[str, list[str]] = {}
    weighted = []
    for file, weight in QUERIES.items():
        stem = arguments.work / f"{Path(file).stem}-{'model' if model else 'plain'}"
        stride = PLAIN_STRIDE if "problems" in file and not model else 1
        queries = stem.with_suffix(".queries")
        queries.write_bytes(b"\n".join((ROOT / file).read_bytes().splitlines()[::stride]))
        measure(arguments.program, arguments.data_dir, model, queries, stem)
        names, searches = read(queries, stem)
        weighted += [(search, weight * stride) for search in searches]
    return names, [(search, float(weight)) for search, weight in weighted]


def measure_guide_alone(arguments: argparse.Namespace, model: Path | None) -> list[Search]:
    """Searches with an empty library: the off-topic ones, and those that the guide can answer."""
    library = arguments.work / "empty"
    library.mkdir(exist_ok=True)
    (library / "library.json").write_text('{"sets": []}', encoding="utf-8")
    searches = []
    for file in GUIDE_QUERIES:
        stem = arguments.work / f"{Path(file).stem}-guide-{'model' if model else 'plain'}"
        measure(arguments.program, library, model, ROOT / file, stem)
        searches += read(ROOT / file, stem)[1]
    answered = [own for own in searches if any(page.grade for page in own.pages)]
    return [own for own in searches if not own.grades] + answered * GUIDE_REPEATS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help="dotnet-docs-fit")
    parser.add_argument("--data-dir", type=Path, required=True, help="the library")
    parser.add_argument("--model", type=Path, required=True, help="the model's published files")
    parser.add_argument("--work", type=Path, required=True, help="keeps what was measured")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)

    names, with_model = measure_all(arguments, arguments.model)
    _, without_model = measure_all(arguments, None)
    searches = [search for search, _ in with_model + without_model]
    weights = network.fit(searches)
    add_evidence(searches, weights, names["page"])
    constants = [
        constant(
            "WITH_MODEL",
            fit_stages(with_model, measure_guide_alone(arguments, arguments.model), names),
            names,
        ),
        constant(
            "WITHOUT_MODEL",
            fit_stages(without_model, measure_guide_alone(arguments, None), names),
            names,
        ),
    ]
    write(constants, weights)


if __name__ == "__main__":
    main()
