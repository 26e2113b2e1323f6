"""`block_combiner` beside PyTorch's `scatter_reduce_`, on the same tensors and in the same stream."""

import argparse
import ctypes
import json
import re
from collections.abc import Callable
from typing import Any

import torch

UPDATES = 1 << 24
CELLS = 1 << 20
REPETITIONS = 7


def zipf_keys() -> torch.Tensor:
    """Exponent 1, with the ranks scattered over the cells."""
    cumulative = (1 / torch.arange(1, CELLS + 1, dtype=torch.float64, device="cuda")).cumsum(0)
    points = torch.rand(UPDATES, dtype=torch.float64, device="cuda") * cumulative[-1]
    return torch.searchsorted(cumulative, points) * 0x2C9277B5 % CELLS


def time_on_device(launch: Callable[[], object]) -> float:
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda._sleep(400_000)  # Python enqueues the work meanwhile, so its own time is not counted.
    start.record()
    launch()
    stop.record()
    stop.synchronize()
    return 1000 * float(start.elapsed_time(stop))


def compare(scatter: Callable[..., int], reduction: str, keys: torch.Tensor) -> list[dict[str, Any]]:
    if reduction == "sum":
        # -2, -1, 1 and 2, whose sums are exact in any order.
        choice = torch.randint(4, (UPDATES,), device="cuda")
        operands, initial = (choice - 2 + choice // 2).float(), 0.0
    else:
        operands, initial = torch.randn(UPDATES, device="cuda"), -float("inf")
    expected = torch.full((CELLS,), initial).scatter_reduce_(0, keys.cpu(), operands.cpu(), reduction).cuda()
    cells = torch.empty(CELLS, device="cuda")

    def ours() -> None:
        pointers = (ctypes.c_void_p(tensor.data_ptr()) for tensor in (cells, keys, operands))
        if status := scatter(*pointers, UPDATES):
            raise RuntimeError(f"the launch failed with CUDA error {status}")

    launches: dict[str, Callable[[], object]] = {
        "atomsmith": ours,
        "scatter_reduce_": lambda: cells.scatter_reduce_(0, keys, operands, reduction),
    }
    samples: dict[str, list[float]] = {name: [] for name in launches}
    errors = dict.fromkeys(launches, "")
    for _ in range(1 + REPETITIONS):
        for name, launch in launches.items():
            cells.fill_(initial)
            samples[name].append(time_on_device(launch))
            if not torch.equal(cells, expected):
                errors[name] = "the cells differ from the CPU's result"
    return [{"name": name, "samples": samples[name][1:], "error": errors[name]} for name in launches]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", help="the library built from pytorch.cu")
    parser.add_argument("filter", nargs="?", default="")
    arguments = parser.parse_args()
    torch.manual_seed(1)
    module = ctypes.CDLL(arguments.module)
    for pattern, keys in (
        ("Zipf over 1M", zipf_keys()),
        ("1M random", torch.randint(CELLS, (UPDATES,), device="cuda")),
    ):
        for reduction in ("sum", "amax"):
            name = f"f32 {reduction} through block_combiner, 64-bit keys, {pattern}"
            if re.search(arguments.filter, name):
                print(json.dumps({"started": name}), flush=True)
                contenders = compare(module[f"scatter_{reduction}"], reduction, keys)
                print(json.dumps({"name": name, "updates": UPDATES, "contenders": contenders}), flush=True)


if __name__ == "__main__":
    main()
