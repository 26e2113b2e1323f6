"""What must not compile fails with a message that names the cause, and what is merely near it compiles."""

import re

import pytest

from .front_ends import CHEAPEST, assert_builds, build
from .selection import FULL
from .source_files import included
from .toolchains import INCLUDE, attempt, hip

HEAD = included("misuse/types.hpp")

CONST = "a const object can be loaded and waited on, but not modified"
NO_SUCH_OPERATION = "this operation does not exist for this type"
COPYABLE = "an atomic object must be trivially copyable"
PADDING = "cannot ignore this type's padding"
WIDER = "accumulate_in takes float or double"
WRONG_SIZE = "no target has atomics of this size"

# By header: statements in a function that has `int* p` and `int v`, each with a part of its message.
MISUSES = {
    "atomic": {
        "as::fetch_add(p, 1, relaxed, acquire);": "more than one order was given",
        "as::fetch_add(p, 1, relaxed, as::memory_order_acquire);": "more than one order was given",
        "as::load(p, as::memory_order_relaxed, as::memory_order_relaxed);": "more than one order was given",
        "as::load(p, as::scope::block, as::scope::device);": "more than one scope was given",
        "as::load(p, as::space::shared, as::space::global);": "more than one space was given",
        "as::fetch_add(p, 1, 2);": "after the operands come only order, scope, space and policy tags",
        "as::load(p, release);": "a load or wait cannot be release or acq_rel",
        "as::wait(p, 1, acq_rel);": "a load or wait cannot be release or acq_rel",
        "as::wait(p, 1, as::backoff{}, as::backoff{});": "an option was given twice",
        "as::wait(p, 1, as::time_limit(1), as::time_limit(2));": "an option was given twice",
        "as::store(p, 1, acquire);": "a store cannot be acquire or acq_rel",
        "as::store_add(p, 1, acq_rel);": "a store cannot be acquire or acq_rel",
        "as::exchange(p, 1, as::on_failure(acquire));": "only compare_exchange takes on_failure",
        "as::compare_exchange_weak(p, v, 1, as::on_failure(release));": "a failure order cannot be release",
        "as::compare_exchange_weak(p, v, 1, as::on_failure(acquire), as::on_failure(relaxed));": (
            "more than one failure order was given"
        ),
        "as::on_failure(as::scope::block);": "on_failure takes an order tag",
        "as::fetch_add(p, 1, as::form::store_t{});": "form tags are only for is_native_v and lowering_v",
        "as::fetch_add(some<const int>(), 1);": CONST,
        "as::fetch_xor(some<float>(), 1.0f);": NO_SUCH_OPERATION,
        "as::fetch_add(some<pair>(), pair{});": f"{NO_SUCH_OPERATION}: the spec does not know the type",
        "as::store_add(some<odd>(), odd{});": f"{NO_SUCH_OPERATION}: the spec does not know the type",
        "as::fetch_add(some<bool>(), true);": f"{NO_SUCH_OPERATION}: the type is known",
        "as::store_add(some<number>(), {});": "a complex number needs complex.hpp",
        "as::store_add(some<particle>(), {});": "a vector holds nothing but x, y, z and w",
        "as::fetch_add(some<vector>(), {});": "store_* and reduce_* update such a vector",
        "as::load(some<copied>());": COPYABLE,
        "some<as::atomic<copied>>()->load();": COPYABLE,
        "as::atomic_ref<copied>(*some<copied>()).load();": COPYABLE,
        "as::load(some<vector>());": WRONG_SIZE,
        "as::load(some<odd>());": WRONG_SIZE,
        "as::atomic_ref<odd>(*some<odd>()).load();": "lock_table",
        "some<as::atomic<const int>>()->load();": "const atomic<T>",
        "as::atomic_ref<int, as::thread_scope_device, as::scope::block_t>(v).load();": (
            "the scope is the second template argument"
        ),
        "as::atomic_ref<int, as::thread_scope_device, int>(v).load();": "default options are",
        "as::atomic_ref<int, as::thread_scope_device, as::form::store_t, as::form::reduce_t>(v).load();": (
            "more than one form was given"
        ),
        "as::reduce_add(p, 1, release);": "reduce_* is always relaxed",
        "as::reduce_add(p, 1, as::memory_order_relaxed);": "reduce_* is always relaxed",
        "as::reduce_xor(some<float>(), 1.0f);": NO_SUCH_OPERATION,
        "v = sizeof(as::lock_table<0>);": "a lock_table needs at least one slot",
        "v = sizeof(as::value_index<pair, int>);": "the value is a float, a double or an integer",
        "v = sizeof(as::value_index<float, float>);": "the index is an integer of up to 64 bits",
        "v = sizeof(as::value_index<float, int, as::op::add>);": "Tuned is op::min or op::max",
    },
    "exact_sum": {
        "v = sizeof(as::exact_sum<int>);": "exact_sum is for float and double",
        "some<as::exact_sum<float>>()->add(1.0f, release);": "exact_sum is always relaxed",
    },
    "block_combiner": {
        "v = sizeof(as::block_combiner<as::op::bit_or, float>);": NO_SUCH_OPERATION,
        "v = sizeof(as::block_combiner<as::op::add, int, 1000>);": "Slots must be a power of two",
        "v = sizeof(as::block_combiner<as::op::add, int, 64, release_t>);": "is always relaxed",
        "v = sizeof(as::block_combiner<as::op::sub, int>);": "associative and commutative",
        "v = sizeof(as::block_combiner<as::op::add_sat, int>);": "associative and commutative",
        "v = sizeof(as::block_combiner<as::op::add, int*>);": "cannot add offsets to pointers",
        "v = sizeof(as::block_combiner<as::op::add, double, 4, as::accumulate_in<float>>);": WIDER,
        "v = sizeof(as::block_combiner<as::op::add, short, 4, as::accumulate_in<int>>);": WIDER,
        "v = sizeof(as::block_combiner<as::op::add, int, as::dynamic_slots>::storage);": "and its size",
        "as::block_combiner<as::op::add, int>(p, 64, p);": "only with dynamic_slots",
        "as::block_combiner<as::op::add, int>::bytes_for(1);": "the table takes sizeof(storage)",
        "some<as::block_combiner<as::op::add, int[3]>>()->update(0, v);": "takes an array of values",
        "some<as::block_combiner<as::op::add, int[3]>>()->update(0, {v, v});": "as many values as",
    },
    "block_reserver": {
        "v = sizeof(as::block_reserver<float>);": "counters are integers",
        "v = sizeof(as::block_reserver<int, 0>);": "at least one queue",
        "v = sizeof(as::block_reserver<int, 1, release_t>);": "is always relaxed",
        "some<as::block_reserver<int, 2>>()->reserve(1);": "reserve takes the queue first",
    },
    "row": {
        "int r[2]{}; as::reduce_row<as::op::add>(p, r, release);": "reduce_row is always relaxed",
        "int r[2]{}; as::reduce_row<as::op::add>(p, r, as::memory_order_relaxed);": "is always relaxed",
        "int r[2]{}; as::reduce_row<as::op::add>(p, r, v > 0);": "reduce_row takes only only_if",
        "int r[2]{}; as::reduce_row<as::op::add>(some<const int>(), r);": CONST,
        "float r[2]{}; as::reduce_row<as::op::bit_or>(some<float>(), r);": NO_SUCH_OPERATION,
        "int* r[2]{}; as::reduce_row<as::op::add>(&p, r);": "a row cannot add offsets to pointers",
        "int r[2]{}; as::reduce_row<as::op::add>([](int k) { return k; }, r);": "must return a pointer",
        "as::reduce_row<as::op::add>(p, p);": "as an array of a fixed length",
    },
    "fixed_sum": {
        "v = sizeof(as::fixed_sum<int, 0>);": "fixed_sum is for float and double",
        "v = sizeof(as::fixed_sum<float, 126>);": "must be from -74 to 125 for float",
        "v = sizeof(as::fixed_sum<double, -971>);": "from -970 to 1021 for double",
        "as::reduce_mul(some<as::fixed_sum<float, 0>>(), 2.0f);": NO_SUCH_OPERATION,
    },
    "span": {
        "as::atomic_span<const int>(p, 1).store_add(0, p, 1);": CONST,
        "as::atomic_span<int*>(&p, 1).store_add(0, &p, 1);": "cannot add offsets to pointers",
    },
    "index": {
        "as::index_in(as::origin::warp, as::unit::blocks);": "a unit that is no larger than the origin",
        "as::count_in(as::unit::threads, as::origin::grid);": "give an origin and then a unit",
    },
    "interop": {
        "as::interop::to_std(as::scope::block);": "to_std takes an order tag",
        "as::interop::to_gnu(as::scope::block);": "to_gnu takes an order tag",
    },
}
# What a compiler lacks depends on the compiler.
ONLY_WITH = {
    "gcc": {
        "interop": {
            "as::interop::to_nvcc(relaxed);": "to_nvcc needs the `__nv_atomic_*` builtins",
            "as::interop::to_clang(relaxed);": "to_clang needs the `__scoped_atomic_*` builtins",
            "as::interop::to_hip(relaxed);": "to_hip needs the `__hip_atomic_*` builtins",
        }
    },
    "clang": {
        "atomic": {
            "as::compare_exchange_strong(some<bit_fields>(), *some<bit_fields>(), {});": PADDING,
        }
    },
    "nvcc": {"atomic": {"as::wait(some<overlaid>(), {});": PADDING}},
}
FRONT_ENDS = ["gcc", "clang", "nvcc"]


