"""What each rank of test_array_groups.py runs: `on_ranks.py ENGINE LIBRARY`."""

import gc
import os
import sys
import weakref

import numpy
import pytest

from atomsmith.arrays import ScatterPlan, scatter_count, scatter_mean, scatter_reduce

engine, library = sys.argv[1:]
gc.disable()  # So that a cycle which holds the group shows at the end.

if engine == "mpi4py":
    from mpi4py import MPI

    group = MPI.COMM_WORLD
    rank, ranks = group.rank, group.size
else:
    import torch.distributed

    torch.distributed.init_process_group(
        engine, os.environ["STORE"], rank=int(os.environ["RANK"]), world_size=int(os.environ["WORLD_SIZE"])
    )
    group = torch.distributed.group.WORLD
    rank, ranks = group.rank(), group.size()

if library == "numpy":
    put = get = numpy.array
elif library == "cupy":
    from cupy import array as put
    from cupy import asnumpy as get
else:
    import torch

    def put(array):
        return torch.tensor(array, device=library)

    def get(tensor):
        return tensor.cpu().numpy()


random = numpy.random.default_rng(1)
is_last = rank == ranks - 1


def own_stretch(count):
    """With three ranks or more, the second one's is empty."""
    cuts = [0, *sorted(random.integers(count + 1, size=ranks - 1)), count]
    if ranks > 2:
        cuts[2] = cuts[1]
    return slice(cuts[rank], cuts[rank + 1])


def compare_with_one_process(function, out, *terms, **options):
    wanted, mine = out.copy(), own_stretch(len(terms[0]))
    function(wanted, *terms, **options)
    for sharded, rows in [(False, slice(None)), (True, own_stretch(len(out)))]:
        found = put(out[rows])
        function(found, *(put(array[mine]) for array in terms), **options, group=group, sharded=sharded)
        assert get(found).tobytes() == wanted[rows].tobytes()


for size, count in [(7, 5000), (4000, 300), (200_000, 300)]:
    index = random.integers(size, size=count)
    values = (random.standard_normal((count, 3)) * 2.0 ** random.integers(-60, 9, (count, 3))).astype("f")
    compare_with_one_process(scatter_reduce, values[:1].repeat(size, 0), index, values, reproducible=True)
    compare_with_one_process(scatter_mean, numpy.ones(size, "int64"), index, index * 3 - numpy.arange(count))
    compare_with_one_process(scatter_count, numpy.ones(size, "int64"), index)

if library == "cpu":
    with torch.device("meta"):
        compare_with_one_process(scatter_count, numpy.ones(size, "int64"), index)

counts, keys = put(numpy.zeros(4, "int64")), put(numpy.arange(4))
with pytest.raises(TypeError if is_last else ValueError, match="integers" if is_last else "another rank"):
    scatter_count(counts, keys * 1.0 if is_last else keys, group=group)
with pytest.raises(ValueError, match="a plan belongs to one process"):
    scatter_count(counts, ScatterPlan(keys, 4), group=group)
if ranks > 1:
    row = (2, 3) if is_last else (3, 2)
    out, values = (put(numpy.zeros((4, *row), "f")) for _ in range(2))
    with pytest.raises(ValueError, match="shape of a row"):
        scatter_reduce(out, keys, values, reproducible=True, group=group)
assert not get(counts).any()
with pytest.raises(IndexError, match="index"):
    scatter_count(counts, keys + int(is_last), group=group)
assert get(counts).tolist() == [ranks - 1, ranks, ranks, ranks]

if engine != "mpi4py":
    # Gloo's threads end only with the last reference, and must not outlive Python.
    group = weakref.ref(group)
    torch.distributed.destroy_process_group()
    assert group() is None
print("done")
