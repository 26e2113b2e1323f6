"""Faults that other libraries shipped, and that show in the compiler's output.

What is expected here is spelled out, and does not come from the plan.
"""

import re

import pytest

from .expectation import callees_of
from .isa import aarch64, amdgpu, ptx, sass, x86
from .listing import functions
from .probes import PRELUDE
from .toolchains import assemble, clang_cuda, cuda, disassemble, hip, host

HEAD = PRELUDE + "#define RELAXED as::order::relaxed, as::scope::device\n"

WIDE_SPELLINGS = [
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "decltype(sizeof 0)",
    "wide_enum",
]
WORD_SPELLINGS = ["int", "unsigned", "char32_t", "wchar_t", "volatile int"]
SPELLINGS = "enum class wide_enum : long {};\n" + "".join(
    f"PROBE void add_{number}({name}* p, {name.removeprefix('volatile ')} v) "
    "{ as::store_add(p, v, RELAXED, as::space::global); }\n"
    for number, name in enumerate(WIDE_SPELLINGS + WORD_SPELLINGS)
)

EVERYWHERE = """
PROBE void subtract_double(double* p, double v) { as::store_sub(p, v, RELAXED, as::space::device_memory); }
PROBE int poll(const int* p) { return as::load(p, RELAXED, as::space::global); }
PROBE int reference(int* p, int v) {
  const as::atomic_ref<int, as::thread_scope_device, as::space::global_t> cell(*p);
  return cell.fetch_add(v, as::memory_order_relaxed);
}
PROBE float fused_f32(float* p, float a, float b) {
  return as::fetch_add(p, a * b, as::policy::keep_subnormals);
}
PROBE double fused_f64(double* p, double a, double b) { return as::sub_fetch(p, a * b, as::space::shared); }
PROBE float fused_result(float* p, float a, float b) {
  return as::mul_fetch(p, a, RELAXED, as::space::global) + b;
}
"""

# The addresses differ between threads, so that no compiler combines the updates itself.
KERNELS = """
#ifdef __HIP__
#  define THREAD __builtin_amdgcn_workitem_id_x()
#else
#  define THREAD threadIdx.x
#endif
#define IN_SHARED(T) __attribute__((shared)) T cells[256]; T* const p = cells + keys[THREAD]
KERNEL argument_add(int* p, int v) { as::store_add(p + THREAD, v, RELAXED); }
KERNEL argument_float(float* p, float v) { as::store_add(p + THREAD, v, RELAXED); }
KERNEL argument_max(long* p, long* old) { old[THREAD] = as::fetch_max(p + THREAD, 7, RELAXED); }
KERNEL argument_loop(unsigned char* p) { as::store_mul(p + THREAD, 3, RELAXED); }
KERNEL argument_object(as::atomic<int>* p) { p[THREAD].store(p[0].load()); }
KERNEL shared_count(int* keys, int* out) {
  IN_SHARED(int);
  as::store_add(p, 1, as::order::relaxed, as::scope::block);
  *out = cells[0];
}
KERNEL shared_float(int* keys, float* out) { IN_SHARED(float); *out = as::fetch_add(p, 2.0f, RELAXED); }
KERNEL shared_byte(int* keys, char* out) { IN_SHARED(char); *out = as::fetch_or(p, 2, RELAXED); }
"""

AMD = """
PROBE float default_add(float* p, float v) { return as::fetch_add(p, v); }
PROBE float promised_add(float* p, float v) { return as::fetch_add(p, v, as::space::device_memory); }
PROBE int system_or(int* p, int v) { return as::fetch_or(p, v, as::space::global); }
PROBE void lone_release(int* p) { as::store(p, 1, as::order::release, as::space::global); }
PROBE int lone_add(int* p) { return as::fetch_add(p, 1, as::space::global); }
PROBE void lone_fence(int* p) { as::fence(as::order::release); as::store(p, 1, RELAXED, as::space::global); }
"""

NVIDIA = """
PROBE void kept_subnormal(float* p, float v) {
  as::store_add(p, v, RELAXED, as::space::global, as::policy::keep_subnormals);
}
PROBE int failure_order(int* p, int seen) {
  as::compare_exchange_weak(p, seen, 1, RELAXED, as::space::global, as::on_failure(as::order::acquire));
  return seen;
}
#define ORDERED as::order::acq_rel, as::scope::cluster, as::space::shared
PROBE float ordered_float(float* p, float v) { return as::fetch_add(p, v, ORDERED); }
PROBE long ordered_long(long* p, long v) { return as::fetch_or(p, v, ORDERED); }
PROBE __int128 wide_old_value(__int128* p, __int128 seen, __int128 v) {
  as::compare_exchange_strong(p, seen, v, RELAXED, as::space::global);
  return seen;
}
PROBE bool wide_push(__int128* head, __int128* next, __int128 v) {
  return as::compare_exchange_strong(head, *next, v, as::order::release, as::space::global);
}
"""