def cases():
    """g++ gets every case. At quick depth, clang and nvcc get a share each."""
    common = [(header, *case) for header, table in MISUSES.items() for case in table.items()]
    shares = {"gcc": common, "clang": common[:: 1 if FULL else 3], "nvcc": common[:: 1 if FULL else 8]}
    for front_end, share in shares.items():
        own = [
            (header, *case)
            for header, table in ONLY_WITH.get(front_end, {}).items()
            for case in table.items()
        ]
        for header, statement, message in share + own:
            yield pytest.param(front_end, header, statement, message, id=f"{front_end}-{statement}")


def program(header, statement):
    body = (
        f"ATOMSMITH_HOST_DEVICE void use([[maybe_unused]] int* p, [[maybe_unused]] int v) {{ {statement} }}"
    )
    return f"{HEAD}#include <atomsmith/{header}.hpp>\n{body}\n"


def errors(done):
    """The compiler's own error lines, without the source that it quotes."""
    assert done.returncode != 0, "it compiled"
    return [
        line for line in done.stderr.splitlines() if re.search(r"\b[eE]rror( #\S+)? ?:|ptxas fatal", line)
    ]


@pytest.mark.parametrize(("front_end", "header", "statement", "message"), list(cases()))
def test_the_first_error_names_the_misuse(front_end, header, statement, message, tmp_path, count):
    done = build(front_end, tmp_path, program(header, statement), *CHEAPEST[front_end])
    assert message in errors(done)[0].replace("\\'", "'"), done.stderr[:3000]
    count("misuses refused with their message", 1)


