#!/usr/bin/env python3
"""Checks the scatter_reduce example against PyTorch: `compare_with_pytorch.py PROGRAM`."""

import argparse
import importlib
import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SKIPPED = 77
GROUPS = 1000
VALUES = 200_000


def run_example(program: Path, groups: list[int], values: list[float]) -> dict[str, list[list[float]]]:
    """The program's rows of group, max, mean and arg-max, for each type."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "values.txt"
        path.write_text("".join(f"{group} {value!r}\n" for group, value in zip(groups, values, strict=True)))
        result = subprocess.run([program, path], stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, end="")
        sys.exit(result.returncode)
    rows: dict[str, list[list[float]]] = {}
    for name, *numbers in map(str.split, result.stdout.splitlines()):
        rows.setdefault(name, []).append([float(number) for number in numbers])
    return rows


def compare(torch: Any, rows: list[list[float]], groups: Any, values: Any) -> None:
    def reduce(source: Any, how: str) -> Any:
        return source.new_zeros(GROUPS).scatter_reduce(0, groups, source, how, include_self=False)

    largest = reduce(values, "amax")
    # PyTorch has no scattered arg-max: it takes a second pass, over the positions of the maxima.
    positions = torch.arange(VALUES, device=values.device)
    first_largest = reduce(torch.where(values == largest[groups], positions, VALUES), "amin")
    # atomsmith sums bf16 values as floats, so PyTorch is asked to do the same.
    mean = reduce(values.float(), "mean").to(values.dtype)

    present = groups.unique()
    got = torch.tensor(rows, dtype=torch.float64, device=values.device).T
    torch.testing.assert_close(got[0].long(), present)
    torch.testing.assert_close(got[1].to(values.dtype), largest[present], rtol=0, atol=0)
    torch.testing.assert_close(got[2].to(values.dtype), mean[present])
    torch.testing.assert_close(got[3].long(), first_largest[present])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="a build of scatter_reduce.cpp")
    program = parser.parse_args().program.resolve()
    if not program.is_file():
        parser.error(f"{program} is not a file")
    if importlib.util.find_spec("torch") is None:
        print("skipped: PyTorch is not installed")
        sys.exit(SKIPPED)
    torch = importlib.import_module("torch")

    torch.manual_seed(1)
    groups = (torch.rand(VALUES) ** 3 * GROUPS).long()  # Skewed, so that some groups are hot.
    values = torch.randn(VALUES)
    rows = run_example(program, groups.tolist(), values.tolist())
    if "f32" not in rows:
        sys.exit(f"{program} printed no f32 results")

    device = "cuda" if torch.cuda.is_available() else "cpu"
    for name, results in rows.items():
        dtype = {"f32": torch.float32, "bf16": torch.bfloat16}[name]
        compare(torch, results, groups.to(device), values.to(device, dtype))
        print(f"{name}: max, mean and arg-max of {len(results)} groups agree with PyTorch on {device}")


if __name__ == "__main__":
    main()
