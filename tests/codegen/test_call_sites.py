"""What a call costs its kernel under nvcc, and what nvcc must make of the code around it."""

import re

import pytest

from .front_ends import build
from .isa import ptx, sass
from .listing import functions
from .probes import PRELUDE, SPEC
from .selection import FULL
from .toolchains import assemble, attempt, cuda, disassemble, run

MOST_REGISTERS = 65536 // 1024
"""Of a thread, in a block of 1,024."""

CLASSES = """
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/block_reserver.hpp>
#include <atomsmith/exact_sum.hpp>
#include <atomsmith/fixed_sum.hpp>
#include <atomsmith/row.hpp>
#include <atomsmith/span.hpp>
#include <atomsmith/sync.hpp>
#include <new>
struct wide { long words[8]; };
#define ONE(name, T, ...) KERNEL name(T* p, T* v) { p += threadIdx.x; v += threadIdx.x; __VA_ARGS__; }
ONE(update, u128_cell, *v = as::fetch_update(p, [=](u128_cell x) { return x * *v; }))
ONE(compare, u8_cell, as::compare_exchange_strong(p, *v, 1))
ONE(poll, u128_cell, as::wait(p, *v))
ONE(run_time_order, f64_cell, *v = as::fetch_mul(p, *v, as::memory_order(*v)))
ONE(halves, f16_cell, as::atomic_span<f16_cell>(p, 99).store_add(3, v, blockIdx.x))
ONE(locked, as::atomic<wide>, p->fetch_update([](wide x) { return ++x.words[7], x; }))
ONE(timed, u128_cell, *v = as::wait_until(p, [](u128_cell x) { return x > 9; }, as::time_limit(blockIdx.x)))
ONE(section, as::mutex<>, p->run([&] { v->lock(), v->unlock(); }))
ONE(counted, as::counting_semaphore<>, p->acquire(), v->release())
ONE(latched, as::latch<>, p->arrive_and_wait())
ONE(phased, as::barrier<as::thread_scope_block>, p->arrive_and_wait())
ONE(exact, as::exact_sum<double>, p->add(v->value()), p->add(*v, as::policy::contended))
using fixed = as::fixed_sum<double, 0>;
ONE(row, fixed, as::reduce_row<as::op::add>(p, *(double(*)[4])v, as::only_if(v->is_finite())))
ONE(row_of_halves, f16_cell, as::reduce_row<as::op::add>(p, *(f16_cell(*)[16])v))
ONE(row_apart, f32_cell, as::reduce_row<as::op::mul>([=](int k) { return p + 99 * k; }, *(float(*)[8])v))
KERNEL combined(u64_cell* p, unsigned* keys) {
  using combiner = as::block_combiner<as::op::mul, u64_cell>;
  __shared__ combiner::storage table;
  combiner products(table, p);
  for (unsigned i = threadIdx.x; i < keys[0]; i += 1024) products.update(keys[i], p[i]);
  products.flush();
}
KERNEL combined_rows(float* p, unsigned* keys, const float (*rows)[4]) {
  extern __shared__ char memory[];
  using combiner = as::block_combiner<as::op::add, float[4], as::dynamic_slots, as::accumulate_in<double>>;
  combiner sums(memory, keys[1], p);
  for (unsigned i = threadIdx.x; i < keys[0]; i += 1024) sums.update(keys[i], rows[i]);
  sums.flush();
}
KERNEL reserved(long* p, long* v) {
  __shared__ as::block_reserver<long, 16>::storage scratch;
  v[threadIdx.x] = as::block_reserver<long, 16>(scratch, p).reserve(threadIdx.x % 16, v[threadIdx.x]);
}
"""

LOCKED = """
ONE(NAME_load, as::atomic<NAME>, *(NAME*)v = p->load())
ONE(NAME_exchange, as::atomic<NAME>, *(NAME*)v = p->exchange(*(NAME*)v))
ONE(NAME_compare, as::atomic<NAME>, p->compare_exchange_strong(*(NAME*)v, ((NAME*)v)[1]))
ONE(NAME_wait, as::atomic<NAME>, p->wait(*(NAME*)v))
ONE(NAME_until, as::atomic<NAME>, *(NAME*)v = p->wait_until([](const NAME& x) { return x.last > 0; }))
ONE(NAME_update, as::atomic<NAME>, *(NAME*)v = p->fetch_update([](NAME x) { return ++x.last, x; }))
"""


