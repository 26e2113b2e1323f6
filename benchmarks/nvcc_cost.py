"""What it costs nvcc to compile a source text. It needs no GPU."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

INCLUDE_PATH = Path(__file__).resolve().parents[1] / "generated" / "include"

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Cost:
    microseconds: float
    """CPU time in nvcc and all that it starts, which other load hardly disturbs."""
    output_bytes: int
    registers: int
    """Of the kernel that takes the most."""


def compile_cost(text: str, *flags: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "probe.cu"), Path(folder, "probe.out")
        source.write_text(text)
        command = ["nvcc", "-std=c++17", "-O3", "-arch=sm_90", f"-I{INCLUDE_PATH}", "-Xptxas=-v", *flags]
        with subprocess.Popen(
            [*command, source.name, "-o", output.name], cwd=folder, stderr=subprocess.PIPE, text=True
        ) as process:
            assert process.stderr
            said = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{said}nvcc could not compile {text!r}")
        registers = max(map(int, re.findall(r"Used (\d+) registers", said)), default=0)
        return Cost(1e6 * (usage.ru_utime + usage.ru_stime), output.stat().st_size, registers)


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Runs several at once only where each can have a core and its sibling thread to itself."""
    with ThreadPoolExecutor(max(1, (os.cpu_count() or 1) // 2)) as pool:
        return list(pool.map(work, items))
