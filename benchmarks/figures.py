"""Which cases each table of the manual shows. publish.py writes them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    label: str
    suites: str
    """Their names, with spaces between."""
    cases: str
    """A regular expression for whole names. Several cases give a range."""
    against: dict[str, str]
    """Each baseline's name in the results, or "" for the only one, and its name in the manual."""
    why: str = ""


@dataclass(frozen=True)
class Table:
    lines: list[Line]
    unit: str = "µs"
    """For a time, a ratio is the baseline's over atomsmith's. For bytes it is the reverse."""
    on_gpu: bool = True


SWEEP = r"(one address|.* random.*|unaligned runs.*)"
COMBINER = "f32 add through block_combiner"
LOCKS = "mutex.run, 16K threads"
TUNED = "a kernel tuned by hand"

ATOMIC_ADD = {"atomicAdd": "`atomicAdd`"}
BY_HAND = {"by hand": TUNED}
DESUL = {"read and swap": "desul's method"}
LIBCUDACXX = {"libcu++": "libcu++"}
PYTORCH = {"": "PyTorch"}
DETERMINISTIC = {"": "deterministic PyTorch"}
PYG = {"PyG": "PyG"}
WITH_CSR = PYG | {"PyG with CSR": "its CSR path"}
CUSPARSE = {"": "cuSPARSE"}
GSPLAT = {"nine warp sums": "gsplat's method"}
ALL_REDUCE = {"scatter_reduce and MPI_Allreduce": "`scatter_reduce` and `MPI_Allreduce`"}
A_LOOP = {"a loop and MPI_Allreduce": "a plain loop and `MPI_Allreduce`"}
GLOO = {"": "`scatter_add_` and `all_reduce`"}

# A line of a table reads best as one line here.
# ruff: noqa: E501
# fmt: off
SPLATTING = Line("Gaussian splatting, backward kernel", "splatting", "splatting, backward", GSPLAT | BY_HAND)
PARTICLES = Line("Particle-in-cell deposition", "particles", "particle-in-cell", ATOMIC_ADD | BY_HAND)
GCN = Line("A training step of GCN", "training", "a step of GCN, eager", WITH_CSR)
GAT = Line("A training step of GAT", "training", "a step of GAT, eager", PYG)