def one_kernel_for_each_call(flags):
    # The limits that docs/synchronisation.md states.
    words, constructed = (7, 8) if "-G" in flags else (63, 16)
    yield f"struct padded {{ long words[{words}]; char last; }};"
    # Such a value is kept as bytes.
    yield f"struct zeroed {{ long words[{words}] = {{}}; long last = 0; }};"
    yield from (LOCKED.replace("NAME", name) for name in ("padded", "zeroed"))
    yield f"struct made {{ long words[{constructed}] = {{}}; }};"
    yield "ONE(construct, as::atomic<made>, new (p) as::atomic<made>(*(made*)v))"
    heaviest = [
        ("div", "i128"),
        ("mod", "i128"),
        ("div", "u128"),
        ("div", "c64"),
        ("add", "f16"),
        ("max", "f64"),
        ("add", "i32"),
    ]
    every = [(name, type_) for name, operation in SPEC.operations.items() for type_ in operation.rules]
    for name, type_ in every if FULL else heaviest:
        if type_ != "pointer":
            yield f"ONE(fetch_{name}_{type_}, {type_}_cell, *v = as::fetch_{name}(p, *v))"
            yield f"ONE(store_{name}_{type_}, {type_}_cell, as::store_{name}(p, *v, as::policy::contended))"
            yield f"ONE(reduce_{name}_{type_}, {type_}_cell, as::reduce_{name}(p, *v))"


@pytest.mark.parametrize("flags", [(), ("-G",), ("-rdc=true",)], ids=" ".join)
def test_a_kernel_with_one_call_launches_with_1024_threads(flags, tmp_path):
    source = PRELUDE + CLASSES + "\n".join(one_kernel_for_each_call(flags))
    done = build("nvcc", tmp_path, source, "-cubin", "-Xptxas=-v", *flags)
    assert done.returncode == 0, done.stderr[:4000]
    said = done.stderr
    if "-rdc=true" in flags:
        linked = attempt(
            "nvlink", "-v", "-arch=sm_90", tmp_path / "source.o", "-o", tmp_path / "linked.cubin"
        )
        said = linked.stderr
    used = re.findall(r"(?:entry function|properties for) '(\w+)'.*?[Uu]sed (\d+) registers", said, re.DOTALL)
    assert len(used) == len(re.findall(r"^(?:ONE|KERNEL)", source, re.MULTILINE)), said[:4000]
    assert {name: count for name, count in used if int(count) > MOST_REGISTERS} == {}


@pytest.mark.parametrize("call", ["fetch_add((short*)p + i, 3)", "store_mul((double*)p + i, 3.0)"])
def test_call_sites_share_their_retry_loop(call, tmp_path):
    calls = "".join(f"{{ const int i = keys[{n}]; as::{call}; }}" for n in range(8))
    source = f"{PRELUDE}KERNEL eight(void* p, const int* keys) {{ {calls} }}"
    found = functions(cuda("sm_90").assembly(tmp_path, source).read_text(), ptx.SYNTAX)
    assert len(found["eight"].find(r"atom\S*cas")) == 8 and not found["eight"].looping
    assert sum(function.repeats(r"atom\S*cas") for function in found.values()) == 1


UNKNOWN_SPACE = """
KERNEL one_instruction(int** p, int* v) { v[threadIdx.x] = as::fetch_add(p[threadIdx.x], 1); }
KERNEL one_call(float** p, float* v) { as::reduce_add(p[threadIdx.x], v[threadIdx.x]); }
"""


