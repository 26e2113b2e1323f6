"""What the suites in Python share: they print their cases as harness/measure.cpp does."""

import json
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass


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
    if not re.search(sys.argv[1] if sys.argv[1:] else "", name):
        return False
    print(json.dumps({"started": name}), flush=True)
    return True


def measure(name: str, updates: int, contenders: Sequence[Contender], rounds: int = 7) -> None:
    """They take turns, and the first round is thrown away."""
    samples: list[list[float]] = [[] for _ in contenders]
    errors = [""] * len(contenders)
    for _ in range(1 + rounds):
        for number, contender in enumerate(contenders):
            try:
                samples[number].append(contender.run())
            except WrongResultError as error:
                errors[number] = str(error)
    records = [
        {"name": one.name, "shape": one.shape, "target": one.target, "samples": times[1:], "error": error}
        for one, times, error in zip(contenders, samples, errors, strict=True)
    ]
    print(json.dumps({"name": name, "updates": updates, "contenders": records}), flush=True)
