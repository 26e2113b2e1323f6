"""`scatter_reduce` beside PyTorch, on the same tensors and in the same stream."""

import argparse
import ctypes
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

VALUES = 1 << 24
ROWS, WIDTH = 1 << 18, 128
REPETITIONS = 7
SLOW_MICROSECONDS = 10_000
"""A contender that takes longer is timed three times only."""


@dataclass(frozen=True)
class Contender:
    name: str
    launch: Callable[[], object]
    target: float = 0
    shape: str = ""


def keys_of(pattern: str, count: int, size: int) -> torch.Tensor:
    if pattern == "uniform":
        return torch.randint(size, (count,), device="cuda")
    if pattern == "sorted":
        return torch.arange(count, device="cuda") * size // count
    # Zipf has exponent 1, with the ranks scattered over the cells.
    cumulative = (1 / torch.arange(1, size + 1, dtype=torch.float64, device="cuda")).cumsum(0)
    points = torch.rand(count, dtype=torch.float64, device="cuda") * cumulative[-1]
    return torch.searchsorted(cumulative, points) * 0x2C9277B5 % size


def small_integers(*shape: int) -> torch.Tensor:
    """-2, -1, 1 and 2, whose f32 sums are exact in any order."""
    choice = torch.randint(4, shape, device="cuda")
    return (choice - 2 + choice // 2).float()


def time_on_device(launch: Callable[[], object]) -> float:
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda._sleep(400_000)  # Python enqueues the work meanwhile, so its own time is not counted.
    start.record()
    launch()
    stop.record()
    stop.synchronize()
    return 1000 * float(start.elapsed_time(stop))


def deterministically(launch: Callable[[], object]) -> Callable[[], object]:
    def run() -> None:
        torch.use_deterministic_algorithms(True)
        launch()
        torch.use_deterministic_algorithms(False)

    return run


class Suite:
    def __init__(self, module: str, pattern: str) -> None:
        self.module = ctypes.CDLL(module)
        self.pattern = pattern

    def selects(self, name: str) -> bool:
        if not re.search(self.pattern, name):
            return False
        print(json.dumps({"started": name}), flush=True)
        return True

    def call(
        self, name: str, out: torch.Tensor, keys: torch.Tensor, values: torch.Tensor
    ) -> Callable[[], None]:
        function = self.module[name]
        function.restype = ctypes.c_char_p
        function.argtypes = [
            ctypes.c_void_p,
            ctypes.c_size_t,
            ctypes.c_void_p,
            ctypes.c_void_p,
            ctypes.c_size_t,
        ]

        def launch() -> None:
            if error := function(out.data_ptr(), len(out), keys.data_ptr(), values.data_ptr(), len(keys)):
                raise RuntimeError(error.decode())

        return launch

    @staticmethod
    def measure(
        name: str, updates: int, out: torch.Tensor, expected: torch.Tensor, contenders: list[Contender]
    ) -> None:
        """`out` holds the values that each run starts from."""
        initial = out.clone()
        records: list[dict[str, Any]] = [
            {"name": one.name, "shape": one.shape, "target": one.target, "samples": [], "error": ""}
            for one in contenders
        ]
        for repetition in range(1 + REPETITIONS):
            for contender, record in zip(contenders, records, strict=True):
                if repetition > 3 and record["samples"][-1] > SLOW_MICROSECONDS:
                    continue
                out.copy_(initial)
                record["samples"].append(time_on_device(contender.launch))
                # PyTorch rounds a bf16 sum after every term, so its result is not checked.
                is_exact = out.dtype != torch.bfloat16 or contender.name == "atomsmith"
                if is_exact and not torch.equal(out, expected):
                    record["error"] = "the cells differ from the result in double precision"
        for record in records:
            del record["samples"][0]
        print(json.dumps({"name": name, "updates": updates, "contenders": records}), flush=True)

    def scalars(self, function: str, pattern: str, size: int, target: float = 0) -> None:
        operation, index_type = function.split("_")
        name = f"f32 {operation}, {index_type} keys, {pattern}, {size}"
        if not self.selects(name):
            return
        reduction, start = ("amax", -float("inf")) if operation == "amax" else ("sum", 0.0)
        wide = keys_of(pattern, VALUES, size)
        keys = wide.to(getattr(torch, index_type))
        values = torch.randn(VALUES, device="cuda") if operation == "amax" else small_integers(VALUES)
        out = torch.full((size,), start, device="cuda")
        expected = out.double().scatter_reduce_(0, wide, values.double(), reduction).float()

        theirs = {"scatter_reduce_": lambda: out.scatter_reduce_(0, wide, values, reduction)}
        if reduction == "sum":
            theirs = {
                "scatter_add_": lambda: out.scatter_add_(0, wide, values),
                "index_add_": lambda: out.index_add_(0, keys, values),
            }
        contenders = [Contender("atomsmith", self.call(function, out, keys, values))]
        for shape, launch in theirs.items():
            if operation == "reproducible":
                contenders.append(
                    Contender("deterministic PyTorch", deterministically(launch), target, shape)
                )
            else:
                contenders.append(Contender("PyTorch", launch, target, shape))
        self.measure(name, VALUES, out, expected, contenders)

    def rows(self, dtype: str, pattern: str, size: int, reproducible: bool = False) -> None:
        name = f"{'reproducible ' * reproducible}{dtype} rows of {WIDTH}, {pattern}, {size}"
        if not self.selects(name):
            return
        keys = keys_of(pattern, ROWS, size)
        values = small_integers(ROWS, WIDTH).to(getattr(torch, dtype))
        out = torch.zeros(size, WIDTH, dtype=values.dtype, device="cuda")
        expected = out.double().index_add_(0, keys, values.double()).to(values.dtype)

        theirs = {
            "scatter_add_": lambda: out.scatter_add_(0, keys[:, None].expand_as(values), values),
            "index_add_": lambda: out.index_add_(0, keys, values),
        }
        function = "reproducible_rows" if reproducible else f"rows_{dtype}"
        contenders = [Contender("atomsmith", self.call(function, out, keys, values))]
        for shape, launch in theirs.items():
            if reproducible:
                contenders.append(Contender("deterministic PyTorch", deterministically(launch), 0, shape))
            else:
                contenders.append(Contender("PyTorch", launch, 0, shape))
        self.measure(name, ROWS * WIDTH, out, expected, contenders)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", help="the library built from pytorch.cu")
    parser.add_argument("filter", nargs="?", default="")
    arguments = parser.parse_args()
    torch.manual_seed(1)
    suite = Suite(arguments.module, arguments.filter)

    for power in range(0, 27, 2):
        suite.scalars("sum_int32", "uniform", 1 << power)
    suite.scalars("sum_int32", "Zipf", 1 << 20, 12)
    suite.scalars("sum_int64", "Zipf", 1 << 20, 12)
    suite.scalars("sum_int32", "sorted", 1 << 18)
    for pattern in ("uniform", "Zipf"):
        suite.scalars("amax_int32", pattern, 1 << 20)
    suite.scalars("reproducible_int32", "uniform", 1 << 20, 8)
    suite.scalars("reproducible_int32", "Zipf", 1 << 20, 120)
    for power in (8, 24):
        suite.scalars("reproducible_int32", "uniform", 1 << power)

    patterns = [("uniform", power) for power in (0, 6, 10, 15, 16, 17, 18, 20)]
    patterns += [("Zipf", 17), ("sorted", 12), ("sorted", 17)]
    for dtype in ("float32", "bfloat16"):
        for pattern, power in patterns:
            suite.rows(dtype, pattern, 1 << power)
    for pattern, power in (("uniform", 15), ("uniform", 20), ("Zipf", 17)):
        suite.rows("float32", pattern, 1 << power, reproducible=True)


if __name__ == "__main__":
    main()