@pytest.mark.parametrize("compiler", ["nvcc", "nvcc-12"])
@pytest.mark.parametrize("target", ["sm_80", "sm_90", "sm_100"])
def test_an_unknown_space_leaves_no_code_for_a_known_one(target, compiler, tmp_path):
    build = cuda(target, compiler)
    listing = build.assembly(tmp_path, PRELUDE + UNKNOWN_SPACE)
    found = functions(disassemble(assemble(build, listing)), sass.SYNTAX)

    def steps(name):
        pattern = r"QSPC\.E\.\w|\bATOM\w*|\bRED\w*|CALL"
        return [re.search(pattern, step)[0] for step in found[name].find(pattern)]

    assert steps("one_instruction") == ["QSPC.E.L", "ATOM"]
    assert steps("one_call") == ["CALL"]


CHOSEN = """
#include <atomsmith/span.hpp>
KERNEL chosen(float* global, const float* values, unsigned offset, unsigned count, bool fits) {
  __shared__ float shared[64];
  float run[8];
  for (int i = 0; i < 8; ++i) run[i] = values[i];
  using view = as::atomic_span<float, as::thread_scope_device, as::order::relaxed_t>;
  view((fits ? shared : global) + offset, 64).store_add(threadIdx.x, run, count);
}
"""

MAPPED = """
#include <cooperative_groups.h>
KERNEL mapped() {
  __shared__ int count;
  as::fetch_add(cooperative_groups::this_cluster().map_shared_rank(&count, 0), 1);
}
"""


@pytest.mark.parametrize("compiler", ["nvcc", "nvcc-12"])
def test_a_chosen_pointer_keeps_its_origin(compiler, tmp_path):
    """tests/scenarios/pointers.cpp runs every call on such pointers, and on mapped ones."""
    text = cuda("sm_90", compiler).assembly(tmp_path, PRELUDE + CHOSEN).read_text()
    chosen = functions(text, ptx.SYNTAX)["chosen"]
    assert chosen.find(r"cvta\.shared") and not chosen.find(r"selp\.b64 .*, 0,")


@pytest.mark.parametrize("compiler", ["nvcc", "nvcc-12"])
def test_a_mapped_pointer_keeps_its_origin(compiler, tmp_path):
    text = cuda("sm_90", compiler).assembly(tmp_path, PRELUDE + MAPPED).read_text()
    assert functions(text, ptx.SYNTAX)["mapped"].find("mapa")


ORDERED = """
PROBE float ordered_float(float* p, float v) {
  return as::fetch_add(p, v, as::order::acq_rel, as::space::shared);
}
PROBE long in_a_cluster(long* p, long v) { return as::fetch_xor(p, v, as::order::relaxed); }
"""


def test_older_ptx_has_the_workarounds_of_newer_gpus(tmp_path):
    older = cuda("sm_75").assembly(tmp_path, PRELUDE + ORDERED)
    run("ptxas", "--compile-only", "-arch=sm_90", older, "-o", tmp_path / "newer.cubin")
    found = functions(disassemble(tmp_path / "newer.cubin"), sass.SYNTAX)
    steps = [
        re.search("MEMBAR|CAST|CCTL", each)[0]
        for each in found["ordered_float"].find("MEMBAR.*SYS|CAST|CCTL")
    ]
    assert steps[0] == "MEMBAR" and "CAST" in steps and steps[-1] == "CCTL", str(found["ordered_float"])
    (elsewhere,) = (function for name, function in found.items() if "modify_elsewhere" in name)
    assert elsewhere.repeats(r"ATOM\.E\.CAS\.64") and not elsewhere.find(r"ATOM\.E\.XOR")


HOST_FUNCTIONS = """
#include <atomsmith/sync.hpp>
#include <functional>
struct twice { int operator()(int x) const { return 2 * x; } };
struct wide { long words[3]; };
struct nothing { void operator()() const {} };
struct same { wide operator()(wide x) const { return x; } };
"""
HOST_CALLS = [
    "as::fetch_update(p, twice{})",
    "as::fetch_update(p, std::negate<>{})",
    "as::atomic_ref<int>(*p).fetch_update(twice{}, as::memory_order_relaxed)",
    "((as::atomic<wide>*)p)->fetch_update(same{})",
    "as::wait_until(p, twice{})",
    "((as::mutex<>*)p)->run(nothing{})",
    "((as::barrier<as::thread_scope_system, nothing>*)p)->arrive_and_wait()",
]


