"""What ISO C++ asks of the code itself: volatile accesses stay, and padding is left out at no cost."""

import re

import pytest

from .front_ends import assert_builds
from .programs import assert_runs
from .toolchains import clang_cuda, cuda, hip, host, run

HEAD = "#include <atomsmith/atomic.hpp>\nnamespace as = atomsmith;\n"

VOLATILE_CALLS = {
    "as::atomic_ref<volatile int>(*cell).load(relaxed);": "load atomic",
    "as::atomic_ref<volatile int>{*cell} = 1;": "store atomic",
    "as::store_add(cell, 1, relaxed);": "atomicrmw",
    "as::fetch_mul(cell, 3, relaxed);": "cmpxchg",
    "as::atomic_span<volatile int>(cell, 1)[0].exchange(1, relaxed);": "atomicrmw",
    "as::wait(cell, 1, relaxed);": "load atomic",
}


def accesses_in_ir(build, folder, parameter, statements):
    """The atomic accesses of each statement's function, as LLVM has them once it has optimised."""
    functions = "".join(
        f'extern "C" ATOMSMITH_HOST_DEVICE void use_{index}({parameter}) {{ {statement} }}\n'
        for index, statement in enumerate(statements)
    )
    source = f"{HEAD}#include <atomsmith/span.hpp>\nusing as::order::relaxed;\n{functions}"
    module = build.assembly(folder, source, "-emit-llvm", "-fgpu-rdc", "-w").read_text()
    bodies = re.findall(r"^define [^\n]*@use_\d+\(.*?^}", module, re.MULTILINE | re.DOTALL)
    return [re.findall(r"(?:load atomic|store atomic|atomicrmw|cmpxchg).*", body) for body in bodies]


@pytest.mark.parametrize("build", [host("x86_64_avx", "clang"), hip("gfx942")], ids=lambda build: build.name)
def test_the_accesses_to_a_volatile_object_are_volatile(build, tmp_path):
    found = accesses_in_ir(build, tmp_path, "volatile int* cell", VOLATILE_CALLS)
    for (statement, instruction), accesses in zip(VOLATILE_CALLS.items(), found, strict=True):
        assert any(f"{instruction} volatile" in access for access in accesses), (statement, accesses)
        on_cell = [access for access in accesses if "@" not in access and " i32" in access]
        assert "wait" in statement or all("volatile" in access for access in on_cell), (statement, accesses)


@pytest.mark.parametrize("build", [host("x86_64_avx", "clang"), hip("gfx942")], ids=lambda build: build.name)
def test_other_accesses_are_not(build, tmp_path):
    statements = ["as::store_add(cell, 1, relaxed);", "as::atomic_ref<int>(*cell).fetch_mul(3);"]
    for accesses in accesses_in_ir(build, tmp_path, "int* cell", statements):
        assert accesses and not any("volatile" in access for access in accesses)


def test_clang_keeps_the_accesses_to_a_local_object(tmp_path):
    statements = [
        "volatile int n = 0; as::atomic_ref<volatile int> r(n); r.store(1, relaxed); r.load(relaxed);",
        "volatile as::atomic<int> local{0}; local.store(1, relaxed); local.load(relaxed);",
        "volatile as::atomic_flag local; local.clear(relaxed); local.test(relaxed);",
    ]
    found = accesses_in_ir(host("x86_64", "clang"), tmp_path, "", statements)
    assert [len(accesses) for accesses in found] == [2, 2, 2]


# Each type has a letter for each of its bytes: `v` if it is part of the value.
LAYOUTS = """
struct padded { short number; char letter; };
struct derived : padded { double number; };
struct tagged { void* pointer; unsigned tag; };
struct nested { char kind; padded parts[2]; const tagged* pointer; bool flag; };
class hidden { public: char small; protected: int large; public: ATOMSMITH_HOST_DEVICE hidden() {} };
struct empty {};

extern "C" ATOMSMITH_HOST_DEVICE void wrong_mask();

template <class T, int Size>
ATOMSMITH_HOST_DEVICE ATOMSMITH_FORCE_INLINE void check(const char (&layout)[Size]) {
  static_assert(sizeof(T) == Size - 1);
  const auto mask = as::detail::value_mask<as::detail::array<unsigned char, Size - 1>, T>();
  ATOMSMITH_UNROLL
  for (int byte = 0; byte < Size - 1; ++byte) {
    if (mask[byte] != (layout[byte] == 'v' ? 0xFF : 0)) wrong_mask();
  }
}

extern "C" __attribute__((global)) void check_all() {
  check<padded>("vvv.");
  check<derived>("vvv.....vvvvvvvv");
  check<tagged>("vvvvvvvvvvvv....");
  check<nested>("v.vvv.vvv.......vvvvvvvvv.......");
  check<hidden>("v...vvvv");
  check<empty>(".");
  check<decltype(nullptr)>("........");
  LAST
}
"""
GPU_BUILDS = [
    cuda("sm_90"),
    cuda("sm_70", "nvcc-12"),
    clang_cuda("sm_90"),
    hip("gfx942", "clang++-19"),
    hip("gfx942", "clang++-23"),
]


