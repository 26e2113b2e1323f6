"""The CPU time that including a header adds to nvcc's work on an empty file. It needs no GPU."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

NAME = "nvcc time added by the include"
INCLUDE_PATH = Path(__file__).resolve().parents[2] / "generated" / "include"
SOURCES = ("", "#include <atomsmith/atomic.hpp>\n", "#include <cuda/atomic>\n")
ROUNDS = 16


def compile_time(text: str) -> float:
    """Microseconds of CPU time in nvcc and all that it starts, which other load hardly disturbs."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "probe.cu").write_text(text)
        command = ["nvcc", "-std=c++17", "-O3", "-arch=sm_90", f"-I{INCLUDE_PATH}", "-c", "probe.cu"]
        with subprocess.Popen(command, cwd=folder) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"nvcc could not compile {text!r}")
    return 1e6 * (usage.ru_utime + usage.ru_stime)


def added_times(_round: int) -> tuple[float, float]:
    empty, ours, theirs = map(compile_time, SOURCES)
    return ours - empty, theirs - empty


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="")
    if not re.search(parser.parse_args().filter, NAME):
        return
    print(json.dumps({"started": NAME}), flush=True)
    # Rounds run side by side only where each can have a core and its sibling thread to itself.
    with ThreadPoolExecutor(max(1, (os.cpu_count() or 1) // 2)) as pool:
        ours, theirs = zip(*pool.map(added_times, range(ROUNDS)), strict=True)
    if statistics.median(ours) <= 0:
        sys.exit("the noise of this machine is larger than the time that atomsmith adds")
    contenders = [
        {"name": "atomsmith", "samples": ours},
        {"name": "<cuda/atomic>", "samples": theirs, "target": 10},
    ]
    print(json.dumps({"name": NAME, "updates": 0, "contenders": contenders}))


if __name__ == "__main__":
    main()
