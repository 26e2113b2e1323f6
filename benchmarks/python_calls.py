"""Measures what `atomsmith.arrays` adds to the C++ call: the first call of a process, with an empty cache and
with a full one, and each later call. Exits with 1 if a target is missed.

    python benchmarks/python_calls.py [--only numpy torch-cuda] [-o FOLDER]
"""

import argparse
import importlib.util
import multiprocessing
import os
import platform
import statistics
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import numpy
from driver import describe_machine
from report import table

from atomsmith.arrays import scatter_reduce
from atomsmith.arrays._kernel import Kernel

LIBRARIES = ("numpy", "torch-cpu", "cupy", "torch-cuda")
HEADER = (
    "f32 `add`, 16 indices",
    "First call, s",
    "With a full cache, s",
    "A later call, µs",
    "With `wait=False`, µs",
    "Added by Python, µs",
)
ROWS = {"scalars": (), "rows of 128": (128,)}
SIZE, COUNT = 4, 16
MOST_SECONDS, MOST_MICROSECONDS = 5, 30


@dataclass(frozen=True)
class Figures:
    first_seconds: float
    microseconds: float
    unwaited_microseconds: float
    added_microseconds: float
    """Beyond the kernel's entry point, called with its arguments ready."""


def converter(library: str) -> Callable[[Any], Any] | None:
    """From NumPy. None if the library or its GPU is missing."""
    name, _, device = library.partition("-")
    if importlib.util.find_spec(name) is None:
        return None
    module = importlib.import_module(name)
    if name == "torch":
        is_here = device == "cpu" or module.cuda.is_available()
        return (lambda array: module.tensor(array, device=device)) if is_here else None
    return module.array if name == "numpy" or module.is_available() else None


def microseconds(call: Callable[[], object]) -> float:
    # Few enough in a row that a GPU's queue never fills.
    return 1e6 * statistics.median(timeit.repeat(call, number=100, repeat=31)) / 100


def measure(library: str, row: tuple[int, ...]) -> Figures | None:
    put = converter(library)
    if put is None:
        return None
    out, values = put(numpy.zeros((SIZE, *row), "float32")), put(numpy.ones((COUNT, *row), "float32"))
    index = put(numpy.arange(COUNT) % SIZE)

    start = time.perf_counter()
    scatter_reduce(out, index, values)
    first = time.perf_counter() - start
    if out.tolist() != numpy.full((SIZE, *row), COUNT / SIZE).tolist():
        raise AssertionError(f"a wrong sum on {library}")

    with mock.patch.object(Kernel, "run", autospec=True, side_effect=Kernel.run) as run:
        scatter_reduce(out, index, values)
    bare_arguments = run.call_args.args
    bare = microseconds(lambda: Kernel.run(*bare_arguments))
    whole = microseconds(lambda: scatter_reduce(out, index, values))
    unwaited = microseconds(lambda: scatter_reduce(out, index, values, wait=False))
    return Figures(first, whole, unwaited, whole - bare)


def in_a_new_process(library: str, row: tuple[int, ...]) -> Figures | None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, library, row).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--only", nargs="+", choices=LIBRARIES, default=LIBRARIES, help="only these libraries"
    )
    parser.add_argument("-o", "--output", type=Path, help="a folder for python.md, which publish.py takes")
    options = parser.parse_args()

    body: list[tuple[str, ...]] = []
    missed: list[str] = []
    for library in options.only:
        for shape, row in ROWS.items():
            case = f"{library}, {shape}"
            with tempfile.TemporaryDirectory() as cache:
                os.environ["ATOMSMITH_CACHE"] = cache
                cold = in_a_new_process(library, row)
                warm = cold and in_a_new_process(library, row)
            if cold is None or warm is None:
                body.append((case, "skipped", "", "", "", ""))
                continue
            met = cold.first_seconds < MOST_SECONDS and warm.added_microseconds < MOST_MICROSECONDS
            missed += [] if met else [case]
            seconds = (f"{cold.first_seconds:.1f}", f"{warm.first_seconds:.2f}")
            later = (warm.microseconds, warm.unwaited_microseconds, warm.added_microseconds)
            body.append((case, *seconds, *(f"{one:.0f}" for one in later)))
    found = describe_machine()
    machine = f"{found['GPU'] or 'no GPU'}; {found['CPU']}; nvcc {found['nvcc']}"
    text = f"{table(HEADER, body)}\n\n*Measured on: {machine}; Python {platform.python_version()}.*"
    print(text)
    if options.output:
        (options.output / "python.md").write_text(text, encoding="utf-8")
    for case in missed:
        print(f"{case}: missed a first call in {MOST_SECONDS} s, or {MOST_MICROSECONDS} µs added to each")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