HOST = """
struct alignas(16) pair { long first, second; };
PROBE pair wide(as::atomic<pair>* p, pair v) {
  p->store(v);
  p->compare_exchange_strong(v, p->load());
  return p->exchange(v);
}
struct large { long words[4]; };
PROBE long locked(as::atomic<large>* p) { return p->load().words[3]; }
#if defined(__AVX__) || defined(ATOMSMITH_HAVE_AARCH64_LSE2)
PROBE __int128 poll_wide(const __int128* p) { return as::load(p, RELAXED); }
#endif
"""

# In loops such as these, an optimiser forgets what it was told about a pointer's alignment.
COPIES = """
#include <atomsmith/span.hpp>
template <class T> __device__ __noinline__ void five(T* data, T v) {
  const T values[] = {v, v, v, v, v};
  as::atomic_span<T>(data, 5).store_add(0, values, 5, RELAXED);
}
template <class T> __device__ __noinline__ void run(T* data, const T* values, int count) {
  as::atomic_span<T>(data, count).store_add(0, values, count, RELAXED);
}
template <class T> __global__ void copies(T* p, T** anywhere, int count) {
  T stack[8] = {};
  five(stack, *p);
  five(*anywhere, *p);
  run(stack, p, count);
  run(*anywhere, p, count);
  *p = stack[count];
}
using half = as::detail::raw<as::detail::types::f16>;
template __global__ void copies(half*, half**, int);
template __global__ void copies(float*, float**, int);
template __global__ void copies(double*, double**, int);
"""

# With contraction on and the instruction there, every one of these compilers fuses what it is allowed to.
SETUPS = {
    "nvcc": (cuda("sm_90"), ptx, KERNELS + NVIDIA, ()),
    "clang-cuda": (clang_cuda("sm_90"), ptx, KERNELS + NVIDIA, ()),
    "gfx90a-19": (hip("gfx90a", "clang++-19"), amdgpu, KERNELS + AMD, ()),
    "gfx90a-22": (hip("gfx90a"), amdgpu, KERNELS + AMD, ()),
    "gfx90a-19-unsafe": (hip("gfx90a", "clang++-19"), amdgpu, AMD, ("-munsafe-fp-atomics",)),
    "gfx90a-22-unsafe": (hip("gfx90a"), amdgpu, AMD, ("-munsafe-fp-atomics",)),
    "gfx942": (hip("gfx942"), amdgpu, KERNELS + AMD, ()),
    "x86-gcc": (host("x86_64"), x86, HOST, ()),
    "avx-gcc": (host("x86_64_avx"), x86, HOST, ("-mfma", "-ffp-contract=fast")),
    "avx-clang": (host("x86_64_avx", "clang"), x86, HOST, ("-mfma", "-ffp-contract=fast")),
    "arm-gcc": (host("aarch64"), aarch64, HOST, ()),
    "lse2-gcc": (host("aarch64_lse2"), aarch64, HOST, ("-ffp-contract=fast",)),
    "lse2-clang": (host("aarch64_lse2", "clang"), aarch64, HOST, ("-ffp-contract=fast",)),
}
CONTROL = "PROBE float fused_control(float a, float b, float c) { return a * b + c; }\n"

NVIDIA_SETUPS = ["nvcc", "clang-cuda"]
GFX90A_SETUPS = [name for name in SETUPS if name.startswith("gfx90a")]
FUSING_HOSTS = ["avx-gcc", "avx-clang", "lse2-gcc", "lse2-clang"]
GPU_SETUPS = [*NVIDIA_SETUPS, "sass", "gfx90a-19", "gfx90a-22", "gfx942"]


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """Gives a set-up's instruction set and functions, compiling them once. `sass` is that of `nvcc`."""
    outputs = {}

    def listing(name):
        setup = "nvcc" if name == "sass" else name
        build, isa, own, flags = SETUPS[setup]
        if setup not in outputs:
            source = HEAD + SPELLINGS + EVERYWHERE + CONTROL + own
            outputs[setup] = build.assembly(tmp_path_factory.mktemp(setup), source, *flags)
        if name == "sass":
            return sass, functions(disassemble(assemble(build, outputs[setup])), sass.SYNTAX)
        return isa, functions(outputs[setup].read_text(), isa.SYNTAX)

    listings = {}
    return lambda name: listings.get(name) or listings.setdefault(name, listing(name))