@pytest.mark.parametrize("call", HOST_CALLS)
def test_a_host_function_in_a_kernel_stops_the_build(call, tmp_path):
    done = build("nvcc", tmp_path, f"{PRELUDE}{HOST_FUNCTIONS}KERNEL use(int* p) {{ {call}; }}", "-cubin")
    assert done.returncode != 0 and "fetch_update_was_given_a_host_function" in done.stderr


def test_a_host_function_serves_the_host_code_beside_a_kernel(tmp_path):
    uses = f"void use(int* p) {{ {'; '.join(HOST_CALLS)}; }}"
    kernel = "KERNEL fine(int* p) { as::fetch_update(p, [](int x) { return x + 1; }); }"
    done = build("nvcc", tmp_path, PRELUDE + HOST_FUNCTIONS + uses + kernel, "-cubin")
    assert (done.returncode, done.stderr) == (0, "")


def stale_masks(function):
    """The collectives that check one lane's copy of a mask which was read before lanes could part."""
    parted, copied, stale = False, set(), []
    for step in function.find(r"BRA\.DIV|BSYNC|YIELD|VOTE\.ANY R\d+, PT, PT|(R2UR|UMOV) UR"):
        register = re.search(r"UR\d+|$", step)[0]
        if step.startswith("R2UR"):
            copied.add(register)
        elif step.startswith("UMOV"):
            copied.discard(register)
        elif "BRA.DIV" not in step:
            parted = "VOTE" not in step
        # A check that every lane has the same mask predicates the branch.
        elif step.startswith("BRA.DIV") and parted and register in copied:
            stale.append(step)
    return stale


FOLDING = """
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/row.hpp>
using peaks = as::block_combiner<as::op::max, double>;
PROBE long folded_loop(long* p, long v) { return as::fetch_mul(p, v); }
PROBE long chained_loop(long* p, long v) { return as::fetch_nand(p, v); }
PROBE short loop_on_a_word(short* p, short v) { return as::fetch_mul(p, v); }
PROBE short chained_on_a_word(short* p, short v) { return as::fetch_nand(p, v); }
PROBE void branching_loop(f16_cell* p, f16_cell* v) { as::reduce_max(p, *v); }
PROBE void branching_rewrite(double* p, double v) { as::reduce_max(p, v); }
PROBE void row(float* p, const float (&v)[7]) { as::reduce_row<as::op::add>(p, v); }
PROBE void combined(peaks& combiner, unsigned key, double v) { combiner.update(key, v); }
"""


def test_lanes_that_may_have_parted_check_every_lanes_mask(tmp_path):
    """With one lane's mask taken for all, some hang. tests/scenarios/drifting_lanes.cpp runs such calls."""
    target = cuda("sm_90")
    listing = target.assembly(tmp_path, PRELUDE + FOLDING)
    found = functions(disassemble(assemble(target, listing)), sass.SYNTAX)
    assert all(found[name].find(r"^@\S+ BRA\.DIV") for name in ("row", "combined"))
    assert {name: stale for name, function in found.items() if (stale := stale_masks(function))} == {}


ONE_ROW = """
#include <atomsmith/row.hpp>
KERNEL rows(float* out, const int* keys, const float (*values)[9]) {
  float* const first = out + keys[threadIdx.x];
  as::reduce_row<as::op::add>(CELLS, values[threadIdx.x], as::only_if(keys[threadIdx.x] > 0));
}
"""


@pytest.mark.parametrize("cells", ["first", "[=](int k) { return first + 99 * k; }"])
def test_a_whole_warp_folds_its_rows_with_no_check_for_divergence(cells, tmp_path):
    target = cuda("sm_90")
    listing = target.assembly(tmp_path, PRELUDE + ONE_ROW.replace("CELLS", cells))
    kernel = functions(disassemble(assemble(target, listing)), sass.SYNTAX)["rows"]
    assert kernel.find(r"SHFL\.BFLY") and not kernel.find(r"^BRA\.DIV|STL|LDL"), str(kernel)
    assert bool(kernel.find(r"REDG?\.E\.ADD\.F32x4")) == (cells == "first"), str(kernel)
