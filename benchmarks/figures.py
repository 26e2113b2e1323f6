"""Which cases each table of the manual shows. publish.py writes them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    label: str
    suites: str
    """Their names, with spaces between."""
    cases: str
    """A regular expression for whole names. Several cases give a range."""
    baseline: str = ""
    """Needed where a case has several."""
    called: str = ""
    """The baseline's name in the manual, if it differs."""


@dataclass(frozen=True)
class Table:
    lines: list[Line]
    unit: str = "µs"
    on_gpu: bool = True
    with_targets: bool = True


SWEEP = r"(one address|.* random.*|unaligned runs.*)"
COMBINER = "f32 add through block_combiner"
DYNAMIC = f"{COMBINER} with dynamic_slots"
LOWER = "the best lower level"
READING = "reading the input"
SEMAPHORE = "libcu++ semaphore"
LOCKS = "mutex.run, 16K threads"
GRID = "a grid barrier"
SCATTER = "scatter_reduce"


def call_sites(pointers: str) -> list[Line]:
    calls = {
        "u8 and i16 `fetch_add`": "(u8|i16) fetch_add",
        "i32 `fetch_add`": "i32 fetch_add",
        "i64, f32 and f64 `fetch_add`": "(i64|f32|f64) fetch_add",
        "f32 and f64 `fetch_max`": "f.. fetch_max",
        "i32 and f64 `fetch_mul`": "... fetch_mul",
        "f32 `store_add`, `reduce_add` and `reduce_max`": "f32 (store|reduce)_...",
        "i32 `store_add` and `reduce_add`": "i32 (store|reduce)_add",
    }
    return [
        Line(f"{label}, {pointers}", "call_sites", f"50 of {call}, {pointers}: bytes of cubin")
        for label, call in calls.items()
    ]


