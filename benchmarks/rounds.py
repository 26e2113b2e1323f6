"""What the suites in Python share: they print their cases as harness/measure.cpp does."""

import json
import math
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

from report import Case, Timing

FILTER = re.compile(sys.argv[1] if sys.argv[1:] else "")


@dataclass(frozen=True)
class Contender:
    name: str
    run: Callable[[], float]
    """Does the work and gives its microseconds, or raises `WrongResultError`."""
    target: float = 0
    shape: str = ""


class WrongResultError(Exception):
    pass


def selected(name: str) -> bool:
    """Whether the command line's filter lets this case through."""
    if not FILTER.search(name):
        return False
    print(json.dumps({"started": name}), flush=True)
    return True


def print_case(name: str, updates: int, timings: list[Timing]) -> None:
    print(json.dumps(asdict(Case(name, updates, timings))), flush=True)


def measure(
    name: str, updates: int, contenders: Sequence[Contender], rounds: int = 7, slow: float = math.inf
) -> None:
    """They take turns, and the first round is thrown away.

    One that takes more than `slow` microseconds is timed three times only.
    """
    samples: list[list[float]] = [[] for _ in contenders]
    errors = [""] * len(contenders)
    for _ in range(1 + rounds):
        for number, contender in enumerate(contenders):
            if len(samples[number]) > 3 and samples[number][-1] > slow:
                continue
            try:
                samples[number].append(contender.run())
            except WrongResultError as error:
                errors[number] = str(error)
    timings = [
        Timing(one.name, times[1:], one.shape, one.target, error)
        for one, times, error in zip(contenders, samples, errors, strict=True)
    ]
    print_case(name, updates, timings)
