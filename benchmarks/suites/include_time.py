"""The CPU time that including a header adds to nvcc's work on an empty file. It needs no GPU."""

import statistics
import sys

from nvcc_cost import compile_cost, side_by_side
from report import Timing
from rounds import print_case, selected

NAME = "nvcc time added by the include"
SOURCES = ("", "#include <atomsmith/atomic.hpp>\n", "#include <cuda/atomic>\n")
ROUNDS = 16


def added_times(_round: int) -> tuple[float, float]:
    empty, ours, theirs = (compile_cost(text, "-c").microseconds for text in SOURCES)
    return ours - empty, theirs - empty


def main() -> None:
    if not selected(NAME):
        return
    ours, theirs = zip(*side_by_side(added_times, range(ROUNDS)), strict=True)
    if statistics.median(ours) <= 0:
        sys.exit("the noise of this machine is larger than the time that atomsmith adds")
    print_case(NAME, 0, [Timing("atomsmith", list(ours)), Timing("<cuda/atomic>", list(theirs), target=10)])


if __name__ == "__main__":
    main()