# A line of a table reads best as one line here.
# ruff: noqa: E501
# fmt: off
TABLES = {
    "headline": Table(with_targets=False, lines=[
        Line("f32 `reduce_add` on one address", "reduce", "f32 reduce_add, one address"),
        Line("The same on 1M addresses", "reduce", "f32 reduce_add, 1M random"),
        Line("f64 `store_mul` on one address", "emulated", "f64 store_mul, one address", called="a retry loop"),
        Line("Particle-in-cell, through `reduce_row`", "particles", "particle-in-cell", "atomicAdd"),
        Line("`scatter_reduce` on 256 keys", "pytorch", "f32 sum, int32 keys, uniform, 256"),
        Line("The same on 1M keys, Zipf", "pytorch", "f32 sum, int32 keys, Zipf, .*"),
        Line("The same, reproducible", "pytorch", "f32 reproducible, int32 keys, Zipf, .*"),
        Line("Compaction into 16 queues", "queues", "compaction into 16 queues, 8 a thread", "atomicAdd"),
        Line("16,384 threads on one `mutex`", "sync", f"{LOCKS}, 1 lock", SEMAPHORE),
    ]),
    "ports": Table([
        Line("`reduce_add`, a lone lane in a loop", "ports", "a lone lane .*"),
        Line("`reduce_add`, lanes on adjacent cells", "ports", "lanes on adjacent .*"),
        Line("`intrinsics::atomicAdd` on 16-bit and packed types", "ports", "intrinsics::.*"),
        Line("A histogram of int64 pairs, by `block_combiner`", "ports", ".* by block_combiner"),
        Line("A histogram of int64 pairs, by `scatter_reduce`", "ports", ".* by scatter_reduce"),
        Line("A hash grid, rows of 16, no runs", "ports", "a hash grid .*, runs of 1", "atomicAdd of pairs"),
        Line("A hash grid, runs of 2 and 4", "ports", "a hash grid .*, runs of [24]", "by hand"),
        Line("A hash grid, runs of 16", "ports", "a hash grid .*, runs of 16", "by hand"),
    ]),
    "safe-defaults": Table(with_targets=False, lines=[
        Line("Relaxed stores in global memory", "safe_defaults", "relaxed stores in global memory"),
        Line("Relaxed stores in shared memory", "safe_defaults", "relaxed stores in shared memory"),
        Line("`reduce_row` with a function and no key, no runs", "safe_defaults", "reduce_row with no key, runs of 1"),
        Line("`reduce_row` with a function and no key, runs of 32", "safe_defaults", "reduce_row with no key, runs of 32"),
        Line("`scatter_reduce` where half of the terms are zero", "safe_defaults", "scatter_reduce with zeros .*"),
    ]),
    "guide": Table(with_targets=False, lines=[
        Line(f"`{level}`", "guide", level)
        for level in ("reduce_add", "reduce_row", "block_combiner", "scatter_reduce")
    ]),
    "one-value": Table([
        Line("f32 `reduce_add`, the sweep", "reduce", f"f32 reduce_add, ({SWEEP}|one per thread)"),
        Line("The same under a branch", "reduce", "f32 reduce_add under a branch, .*"),
        Line("Sorted runs of 64 that are aligned to warps", "reduce", "f32 reduce_add, aligned runs of 64"),
        Line("f32 `reduce_max`, the sweep", "reduce", f"f32 reduce_max, {SWEEP}"),
        Line("The same, one address for each thread", "reduce", "f32 reduce_max, one per thread"),
        Line("The same under a branch", "reduce", "f32 reduce_max under a branch, .*"),
        Line("u64 `reduce_mul`, 256 addresses", "reduce", "u64 reduce_mul, 256 random"),
        Line("16K addresses", "reduce", "u64 reduce_mul, 16K random"),
        Line("64K to 512K addresses", "reduce", "u64 reduce_mul, (64|128|256|512)K random"),
        Line("1M addresses", "reduce", "u64 reduce_mul, 1M random"),
    ]),
    "rows": Table([
        Line("Splatting, backward", "splatting", "splatting, backward", "nine warp sums"),
        Line("The same", "splatting", "splatting, backward", "by hand"),
        Line("With `only_if`", "splatting", "splatting, backward, only_if", "nine warp sums"),
        Line("Under a branch", "splatting", "splatting, backward, under a branch", "nine warp sums"),
        Line("Particle-in-cell", "particles", "particle-in-cell", "atomicAdd"),
        Line("The same, reproducible through `fixed_sum`", "particles", ".*reproducible", "atomicAdd"),
        Line("Both", "particles", ".*", "by hand"),
        Line("Rows of 2 to 12 values, a sweep", "rows", ".*"),
        Line("bf16 rows through `atomic_span`", "span", "bf16 rows .*", "a 16-byte red"),
    ]),
    "structs": Table([
        Line("Group-by, 100 keys", "group_by", "group-by .*: 100 random", "by hand"),
        Line("Zipf over 1M", "group_by", "group-by .*: Zipf over 1M", "by hand"),
        Line("Uniform over 1M", "group_by", "group-by .*: 1M random", "by hand"),
        Line("4,096 bounding boxes, by field", "group_by", "bounding boxes .*"),
        Line("f32 `log_add_exp` through a combiner, 1,024 groups", "group_by", "f32 log_add_exp .*", "two passes of atomics"),
        Line("The same", "group_by", "f32 log_add_exp .*", "two passes through combiners"),
    ]),
    "blocks": Table([
        Line("`block_combiner`, one key", "combiner", f"{COMBINER}, one address"),
        Line("256 keys", "combiner", f"{COMBINER}, 256 random"),
        Line("The same, given the `size`", "combiner", f"{COMBINER} that knows the size, .*"),
        Line("Zipf over 1M", "combiner", f"{COMBINER}, Zipf over 1M"),
        Line("Uniform over 1M", "combiner", f"{COMBINER}, 1M random"),
        Line("Sorted runs of 1 to 8", "combiner", ".* plain loop, (one per thread|.* of .)", "atomicAdd"),
        Line("32K keys, with `dynamic_slots`", "combiner_tables", f"{DYNAMIC}, 32K random", "atomicAdd"),
        Line("64K keys, with `dynamic_slots`", "combiner_tables", f"{DYNAMIC}, 64K random", "atomicAdd"),
        Line("`dynamic_slots`, where all keys fit", "combiner_tables", ".*", "private copies", "by hand"),
        Line("Rows of 3", "combiner_tables", "rows of 3 .*", "atomicAdd"),
        Line("A count in 256 bins", "histogram", ".*"),
        Line("`block_reserver`, 1 queue", "queues", ".* 1 queue, 8 a thread", "atomicAdd"),
        Line("16 queues", "queues", ".* 16 queues, 8 a thread", "atomicAdd"),
        Line("Both, with one request for each thread in place of eight", "queues", ".*, 1 a thread", "atomicAdd"),
    ]),
    "arrays": Table([
        Line("1 to 4K keys", SCATTER, "f32 add, (one address|(16|256|4K) random)", READING),
        Line("8K to 32K keys", SCATTER, "f32 add, (8|16|32)K random", READING),
        Line("48K to 128K keys", SCATTER, "f32 add, (48|64|128)K random", READING),
        Line("192K to 4M keys", SCATTER, "f32 add, (192K|256K|1M|4M) random", READING),
        Line("10M and 16M keys", SCATTER, "f32 add, 1.M random", READING),
        Line("48K to 16M keys", SCATTER, r"f32 add, (\d+K|[14]M|1.M) random", "atomicAdd"),
        Line("Sorted keys, in runs of 2 to 64K", SCATTER, "f32 add, .*", "CUB's ReduceByKey"),
        Line("Every pattern, Zipf included", SCATTER, "f32 add, .*", LOWER),
        Line("Maximum, 4K to 16M keys and Zipf", SCATTER, "f32 max, .*", "our sum"),
        Line("The same", SCATTER, "f32 max, .*", LOWER),
        Line("Reproducible, 1 to 4K keys", SCATTER, "reproducible f32 add, (one address|(256|4K) random)", READING),
        Line("Reproducible, 32K to 4M keys", SCATTER, "reproducible f32 add, (32K|128K|1M|4M) random", READING),
        Line("30% of the indices skipped or bad", SCATTER, "f32 add with 30% .*"),
        Line("64K and 256K values", SCATTER, "f32 add of .*K values, .*", LOWER),
        Line("160M values", SCATTER, "f32 add of ten times .*"),
        Line("Sums, 1 to 64M keys and Zipf", "pytorch", "f32 sum, .*"),
        Line("`amax` over 1M, uniform and Zipf", "pytorch", "f32 amax, .*"),
        Line("Reproducible, 256 to 16M keys and Zipf", "pytorch", "f32 reproducible, .*"),
    ]),
    "array-rows": Table([
        Line("f32, random keys", "scatter_rows", "f32 rows .* random"),
        Line("f32, in runs or sorted", "scatter_rows", "f32 rows .*(runs of 7|sorted)"),
        Line("bf16, random keys", "scatter_rows", "bf16 rows .* random"),
        Line("bf16, in runs or sorted", "scatter_rows", "bf16 rows .*(runs of 7|sorted)"),
        Line("f32 and bf16, Zipf", "scatter_rows", "(f32|bf16) rows .* Zipf .*"),
        Line("f32 rows of 128", "pytorch", "float32 rows .*"),
        Line("bf16 rows of 128", "pytorch", "bfloat16 rows .*"),
        Line("Reproducible rows of 128", "pytorch", "reproducible float32 rows .*"),
        Line("Planned, f32", "scatter_plans", "planned f32 .*"),
        Line("Planned, bf16", "scatter_plans", "planned bf16 .*"),
        Line("Gathered, f32, terms sorted by index", "scatter_plans", "gathered f32 .*, sorted"),
        Line("Gathered, bf16, terms sorted by index", "scatter_plans", "gathered bf16 .*, sorted"),
        Line("Gathered, terms in any order", "scatter_plans", "gathered .* random"),
        Line("Building a plan", "scatter_plans", "building .*"),
    ]),
    "arrays-on-cpu": Table(on_gpu=False, lines=[
        Line("Particle-in-cell through `scatter_view`", "host_scatter", "particle.*", "private copies"),
        Line("16M values, 256 and 64K keys", "host_scatter", "f32 scatter_reduce, (256|65536) keys.*", "by hand"),
        Line("16M values, 1M to 16M keys", "host_scatter", r"f32 scatter_reduce, \d{7,} keys.*", "by hand"),
        Line("64K and 1M values", "host_scatter", ".* values, .*", "by hand"),
        Line("256K rows of 64", "host_scatter", ".* rows of 64 .*", "by hand"),
    ]),
    "training": Table(with_targets=False, lines=[
        *(Line(kind, "training", f"a step of {kind}, eager", baseline) for kind in ("SAGE", "GCN") for baseline in ("PyG", "PyG with CSR")),
        Line("GAT and PNA", "training", "a step of (GAT|PNA), eager"),
        Line("GIN on 128 small molecules", "training", "a step of GIN, eager"),
        Line("SAGE and GCN, deterministic", "training", "a step of (SAGE|GCN), deterministic", "PyG"),
        Line("GAT and PNA, deterministic", "training", "a step of (GAT|PNA), deterministic"),
    ]),
    "wavefront": Table(unit="instructions", on_gpu=False, lines=[
        Line("`reduce_add`, all addresses differ", "wavefront", "... reduce_add, all addresses differ.*"),
        Line("`reduce_add`, one address", "wavefront", "... reduce_add, one address.*"),
        Line("`reduce_add`, a sweep of patterns", "wavefront", "... reduce_add, sweep.*"),
        Line("`reduce_add` under a branch", "wavefront", "... reduce_add by 56 lanes.*"),
        Line("A counter that LLVM merges by itself", "wavefront", "i32 counter.*"),
        Line("`reduce_row` of 3, all keys differ", "wavefront", "i32 row of 3.*"),
    ]),
    "iso": Table([
        Line("Every native cell, in global and shared memory", "native32 native64 native_float", ".*", called="its intrinsic"),
        Line("`store_add`, 1M addresses", "add", "... store_add, 1M random", "libcu++"),
        Line("`store_add`, one address for each thread", "add", "... store_add, one per thread", "libcu++"),
        Line("f32 `store_max`, 1M addresses", "emulated", "f32 store_max, 1M random"),
        Line("f32 `store_add` with `policy::contended`, aligned runs of 64", "contended", "f32 store_add, contended, aligned runs of 64"),
        Line("f32 `store_max` with `policy::contended`, one address", "contended", "f32 store_max, contended, one address"),
        Line("The same on 256 addresses", "contended", "f32 store_max, contended, .*256 random"),
        Line("Also with `policy::read_cached`", "contended", ".* read_cached, .*256 random"),
        Line("Contended integer minimum and maximum, where threads seldom meet", "contended", ".32 store_m.., contended, (1M random|one per thread)"),
        Line("f64 `store_mul`, one address", "emulated", "f64 store_mul, one address"),
        Line("f64 `fetch_mul`, one address", "emulated", "f64 fetch_mul, one address"),
        Line("u8 `fetch_add`, 256 addresses", "emulated", "u8 fetch_add, 256 random"),
        Line("`atomic_span`, f16 add, 256 addresses", "span", "f16 add .*, 256 random", "atomicAdd"),
        Line("The same, one address for each thread", "span", "f16 add .*, one per thread", "atomicAdd"),
        Line("`exact_sum<float>`, 1M cells", "exact_sum", "exact_sum<float>, 1M random"),
        Line("The same with `policy::contended`, 256 cells", "exact_sum", ".* contended, 256 random"),
    ]),
    "pointers": Table(with_targets=False, lines=[
        Line("u32 and f32 updates and `compare_exchange`, global memory", "pointers", r"... (fetch_add|store_add|compare_exchange), \w+ random"),
        Line("The same in shared memory", "pointers", r"... (fetch_add|store_add|compare_exchange), shared.*"),
        Line("`reduce_add`, global memory", "pointers", r"... reduce_add, \w+ random"),
        Line("The same in shared memory", "pointers", r"... reduce_add, shared.*"),
        Line("Rewrites and retry loops, global memory", "pointers", r"(u8 fetch_add|... \w+_(mul|max)), \w+ random"),
        Line("The same in shared memory", "pointers", r"(u8 fetch_add|... \w+_(mul|max)), shared.*"),
    ]),
    "locks": Table([
        Line("`mutex.run`, 1 lock", "sync", f"{LOCKS}, 1 lock", SEMAPHORE),
        Line("16 locks", "sync", f"{LOCKS}, 16 locks", SEMAPHORE),
        Line("256 locks", "sync", f"{LOCKS}, 256 locks", SEMAPHORE),
        Line("65,536 locks", "sync", f"{LOCKS}, 65536 locks", SEMAPHORE),
        Line("65,536 locks, with one for all lanes of a warp", "sync", f"{LOCKS}, .* runs of 32", SEMAPHORE),
        Line("1 to 65,536 locks", "sync", f"{LOCKS}, .* locks?", "mutex.lock", "our own `mutex.lock`"),
        Line("16 to 65,536 locks", "sync", f"{LOCKS}, .* locks", "spinning", "a plain spin lock"),
        Line("A chain of 1,000 blocks, each waiting for the one before", "sync", "a chain of 1000 waits"),
        Line("200 phases of a grid barrier, one arrival for each block", "sync", GRID, "grid.sync()"),
        Line("The same, while the blocks exchange data", "sync", f"{GRID}, with data", "grid.sync()"),
        Line("The same, with an arrival for each thread", "sync", f"{GRID}, .* arrives", "grid.sync()"),
        Line("200 phases of a barrier in shared memory", "sync", "a block barrier .*", "libcu++ barrier"),
    ]),
    "lock-tables": Table(with_targets=False, lines=[
        Line(f"{slots:,} slots", "sync", f"1M updates of 262144 boxes, a lock table of {slots}")
        for slots in (256, 4096, 8192, 1 << 16, 1 << 20)
    ]),
    "host-waits": Table(on_gpu=False, lines=[
        Line("Time to wake", "host_sync", "time to wake.*"),
        Line("Processor time of a waiter that is idle for 1 s", "host_sync", "processor time .*"),
    ]),
    "sycl": Table(on_gpu=False, lines=[
        Line("Integer updates, one address", "sycl", "[iu].. .*, one address"),
        Line("The same on 64K addresses", "sycl", "[iu].. .*, 64K random"),
        Line("f32 and f64 `fetch_add`", "sycl", "f.. .*"),
    ]),
    "call-sites": Table(unit="bytes", on_gpu=False, lines=[
        *call_sites("in an array"),
        *call_sites("behind pointers"),
    ]),
    "host": Table(on_gpu=False, lines=[
        Line("Integer updates, in one and four threads", "host", "u.. .*"),
        Line("Floating-point updates", "host", "f.. .*"),
        Line("What `atomic.hpp` adds to nvcc's time for an empty file", "include_time", ".*"),
        Line("nvcc's time for 50 calls", "call_sites", ".*: compile time"),
    ]),
}
# fmt: on
