"""The rows of the two tables, as Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

Row = Sequence[str]
PEER_COLUMNS = ("Measure", "dotnet-docs", "Peer", "Its figure", "Ours ÷ peer", "Target", "Met")
SCALE_COLUMNS = ("Measure", "Input", "Figure", "Against the first input", "Target", "Met")


def figure(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


@dataclass(frozen=True)
class Target:
    words: str
    least: float = 0
    most: float = float("inf")

    def cells(self, value: float) -> Row:
        return self.words, "yes" if self.least <= value <= self.most else "**no**"


def versus(
    measure: str, unit: str, ours: float, peer: str, theirs: float, target: Target | None = None
) -> Row:
    ratio = ours / theirs
    shown = f"{ratio:.3g}" + (f" (1/{1 / ratio:.1f})" if 0 < ratio < 0.5 else "")
    verdict = target.cells(ratio) if target else ()
    return measure, figure(ours, unit), peer, figure(theirs, unit), shown, *verdict


def scaled(
    measure: str, unit: str, figures: dict[str, float], targets: dict[str, Target] | None = None
) -> Iterable[Row]:
    """A row for each input, the smallest first."""
    first = next(iter(figures.values()))
    for place, (name, value) in enumerate(figures.items()):
        verdict = targets[name].cells(value) if targets and name in targets else ()
        growth = f"{value / first:.3g} times" if place else ""
        yield "" if place else measure, name, figure(value, unit), growth, *verdict


def skipped(measure: str, option: str) -> Row:
    return measure, f"skipped: no `{option}`"


def table(columns: Row, rows: Iterable[Row]) -> str:
    lines = (columns, ["---"] * len(columns), *rows)
    padded = ([*line, *[""] * (len(columns) - len(line))] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in padded)


def hardware() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / (1 << 30)
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{size:.0f} GiB, Linux {platform.release()}; load average {os.getloadavg()[0]:.1f} "
        "at the start"
    )
