"""One call of `pytorch.scatter` beside PyTorch's best, each with its new output. Python's own time counts."""

import functools
import itertools
import time
from collections.abc import Callable

import torch
from rounds import Contender, WrongResultError, measure, selected

from atomsmith.arrays.pytorch import scatter

TERMS_OF_ROW = 16


def compare(device: str, reduce: str, count: int, width: int, order: str, target: float) -> None:
    if not selected(name := f"{reduce} on {device}, {count} rows of {width}, {order}"):
        return
    size, row = count // TERMS_OF_ROW, () if width == 1 else (width,)
    index = torch.randint(size, (count,), device=device)
    index = index.sort().values if order == "sorted" else index
    # Small integers, whose sums are exact in any order.
    values = torch.randint(-9, 9, (count, *row), device=device, dtype=torch.float32)

    def spread() -> torch.Tensor:
        return index if width == 1 else index[:, None].expand_as(values)

    def zeros() -> torch.Tensor:
        return values.new_zeros((size, *row))

    theirs: dict[str, Callable[[], torch.Tensor]] = {
        "scatter_add_": lambda: zeros().scatter_add_(0, spread(), values),
        "index_add_": lambda: zeros().index_add_(0, index, values),
    }
    if reduce == "amax":
        theirs = {
            "scatter_reduce_": lambda: zeros().scatter_reduce_(
                0, spread(), values, "amax", include_self=False
            ),
            "index_reduce_": lambda: zeros().index_reduce_(0, index, values, "amax", include_self=False),
        }
    wanted = next(iter(theirs.values()))()
    calls = max(1, min(50, 2**27 // values.numel())) if device == "cuda" else 1
    wait = torch.cuda.synchronize if device == "cuda" else torch.cpu.synchronize

    def timed(call: Callable[[], torch.Tensor]) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            out = call()
        wait()
        microseconds = 1e6 * (time.perf_counter() - start) / calls
        if not torch.equal(out, wanted):
            raise WrongResultError("the result differs from PyTorch's")
        return microseconds

    ours = functools.partial(scatter, values, index, size, "amax" if reduce == "amax" else "sum")
    baselines = [
        Contender("PyTorch", functools.partial(timed, call), target, how) for how, call in theirs.items()
    ]
    measure(name, values.numel(), [Contender("atomsmith", functools.partial(timed, ours)), *baselines])


def main() -> None:
    torch.manual_seed(1)
    orders = ("random", "sorted")
    shapes = [(2**20, width) for width in (1, 3, 16, 128, 1000)] + [(2**24, width) for width in (1, 3, 16)]
    for width in (1, 16, 128):
        compare("cuda", "sum", 10_000, width, "random", 0.7)
    for reduce, (count, width), order in itertools.product(("sum", "amax"), shapes, orders):
        compare("cuda", reduce, count, width, order, 1)
    for reduce, width, order in itertools.product(("sum", "amax"), (16, 128), orders):
        compare("cpu", reduce, 2**18, width, order, 1)


if __name__ == "__main__":
    main()