def with_its_loop(found, name):
    """A call site, and the retry loop that it calls."""
    (loop,) = (
        callee for each, callee in callees_of(found[name], found).items() if "retry_with_lanes" in each
    )
    return found[name], loop


def assert_only(isa, function, pattern):
    effects = isa.effects(function, generic=False)
    assert len(effects) == 1 and re.match(pattern, effects[0]), str(function)
    assert not function.looping and not function.find(isa.CALL), str(function)


@pytest.mark.parametrize(
    ("setup", "wide", "word"),
    [
        ("sass", r"REDG\.E\.ADD\.64\.STRONG\.GPU", r"REDG\.E\.ADD\.STRONG\.GPU"),
        ("gfx942", "global_atomic_add_x2 ", "global_atomic_add "),
        ("x86-gcc", "lock addq", "lock addl"),
        ("lse2-clang", "(ld|st)add x", "(ld|st)add w"),
    ],
)
def test_no_spelling_of_a_type_misses_the_instruction(compiled, setup, wide, word):
    isa, found = compiled(setup)
    for number, pattern in enumerate([wide] * len(WIDE_SPELLINGS) + [word] * len(WORD_SPELLINGS)):
        assert_only(isa, found[f"add_{number}"], pattern)


@pytest.mark.parametrize(
    ("setup", "pattern"), [("sass", r"REDG\.E\.ADD\.F64"), ("gfx942", "global_atomic_add_f64")]
)
def test_subtracting_a_double_is_one_instruction(compiled, setup, pattern):
    isa, found = compiled(setup)
    assert_only(isa, found["subtract_double"], pattern)


@pytest.mark.parametrize(
    ("setup", "pattern"),
    [("sass", r"ATOMG\.E\.ADD\.STRONG\.GPU"), ("gfx942", "global_atomic_add "), ("x86-gcc", "lock xaddl")],
)
def test_a_constant_memory_order_and_a_reference_cost_nothing(compiled, setup, pattern):
    isa, found = compiled(setup)
    assert_only(isa, found["reference"], pattern)


@pytest.mark.parametrize(
    ("setup", "function", "pattern"),
    [
        ("sass", "poll", r"LDG\.E\.STRONG\.GPU"),
        ("gfx942", "poll", "global_load_dword .* sc1"),
        ("x86-gcc", "poll", r"movl \("),
        ("arm-gcc", "poll", "ldr w"),
        ("avx-gcc", "poll_wide", r"vmovdqa \("),
        ("avx-clang", "poll_wide", r"vmovdqa \("),
        ("lse2-gcc", "poll_wide", "ldp x"),
    ],
)
def test_a_load_through_const_does_not_write(compiled, setup, function, pattern):
    isa, found = compiled(setup)
    assert_only(isa, found[function], pattern)


def test_a_wide_compare_exchange_gives_its_old_value_without_comparing(compiled):
    _, found = compiled("sass")
    assert found["wide_old_value"].find(r"CAS\.128")
    assert not found["wide_old_value"].find("ISETP|SEL"), str(found["wide_old_value"])


@pytest.mark.parametrize("setup", NVIDIA_SETUPS)
def test_the_expected_value_is_not_read_after_the_swap(compiled, setup):
    """It may lie in a node that the swap has just published."""
    _, found = compiled(setup)
    accesses = found["wide_push"].find(r"\b(ld\.(?!param)|atom\.)")
    assert len(accesses) > 1 and "atom." in accesses[-1], accesses


@pytest.mark.parametrize("setup", GFX90A_SETUPS)
def test_gfx90a_adds_floats_natively_only_in_device_memory(compiled, setup):
    _, found = compiled(setup)
    site, loop = with_its_loop(found, "default_add")
    assert site.find("atomic_cmpswap") and loop.repeats("atomic_cmpswap")
    assert not any(function.find("(global|flat)_atomic_add") for function in (site, loop))
    assert found["promised_add"].find("global_atomic_add_f32")
    assert not found["promised_add"].looping


@pytest.mark.parametrize("setup", ["gfx90a-19", "gfx90a-22", "gfx942"])
def test_amd_sends_over_pcie_only_what_it_carries(compiled, setup):
    _, found = compiled(setup)
    site, loop = with_its_loop(found, "system_or")
    assert site.find("atomic_cmpswap") and loop.repeats("atomic_cmpswap")
    assert not any(function.find("atomic_or") for function in (site, loop))


