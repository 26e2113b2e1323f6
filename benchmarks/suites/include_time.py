"""The CPU time that including a header adds to nvcc's work on an empty file. It needs no GPU."""

import argparse
import json
import re
import statistics
import sys

from nvcc_cost import compile_cost, side_by_side

NAME = "nvcc time added by the include"
SOURCES = ("", "#include <atomsmith/atomic.hpp>\n", "#include <cuda/atomic>\n")
ROUNDS = 16


def added_times(_round: int) -> tuple[float, float]:
    empty, ours, theirs = (compile_cost(text, "-c").microseconds for text in SOURCES)
    return ours - empty, theirs - empty


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="")
    if not re.search(parser.parse_args().filter, NAME):
        return
    print(json.dumps({"started": NAME}), flush=True)
    ours, theirs = zip(*side_by_side(added_times, range(ROUNDS)), strict=True)
    if statistics.median(ours) <= 0:
        sys.exit("the noise of this machine is larger than the time that atomsmith adds")
    contenders = [
        {"name": "atomsmith", "samples": ours},
        {"name": "<cuda/atomic>", "samples": theirs, "target": 10},
    ]
    print(json.dumps({"name": NAME, "updates": 0, "contenders": contenders}))


if __name__ == "__main__":
    main()
