"""`scatter_reduce` beside PyTorch, on the same tensors and in the same stream.

The arguments are the filter, and the library that is built from pytorch.cu.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import partial

import torch
from rounds import Contender, WrongResultError, measure, selected

VALUES = 1 << 24
ROWS, WIDTH = 1 << 18, 128
SLOW_MICROSECONDS = 10_000

Launch = Callable[[], object]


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


def time_on_device(launch: Launch) -> float:
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda._sleep(400_000)  # Python enqueues the work meanwhile, so its own time is not counted.
    start.record()
    launch()
    stop.record()
    stop.synchronize()
    return 1000 * float(start.elapsed_time(stop))


def deterministically(launch: Launch) -> None:
    torch.use_deterministic_algorithms(True)
    launch()
    torch.use_deterministic_algorithms(False)


def our_call(name: str, out: torch.Tensor, keys: torch.Tensor, values: torch.Tensor) -> Launch:
    function = ctypes.CDLL(sys.argv[2])[name]
    function.restype = ctypes.c_char_p
    function.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]

    def launch() -> None:
        if error := function(out.data_ptr(), len(out), keys.data_ptr(), values.data_ptr(), len(keys)):
            raise RuntimeError(error.decode())

    return launch


def compare(
    name: str,
    updates: int,
    out: torch.Tensor,
    expected: torch.Tensor,
    ours: Launch,
    theirs: dict[str, Launch],
    target: float = 0,
) -> None:
    """`out` holds the values that each run starts from."""
    initial = out.clone()

    def timed(launch: Launch) -> float:
        out.copy_(initial)
        microseconds = time_on_device(launch)
        # PyTorch rounds a bf16 sum after every term, so its result is not checked.
        if (out.dtype != torch.bfloat16 or launch is ours) and not torch.equal(out, expected):
            raise WrongResultError("the cells differ from the result in double precision")
        return microseconds

    baseline = "PyTorch"
    if "reproducible" in name:
        baseline = "deterministic PyTorch"
        theirs = {shape: partial(deterministically, launch) for shape, launch in theirs.items()}
    baselines = [Contender(baseline, partial(timed, call), target, shape) for shape, call in theirs.items()]
    measure(name, updates, [Contender("atomsmith", partial(timed, ours)), *baselines], slow=SLOW_MICROSECONDS)


def scalars(function: str, pattern: str, size: int, target: float = 0) -> None:
    operation, index_type = function.split("_")
    if not selected(name := f"f32 {operation}, {index_type} keys, {pattern}, {size}"):
        return
    reduction, start = ("amax", -float("inf")) if operation == "amax" else ("sum", 0.0)
    wide = keys_of(pattern, VALUES, size)
    keys = wide.to(getattr(torch, index_type))
    values = torch.randn(VALUES, device="cuda") if operation == "amax" else small_integers(VALUES)
    out = torch.full((size,), start, device="cuda")
    expected = out.double().scatter_reduce_(0, wide, values.double(), reduction).float()

    theirs: dict[str, Launch] = {"scatter_reduce_": lambda: out.scatter_reduce_(0, wide, values, reduction)}
    if reduction == "sum":
        theirs = {
            "scatter_add_": lambda: out.scatter_add_(0, wide, values),
            "index_add_": lambda: out.index_add_(0, keys, values),
        }
    compare(name, VALUES, out, expected, our_call(function, out, keys, values), theirs, target)


def rows(dtype: str, pattern: str, size: int, reproducible: bool = False) -> None:
    if not selected(name := f"{'reproducible ' * reproducible}{dtype} rows of {WIDTH}, {pattern}, {size}"):
        return
    keys = keys_of(pattern, ROWS, size)
    values = small_integers(ROWS, WIDTH).to(getattr(torch, dtype))
    out = torch.zeros(size, WIDTH, dtype=values.dtype, device="cuda")
    expected = out.double().index_add_(0, keys, values.double()).to(values.dtype)

    theirs: dict[str, Launch] = {
        "scatter_add_": lambda: out.scatter_add_(0, keys[:, None].expand_as(values), values),
        "index_add_": lambda: out.index_add_(0, keys, values),
    }
    function = "reproducible_rows" if reproducible else f"rows_{dtype}"
    compare(name, ROWS * WIDTH, out, expected, our_call(function, out, keys, values), theirs)


def main() -> None:
    torch.manual_seed(1)
    for power in range(0, 27, 2):
        scalars("sum_int32", "uniform", 1 << power)
    scalars("sum_int32", "Zipf", 1 << 20, 12)
    scalars("sum_int64", "Zipf", 1 << 20, 12)
    scalars("sum_int32", "sorted", 1 << 18)
    for pattern in ("uniform", "Zipf"):
        scalars("amax_int32", pattern, 1 << 20)
    scalars("reproducible_int32", "uniform", 1 << 20, 8)
    scalars("reproducible_int32", "Zipf", 1 << 20, 120)
    for power in (8, 24):
        scalars("reproducible_int32", "uniform", 1 << power)

    patterns = [("uniform", power) for power in (0, 6, 10, 15, 16, 17, 18, 20)]
    patterns += [("Zipf", 17), ("sorted", 12), ("sorted", 17)]
    for dtype in ("float32", "bfloat16"):
        for pattern, power in patterns:
            rows(dtype, pattern, 1 << power)
    for pattern, power in (("uniform", 15), ("uniform", 20), ("Zipf", 17)):
        rows("float32", pattern, 1 << power, reproducible=True)


if __name__ == "__main__":
    main()
