#!/usr/bin/env python3
"""Cross-check the reports of a judged run of eval: the measures with ir-measures, and JUnit."""

import argparse
import json
import math
import statistics
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import ir_measures

sys.path.append(str(Path(__file__).resolve().parents[2] / "host" / "checks"))

from checks import check, finish, require

TOLERANCE = 1e-9
Reader = Callable[[str], Iterable[Any]]


def reference(folder: Path, name: str) -> dict[str, float]:
    """A measure for each query that has a relevant page, with the gain 2^grade - 1."""
    gains: dict[str, dict[str, int]] = {}
    read_qrels: Reader = ir_measures.read_trec_qrels
    read_run: Reader = ir_measures.read_trec_run
    for qrel in read_qrels(str(folder / "qrels.trec")):
        gains.setdefault(qrel.query_id, {})[qrel.doc_id] = 2**qrel.relevance - 1
    gains = {query: pages for query, pages in gains.items() if any(pages.values())}
    run = list(read_run(str(folder / "run.trec")))
    found = ir_measures.iter_calc([ir_measures.parse_measure(name)], gains, run)
    return dict.fromkeys(gains, 0.0) | {
        metric.query_id: metric.value for metric in found
    }


def groups(query: dict[str, Any]) -> list[str]:
    return [query["kind"], f"language {query['lang']}", "all on topic"]


def agree(own: float | None, expected: float | None) -> bool:
    if own is None or expected is None:
        return own is expected
    return math.isclose(own, expected, abs_tol=TOLERANCE)


def check_measure(folder: Path, report: dict[str, Any], key: str, name: str) -> None:
    expected = reference(folder, name)
    scored = [asked for asked in report["queries"] if asked["scores"]]
    with check(f"{name} agrees on each of {len(expected)} queries"):
        require(expected, "no query is judged")
        own = {asked["query"]["id"]: asked["scores"][key] for asked in scored}
        pairs = {
            query: (own.get(query), expected.get(query)) for query in own | expected
        }
        wrong = {query: pair for query, pair in pairs.items() if not agree(*pair)}
        require(not wrong, wrong)
    with check(f"{name} agrees on the mean of each kind, of each language and of all"):
        members: dict[str, list[float]] = {}
        for asked in scored:
            for group in groups(asked["query"]):
                members.setdefault(group, []).append(expected[asked["query"]["id"]])
        rows = {
            row["group"]: row[key] for row in report["measures"] if row[key] is not None
        }
        means = {group: statistics.fmean(values) for group, values in members.items()}
        require(
            means and all(agree(rows.get(g), means.get(g)) for g in rows | means),
            (rows, means),
        )


def check_junit(folder: Path, report: dict[str, Any]) -> None:
    with check("junit.xml parses, and its counts and verdict are those of the run"):
        suite = ElementTree.parse(folder / "junit.xml").getroot()
        cases, failures = suite.findall("testcase"), suite.findall("testcase/failure")
        require(suite.get("tests") == str(len(cases)), (suite.attrib, len(cases)))
        require(
            suite.get("failures") == str(len(failures)), (suite.attrib, len(failures))
        )
        require(report["passed"] == (not failures), f"{len(failures)} failures")
        named = {case.attrib["name"].partition(": ")[0] for case in cases}
        missing = {
            asked["query"]["id"] for asked in report["queries"] if asked["scores"]
        } - named
        require(not missing, missing)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what eval was given as --out")
    folder = parser.parse_args().folder
    with check("the reports can be read", is_setup=True):
        report = json.loads((folder / "report.json").read_bytes())
        for key, name in [("ndcg", "nDCG"), ("mrr", "RR"), ("success", "Success")]:
            check_measure(folder, report, key, f"{name}@{report['k']}")
        check_junit(folder, report)
    finish()


if __name__ == "__main__":
    main()
