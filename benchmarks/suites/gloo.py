"""A scatter across processes under gloo, beside PyTorch's own followed by an all-reduce."""

import functools
import os
import sys
import tempfile
import time
from collections.abc import Callable

import torch
from rounds import Contender, WrongResultError, measure, selected
from torch import distributed

from atomsmith.arrays import scatter_reduce

TERMS_OF_RANK = 2**20


def compare(cells: int, reproducible: bool) -> None:
    if not selected(name := f"{'reproducible ' * reproducible}f32 sum, {cells}"):
        return
    index = torch.randint(cells, (TERMS_OF_RANK,))
    values = torch.randint(-2, 3, (TERMS_OF_RANK,), dtype=torch.float32)

    def ours(out: torch.Tensor) -> None:
        scatter_reduce(out, index, values, reproducible=reproducible, group=distributed.group.WORLD)

    def theirs(out: torch.Tensor) -> None:
        distributed.all_reduce(out.scatter_add_(0, index, values))

    theirs(wanted := torch.zeros(cells))

    def timed(call: Callable[[torch.Tensor], None]) -> float:
        out = torch.zeros(cells)
        distributed.barrier()
        start = time.perf_counter()
        call(out)
        worst = torch.tensor([time.perf_counter() - start, not torch.equal(out, wanted)])
        distributed.all_reduce(worst, distributed.ReduceOp.MAX)
        if worst[1]:
            raise WrongResultError("the sums differ")
        return 1e6 * float(worst[0])

    baseline = Contender(
        "scatter_add_ and all_reduce", functools.partial(timed, theirs), 0.4 if reproducible else 0.9
    )
    updates = TERMS_OF_RANK * distributed.get_world_size()
    measure(name, updates, [Contender("atomsmith", functools.partial(timed, ours)), baseline])


def run_rank(rank: int, ranks: int, store: str) -> None:
    if rank != 0:
        sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115 - It lasts as long as the process.
    torch.set_num_threads(1)
    torch.manual_seed(rank)
    distributed.init_process_group("gloo", store, rank=rank, world_size=ranks)
    for reproducible in (False, True):
        for power in (8, 16, 20, 22):
            compare(2**power, reproducible)
    distributed.destroy_process_group()


if __name__ == "__main__":
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    with tempfile.TemporaryDirectory() as folder:
        count = os.cpu_count() or 1
        torch.multiprocessing.start_processes(
            run_rank, (count, f"file://{folder}/store"), count, start_method="fork"
        )