@pytest.mark.parametrize("build", GPU_BUILDS, ids=lambda build: build.name)
def test_a_gpu_knows_the_padding_at_compile_time(build, tmp_path):
    """The optimiser drops the call only if it has worked out every mask, and each is right."""
    right = build.assembly(tmp_path, HEAD + LAYOUTS.replace("LAST", "")).read_text()
    assert "check_all" in right and "wrong_mask" not in right
    control = LAYOUTS.replace("LAST", 'check<padded>("vvvv");')
    assert "wrong_mask" in build.assembly(tmp_path, HEAD + control).read_text()


def test_gcc_cannot_read_a_mask_before_its_padding_is_cleared(tmp_path):
    """GCC 12.2 does that on Armv7 in some stack layouts, unless those stores may alias any type."""
    source = """
        struct alignas(8) gapped { char letter; int number; };
        bool swaps(gapped* cell, gapped& expected) { return as::compare_exchange_strong(cell, expected, {}); }
    """
    dump = tmp_path / "lowered.txt"
    host("x86_64").assembly(tmp_path, HEAD + source, f"-fdump-tree-lower={dump}")
    cleared = re.findall(r"MEM <char\[3\]> \[(.*)\] = \{\};", dump.read_text())
    assert cleared and all("{ref-all}" in address for address in cleared)


@pytest.mark.parametrize("compiler", ["g++", "clang++-19", "clang++-22"])
def test_unions_and_long_doubles_compare_by_value(compiler, tmp_path):
    source = """
        #include <cstring>
        union overlaid { short number; char letters[3]; };
        struct mixed { long double number; overlaid rest; };

        template <class T>
        bool swaps(T first, T second, unsigned padding_byte) {
          static as::lock_table<> locks;
          T expected = first;
          const unsigned char junk[] = {0x55, 0xAA};
          std::memcpy(reinterpret_cast<char*>(&first) + padding_byte, junk, 1);
          std::memcpy(reinterpret_cast<char*>(&expected) + padding_byte, junk + 1, 1);
          const as::atomic_ref<T> cell(first, locks);
          return cell.compare_exchange_strong(expected, second) &&
                 !cell.compare_exchange_strong(expected, second);
        }

        int main() {
          overlaid zeros, third;
          std::memset(&zeros, 0, sizeof zeros);
          third = zeros;
          third.letters[2] = 1;
          return swaps(1.0L, 2.0L, 12) && swaps(mixed{1, zeros}, mixed{1, third}, 19) ? 0 : 1;
        }
    """
    assert_runs(compiler, tmp_path, HEAD + source, "-O2")


LEAVES_MEMBERS = """
#include <atomsmith/atomic.hpp>
#include <cstring>
#include <new>
struct pair { int set, left; pair() : set(7) {} };
int main() {
  alignas(8) unsigned char bytes[8];
  std::memset(bytes, 0xFF, sizeof bytes);
  asm volatile("" : : "r"(bytes) : "memory");
  const pair held = (new (bytes) atomsmith::atomic<pair>{})->load();
  return held.set == 7 && held.left == 0 ? 0 : 1;
}
"""


@pytest.mark.parametrize("front_end", ["gcc", "clang"])
def test_braces_clear_what_a_constructor_leaves(front_end, tmp_path):
    assert_builds(front_end, tmp_path, LEAVES_MEMBERS, "-O2")
    run("g++", tmp_path / "source.o", "-o", tmp_path / "program")
    run(tmp_path / "program")