@pytest.mark.parametrize("front_end", FRONT_ENDS)
@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("as::atomic_ref<const int>(v).store(1);", CONST),
        ("as::atomic_span<const int>(p, 1)[0].fetch_add(1);", CONST),
        ("some<as::atomic<float>>()->fetch_xor(1);", NO_SUCH_OPERATION),
    ],
)
def test_a_member_that_drops_out_gives_the_reason(front_end, statement, message, tmp_path, count):
    """The error is that no overload fits, and the reason is the name of the parameter's type."""
    done = build(front_end, tmp_path, program("span", statement), *CHEAPEST[front_end])
    assert re.search("no matching|no instance", errors(done)[0])
    if front_end == "nvcc":  # It quotes the declaration, and does not say what its types stand for.
        message = "not const" if message == CONST else "if supported"
    assert message.replace(",", "").replace(" ", "_") in done.stderr, done.stderr[:3000]
    count("misuses refused with their message", 1)


@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_the_frame_of_the_misuses_compiles(front_end, tmp_path):
    assert_builds(
        front_end, tmp_path, program("atomic", "as::fetch_add(p, v, relaxed);"), *CHEAPEST[front_end]
    )


NEEDS_SM_90 = "16_byte_atomics_need_sm_90_and_CUDA_12_4_so_give_atomic_ref_a_lock_table"