TABLES = {
    "headline": Table([
        SPLATTING,
        PARTICLES,
        GCN,
        GAT,
        Line("Deterministic steps of four graph networks", "training", "a step of .*, deterministic", PYG),
        Line("A sum of 16M values into 1M cells, uniform keys", "pytorch", "f32 sum, int32 keys, uniform, 1048576", PYTORCH),
        Line("That sum with skewed keys", "pytorch", "f32 sum, int32 keys, Zipf, .*", PYTORCH),
        Line("`reduce_add` on 1M addresses, where threads seldom meet", "reduce", "f32 reduce_add, 1M random", ATOMIC_ADD),
        Line("`reduce_add` on one address, the extreme of contention", "reduce", "f32 reduce_add, one address", ATOMIC_ADD),
    ]),
    "guide": Table([
        Line(f"`{level}`", "guide", level, ATOMIC_ADD)
        for level in ("reduce_add", "reduce_row", "block_combiner", "scatter_reduce")
    ]),
    "programs": Table([
        SPLATTING,
        PARTICLES,
        Line("Reproducible deposition, through `fixed_sum`", "particles", ".*reproducible", ATOMIC_ADD | BY_HAND),
        Line("A hash grid's gradient, unrelated samples", "ports", "a hash grid .*, runs of 1", {"atomicAdd of pairs": "`atomicAdd` on pairs"}),
        Line("A hash grid's gradient, runs of 2 to 16 samples", "ports", "a hash grid .*, runs of (2|4|16)", {"atomicAdd of pairs": "`atomicAdd` on pairs"} | BY_HAND),
        Line("Gradient boosting's histogram, by `block_combiner`", "ports", ".* by block_combiner", {"": TUNED}),
        Line("A group-by of a sum, a minimum and a count", "group_by", "group-by .*", BY_HAND),
        Line("Compaction into 1 and 16 queues", "queues", ".* (1 queue|16 queues), 8 a thread", ATOMIC_ADD),
    ]),
    "training": Table([
        Line("A training step of SAGE", "training", "a step of SAGE, eager", WITH_CSR),
        GCN,
        GAT,
        Line("A training step of PNA", "training", "a step of PNA, eager", PYG),
        Line("A training step of GIN, on 128 small molecules", "training", "a step of GIN, eager", PYG),
        Line("Deterministic steps of SAGE and GCN", "training", "a step of (SAGE|GCN), deterministic", WITH_CSR),
        Line("Deterministic steps of GAT and PNA", "training", "a step of (GAT|PNA), deterministic", PYG),
        Line("All five under `torch.compile`", "training", "a step of .*, compiled", PYG),
    ]),
    "calls": Table([
        Line("Each call that is one instruction", "native32 native64 native_float", ".*", {"": "its intrinsic"}),
        Line("f32 `reduce_add`, 1 to 16M addresses and runs", "reduce", f"f32 reduce_add, ({SWEEP}|one per thread)", ATOMIC_ADD),
        Line("f32 `reduce_max`, 1 to 16M addresses and runs", "reduce", f"f32 reduce_max, {SWEEP}", DESUL),
        Line("`reduce_row` of 2 to 12 values, many patterns", "rows", ".*", {"": "an atomic for each value"}),
        Line("`block_combiner`, counting in 256 bins", "histogram", ".*", {"": "CUB"}),
        Line("`block_combiner`, skewed keys among 1M", "combiner", f"{COMBINER}, Zipf over 1M", ATOMIC_ADD),
        Line("`store_add`, 1M addresses", "add", "... store_add, 1M random", LIBCUDACXX),
        Line("f32 `store_max`, 1M addresses", "emulated", "f32 store_max, 1M random", LIBCUDACXX),
        Line("u8 `fetch_add`, 256 addresses", "emulated", "u8 fetch_add, 256 random", LIBCUDACXX),
        Line("f16 add through `atomic_span`, an address for each thread", "span", "f16 add .*, one per thread", ATOMIC_ADD),
    ]),
    "arrays": Table([
        Line("Sums into 1 to 64M cells", "pytorch", "f32 sum, .*", PYTORCH),
        Line("Maxima into 1M cells", "pytorch", "f32 amax, .*", PYTORCH),
        Line("Reproducible sums into 256 to 16M cells", "pytorch", "f32 reproducible, .*", DETERMINISTIC),
        Line("Sorted keys, in runs of 2 to 64K", "scatter_reduce", "f32 add, .*", {"CUB's ReduceByKey": "CUB's `ReduceByKey`"}),
        Line("f32 and bf16 rows of 128", "pytorch", "b?float(32|16) rows .*", PYTORCH),
        Line("Reproducible f32 rows of 128", "pytorch", "reproducible float32 rows .*", DETERMINISTIC),
        Line("Planned f32 rows", "scatter_plans", "planned f32 .*", CUSPARSE),
        Line("Gathered f32 rows, sorted by index", "scatter_plans", "gathered f32 .*, sorted", CUSPARSE),
        Line("Building a plan", "scatter_plans", "building .*", {"": "one call with no plan"}),
    ]),
    "cpu": Table(on_gpu=False, lines=[
        Line("Particle-in-cell through `scatter_view`", "host_scatter", "particle.*", {"private copies": "private copies in OpenMP"}),
        Line("Sums of 16M values into 256 to 16M cells", "host_scatter", r"f32 scatter_reduce, \d+ keys.*", {"by hand": "OpenMP by hand"}),
        Line("Sums of 256K rows of 64", "host_scatter", ".* rows of 64 .*", {"by hand": "OpenMP by hand"}),
        Line("`pytorch.scatter`, sums of rows", "torch_calls", "sum on cpu, .*", PYTORCH),
        Line("`pytorch.scatter`, maxima of rows", "torch_calls", "amax on cpu, .*", PYTORCH),
        Line("Atomic updates, in one and four threads", "host", "[uf].. .*", {"": "`std::atomic_ref`"}),
    ]),
    "ranks": Table(on_gpu=False, lines=[
        Line("MPI, 256 to 256K cells", "ranks", "f32 sum, (256|16384|65536|262144)", ALL_REDUCE | A_LOOP),
        Line("MPI, 1M to 16M cells", "ranks", r"f32 sum, \d{7,}", ALL_REDUCE | A_LOOP),
        Line("MPI, reproducible, 256 to 16M cells", "ranks", "reproducible f32 sum, .*", ALL_REDUCE | A_LOOP),
        Line("gloo, 256 to 4M cells", "gloo", "f32 sum, .*", GLOO),
        Line("gloo, reproducible, 256 to 4M cells", "gloo", "reproducible f32 sum, .*", GLOO),
    ]),
    "sharded": Table(unit="bytes", on_gpu=False, lines=[
        Line(f"{label}, {ranks} ranks", "ranks", f"sharded .*, {ranks} ranks: {what}", {"": "that on two ranks"})
        for label, what in (("Sent by a rank", "bytes sent"), ("A rank's scratch memory", "bytes of memory"))
        for ranks in (4, 8, 16)
    ]),
    "losses": Table([
        Line("`reduce_add` with nothing to combine: a lone lane in a loop, or lanes on adjacent cells", "ports", "(a lone lane|lanes on adjacent) .*", ATOMIC_ADD,
             "Finding that out takes about ten instructions. Call `store_add`."),
        Line("`reduce_max` where nearly every call writes", "reduce", "f32 reduce_max(, one per thread| under a branch, (1M random|one per thread))", DESUL,
             "A warp waits in turn for its keys, its read and its atomic, and also compares addresses."),
        Line("A retry loop whose threads collide only now and then", "reduce", "u64 reduce_mul, (64|128|256|512)K random", DESUL,
             "Threads whose swap fails compare their addresses and may pause."),
        Line("`reduce_row` under a branch", "splatting", "splatting, backward, under a branch", GSPLAT,
             "Threads that skip the call cannot help to combine. Pass `only_if` instead."),
        Line("`block_combiner` on keys that seldom repeat", "combiner", f"({COMBINER}, 1M random|.* plain loop, (one per thread|.* of .))", ATOMIC_ADD,
             "A slot that is used once saves nothing. Call `reduce_add`."),
        Line("`log_add_exp` through a combiner", "group_by", "f32 log_add_exp .*", {"two passes through combiners": "a maximum and then a sum"},
             "It is a retry loop around an exponential and a logarithm."),
        Line("`scatter_reduce` on rows with one known pattern", "scatter_rows", "(f32|bf16) rows .*", {"": TUNED},
             "It first samples the keys, checks every index, and leaves half of the threads' room to its tables."),
        Line("Reproducible rows of 128, with fewer terms than rows", "pytorch", "reproducible float32 rows of 128, uniform, 1048576", DETERMINISTIC,
             "Each cell's sum is exact and rounded once, which takes about 100 instructions."),
        Line("Planned and gathered bf16 rows", "scatter_plans", "(planned bf16 .*|gathered bf16 .*, sorted)", CUSPARSE,
             "Each cell is rounded only once, by a compare-and-swap that the thread waits for."),
        Line("A gather whose terms are not sorted", "scatter_plans", "gathered .* random", CUSPARSE,
             "Its sources and weights are read at random, whereas cuSPARSE was given them sorted."),
        Line("`exact_sum` in your own kernel", "exact_sum", "exact_sum<float>, 1M random", ATOMIC_ADD,
             "A cell has 64 bytes, and a term updates several of its words. `fixed_sum` is quicker."),
        Line("`pytorch.scatter` on 10,000 rows", "torch_calls", "sum on cuda, 10000 .*", PYTORCH,
             "It calls PyTorch's own kernel, after checks in Python."),
        Line("`pytorch.scatter` on 1M rows of up to 16", "torch_calls", r".* on cuda, 1048576 rows of (1|3|16), .*", PYTORCH,
             "The call takes longer in Python than PyTorch's kernel does on the GPU."),
        Line("`pytorch.scatter` on larger inputs, with random keys", "torch_calls", r".* on cuda, (1048576 rows of (128|1000)|16777216 rows of \d+), random", PYTORCH,
             "Both wait for memory, and there is nothing to combine. Most cases with sorted keys gain."),
    ]),
    "code-size": Table(unit="bytes", on_gpu=False, lines=[
        Line(f"{label}, {pointers}", "call_sites", f"50 of {call}, {pointers}: bytes of cubin", {"": "libcu++'s"})
        for pointers in ("in an array", "behind pointers")
        for label, call in (("`fetch_add`", r"\w+ fetch_add"), ("`fetch_max` and `fetch_mul`", r"\w+ fetch_m.."), ("`store_X` and `reduce_X`", r"\w+ (store|reduce)_..."))
    ]),
    "compile-time": Table(on_gpu=False, lines=[
        Line("What `atomic.hpp` adds to nvcc's time for an empty file", "include_time", ".*", {"": "`<cuda/atomic>`"}),
        Line("nvcc's time for 50 calls", "call_sites", ".*: compile time", {"": "libcu++"}),
    ]),
    "locks": Table([
        *(Line(f"`mutex.run`, {count:,} lock{'s' * (count > 1)}", "sync", f"{LOCKS}, {count} locks?", {"libcu++ semaphore": "libcu++'s semaphore", "mutex.lock": "`mutex.lock`"})
          for count in (1, 16, 256, 65536)),
        Line("A chain of 1,000 blocks, each waiting for the one before", "sync", "a chain of 1000 waits", {"": "spinning"}),
        Line("200 phases of a grid barrier, one arrival for each block", "sync", "a grid barrier(, with data)?", {"grid.sync()": "`grid.sync()`"}),
        Line("200 phases of a grid barrier, one arrival for each thread", "sync", "a grid barrier, .* arrives", {"grid.sync()": "`grid.sync()`"}),
        Line("200 phases of a barrier in shared memory", "sync", "a block barrier .*", {"libcu++ barrier": "libcu++'s, which is the hardware's"}),
    ]),
    "lock-tables": Table([
        Line(f"{slots:,} slots", "sync", f"1M updates of 262144 boxes, a lock table of {slots}", {"": "a mutex for each box"})
        for slots in (256, 4096, 8192, 1 << 16, 1 << 20)
    ]),
    "host-waits": Table(on_gpu=False, lines=[
        Line("Time to wake", "host_sync", "time to wake.*", {"": "`std::atomic::wait`"}),
        Line("Processor time of a waiter that is idle for 1 s", "host_sync", "processor time .*", {"": "a waiter that takes 1% of a core"}),
    ]),
}
# fmt: on
