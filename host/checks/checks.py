"""How the checks report: a line for each, and a count at the end."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

tally = Counter[str]()


def require(holds: object, actual: object) -> None:
    if not holds:
        raise AssertionError(actual)


@contextmanager
def check(name: str, *, is_setup: bool = False) -> Iterator[None]:
    """Reports its block, and carries on. Set-up is reported only if it fails."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        tally["failed"] += 1
        print(f"FAIL {name}\n     {type(error).__name__}: {error!s:.3000}", flush=True)
    else:
        if not is_setup:
            tally["passed"] += 1
            print(f"ok   {name}", flush=True)


def finish() -> NoReturn:
    print(f"{tally['passed']} passed, {tally['failed']} failed")
    sys.exit(1 if tally["failed"] or not tally["passed"] else 0)