def compile_for(compiler, architecture, folder, text):
    source, output = folder / "source.cu", folder / "source.o"
    source.write_text(text)
    if not compiler.startswith("nvcc"):
        return attempt(compiler, *hip(architecture, compiler).arguments(source, output))
    flags = [f"-arch={architecture}", "-Wno-deprecated-gpu-targets", "-c"]
    return attempt(compiler, *flags, "-std=c++17", "-O2", f"-I{INCLUDE}", source, "-o", output)


@pytest.mark.parametrize(
    ("compiler", "architecture", "statement", "words"),
    [
        ("nvcc-12", "sm_60", "as::fetch_add(word, 1);", "atomics_need_sm_70_or_newer"),
        ("nvcc-12", "sm_60", "as::fetch_mul(word, as::load(word));", "atomics_need_sm_70_or_newer"),
        ("nvcc-12", "compute_61", "as::fetch_add(word, 1);", "atomics_need_sm_70_or_newer"),
        ("nvcc-12", "sm_60", "as::fence();", "atomics_need_sm_70_or_newer"),
        ("nvcc", "sm_80", "as::fetch_add(wide, 1);", NEEDS_SM_90),
        ("nvcc", "sm_80", "as::atomic_ref<__int128>(*wide).store(1);", NEEDS_SM_90),
        ("clang++-19", "gfx90a", "as::exchange(wide, 1);", "AMD_GPUs_have_no_16_byte_atomics"),
        ("clang++-22", "gfx942", "*word = int(as::load(wide));", "AMD_GPUs_have_no_16_byte_atomics"),
    ],
)
def test_an_unavailable_cell_is_one_clear_error(compiler, architecture, statement, words, tmp_path, count):
    text = included("misuse/kernel.cu", STATEMENT=statement)
    found = set(errors(compile_for(compiler, architecture, tmp_path, text)))
    assert len(found) == 1 and words in found.pop(), found
    count("misuses refused with their message", 1)


HOST_ONLY = "__int128 on_the_host(__int128* wide) { return as::fetch_add(wide, 1); }\n"
WITH_TABLE = "as::atomic_ref<__int128>(*wide, *table).fetch_add(1);"


@pytest.mark.parametrize(
    ("compiler", "architecture", "statement"),
    [("nvcc-12", "sm_60", "*word = 1;"), ("nvcc", "sm_80", WITH_TABLE), ("clang++-22", "gfx942", WITH_TABLE)],
)
def test_what_a_gpu_lacks_does_not_stop_the_host_or_the_include(compiler, architecture, statement, tmp_path):
    done = compile_for(
        compiler, architecture, tmp_path, included("misuse/kernel.cu", STATEMENT=statement) + HOST_ONLY
    )
    assert (done.returncode, done.stderr[:3000]) == (0, "")


@pytest.mark.parametrize("front_end", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_wide_load_that_would_write_is_refused_through_const(front_end, level, tmp_path, count):
    source = HEAD + "__extension__ using wide = __int128;\nwide use(const wide* p) { return as::load(p); }\n"
    refused = build(front_end, tmp_path, source, level, "-march=x86-64")
    assert "a_16_byte_load_writes_without_AVX_or_LSE2" in errors(refused)[0]
    assert_builds(front_end, tmp_path, source, level, "-mavx")
    count("misuses refused with their message", 1)


def test_the_portable_path_names_what_it_lacks(tmp_path, count):
    old_standard = build("gcc", tmp_path, HEAD, "-DATOMSMITH_FORCE_PORTABLE")
    assert "needs C++20" in errors(old_standard)[0]
    source = HEAD + "struct alignas(16) wide { long a, b; };\nwide use(wide* p) { return as::load(p); }\n"
    too_wide = build("gcc", tmp_path, source, "-DATOMSMITH_FORCE_PORTABLE", standard="c++20")
    assert "16_byte_atomics_need_x86_64_or_AArch64" in errors(too_wide)[0]
    count("misuses refused with their message", 2)