@pytest.mark.parametrize("setup", ["gfx90a-19", "gfx90a-22", "gfx942"])
@pytest.mark.parametrize("function", ["lone_release", "lone_add", "lone_fence", "system_or"])
def test_amd_waits_for_a_write_back_with_nothing_else_in_flight(compiled, setup, function):
    relevant = compiled(setup)[1][function].find(r"buffer_wbl2|s_waitcnt .*vmcnt\(0\)|global_(store|atomic)")
    following = [relevant[n + 1] for n, text in enumerate(relevant) if text.startswith("buffer_wbl2")]
    assert following and all(text.startswith("s_waitcnt") for text in following), relevant


@pytest.mark.parametrize("setup", NVIDIA_SETUPS)
def test_keeping_subnormals_avoids_the_instruction_that_flushes(compiled, setup):
    site, loop = with_its_loop(compiled(setup)[1], "kept_subnormal")
    assert site.find(r"atom\S*cas") and loop.repeats(r"atom\S*cas")
    assert not any(function.find(r"(atom|red)\.\S*add|\.ftz") for function in (site, loop))


@pytest.mark.parametrize("setup", NVIDIA_SETUPS)
def test_a_failure_order_strengthens_the_swap(compiled, setup):
    isa, found = compiled(setup)
    assert_only(isa, found["failure_order"], r"atom\.acquire\.gpu\.global\.cas\.b32")


def test_counting_in_shared_memory_is_the_instruction_that_counts_lanes(compiled):
    assert compiled("sass")[1]["shared_count"].find(r"ATOMS\.POPC\.INC")


@pytest.mark.parametrize("setup", GPU_SETUPS)
@pytest.mark.parametrize("kernel", re.findall(r"KERNEL (\w+)", KERNELS))
def test_a_known_address_is_not_tested(compiled, setup, kernel):
    isa, found = compiled(setup)
    generic_access = (
        r"^(@\S+ )?(ATOM\.|LD\.|ST\.|flat_|(atom|red|ld|st)\.\w+\.(sys|gpu|cta)\.(?!global|shared))"
    )
    assert found[kernel].find(r"atom|red\.|ATOM|RED|ds_|STRONG|st\.relaxed|global_store")
    assert not found[kernel].find(isa.SPACE_TEST)
    assert not found[kernel].find(generic_access)


@pytest.mark.parametrize("setup", ["x86-gcc", "arm-gcc", *FUSING_HOSTS])
@pytest.mark.parametrize("function", ["wide", "locked"])
def test_nothing_calls_libatomic(compiled, setup, function):
    _, found = compiled(setup)
    assert found[function].find("cmpxchg|xchg|ldaxp|ldaxr|cas|swp")
    assert not found[function].find("__atomic_|__sync_")


@pytest.mark.parametrize("setup", [*GPU_SETUPS, *FUSING_HOSTS])
@pytest.mark.parametrize("function", ["fused_f32", "fused_f64", "fused_result"])
def test_a_callers_arithmetic_is_not_fused_with_the_operation(compiled, setup, function):
    _, found = compiled(setup)
    fused = r"^(@\S+ )?(fma\.|[FD]FMA|v_(pk_)?fma|v?fn?m(add|sub)|fml[as])"
    assert found["fused_control"].find(fused), "this compiler does not fuse, so the test would prove nothing"
    assert not found[function].find(fused)


@pytest.mark.parametrize(
    "build", [cuda("sm_120"), clang_cuda("sm_90"), clang_cuda("sm_90", "clang++-23")], ids=lambda b: b.name
)
def test_floats_are_not_copied_byte_by_byte(build, tmp_path):
    """Asked to store the low byte of a float result, ptxas converts the number to an integer."""
    output = build.assembly(tmp_path, HEAD + COPIES).read_text()
    assert "isspacep.local" in output
    assert not re.findall(r"\b(?:ld|st)\.\S*[bus]8\b.*", output)


@pytest.mark.parametrize("function", re.findall(r"\w+ (ordered_\w+)\(", NVIDIA))
def test_a_loop_that_ptxas_writes_keeps_its_order(compiled, function):
    listing = compiled("sass")[1][function]
    steps = [
        re.search(r"MEMBAR|CAST|CCTL", text)[0] for text in listing.find(r"MEMBAR.*GPU|ATOMS\.CAST|CCTL")
    ]
    assert steps == ["MEMBAR", "CAST", "CCTL"], str(listing)
