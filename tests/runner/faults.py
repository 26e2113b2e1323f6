"""Mistakes to plant in the spec and the templates, each with the part of the tests that must notice it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cases:
    """Part of the Catch2 suite. Meson takes an empty list to mean everything, hence `none`."""

    configuration: str
    types: str = "none"
    scenarios: str = "none"


@dataclass(frozen=True)
class Assembly:
    """Part of tests/codegen: a pytest `-k` expression, and a regular expression for the probes' names."""

    tests: str
    probes: str = ""


@dataclass(frozen=True)
class Fault:
    name: str
    file: str
    right: str
    wrong: str
    check: Cases | Assembly


SPEC = "spec.yaml"
COMMON = "templates/common"
DETAIL = f"{COMMON}/detail"

INTEGERS = Cases("host", "i8,u32,pointer")
OTHERS = Cases("host", "f32,u128,argmin")
LANES = Cases("host", scenarios="simulated_lanes")
SUMS = Cases("host", scenarios="exact_sum")
AS_HIP = Cases("hip-on-host", "u8,f32")
RACES = Cases("host-tsan", scenarios="synchronization")
ON_GPU = Cases("cuda", "u128", "block_combiner,span")
GPU_ORDERING = Cases("cuda", scenarios="litmus")
PTX = Assembly("test_instructions and sm_90-nvcc", "_(exchange|min)_u32_|_add_f32_")
AMD = Assembly("test_instructions and gfx942 and not unsafe", "_exchange_u32_")
X86 = Assembly("test_instructions and x86_64_avx-gxx", "_(store|compare_exchange)_u128_")
ARM = Assembly("test_instructions and aarch64_lse-gxx", "_max_u32_")
SPELLED_OUT = Assembly("test_pitfalls and (gfx90a-22 or sass or nvcc)")

FAULTS = [
    Fault("signed for unsigned in PTX", SPEC, "ptx: min.u32", "ptx: min.s32", PTX),
    Fault("signed for unsigned on AArch64", SPEC, "lse: ldumax", "lse: ldsmax", ARM),
    Fault("a narrower scope in PTX", SPEC, "device: gpu", "device: cta", PTX),
    Fault(
        "a narrower scope on AMD",
        SPEC,
        "agent, constant: __MEMORY_SCOPE_DEVICE",
        "workgroup, constant: __MEMORY_SCOPE_WRKGRP",
        AMD,
    ),
    Fault("swapped operands", SPEC, "U(old) - U(operand)", "U(operand) - U(old)", INTEGERS),
    Fault("a shift by the width", SPEC, "< width<T> ? U(old) <<", "<= width<T> ? U(old) <<", INTEGERS),
    Fault("a false law", SPEC, "signed: [commutative]", "signed: [associative, commutative]", INTEGERS),
    Fault("a false identity", SPEC, "identity: ~U(0)", "identity: U(1)", INTEGERS),
    Fault(
        "-0 equal to +0", SPEC, "is_nan(old) || below(old, operand)", "is_nan(old) || old < operand", OTHERS
    ),
    Fault("a NaN that wins a maximum", SPEC, "from_bits<T>(~U(0)) :", "from_bits<T>(~U(0) >> 1) :", AS_HIP),
    Fault(
        "a loop that is called native",
        SPEC,
        "flushes_subnormals: true}, {spaces: [shared], loop: true}",
        "flushes_subnormals: true}, {spaces: [shared]}",
        PTX,
    ),
    Fault(
        "a flush that is not declared",
        SPEC,
        "[{spaces: [global], flushes_subnormals: true},",
        "[{spaces: [global]},",
        SPELLED_OUT,
    ),
    Fault(
        "a type that loses its instruction",
        SPEC,
        "types: [i64, u64]\n        ptx: add.u64",
        "types: [u64]\n        ptx: add.u64",
        SPELLED_OUT,
    ),
    Fault(
        "an instruction that PCIe lacks",
        SPEC,
        "- {spaces: [shared, device_memory]}",
        "- {spaces: [shared, global]}",
        SPELLED_OUT,
    ),
    Fault(
        "a dropped fence in PTX",
        "templates/backends/cuda/ptx.hpp.j2",
        "if constexpr (Call::order == memory_order::seq_cst) sequential_fence<Call::scope>();",
        "",
        PTX,
    ),
    Fault(
        "a dropped release in PTX",
        "templates/backends/cuda/ptx.hpp.j2",
        "return fitted(kind, order);",
        "return fitted(access::read, order);",
        PTX,
    ),
    Fault(
        "no test for the stack",
        "templates/backends/cuda/backend.hpp.j2",
        "return __isLocal(testable(address));",
        "return address == nullptr;",
        PTX,
    ),
    Fault(
        "a dropped fence on AMD",
        "templates/backends/hip/builtins.hpp.j2",
        "builtin_fence<memory_order::acquire, scope>();",
        "{}",
        AMD,
    ),
    Fault("a dropped fence on x86", "templates/backends/host/x86_64.hpp.j2", '"mfence"', '""', X86),
    Fault("no lock prefix", "templates/backends/host/x86_64.hpp.j2", "lock cmpxchg16b", "cmpxchg16b", X86),
    Fault(
        "swapped halves of 16 bytes",
        "templates/backends/host/x86_64.hpp.j2",
        '"b"(desired.low), "c"(desired.high)',
        '"c"(desired.low), "b"(desired.high)',
        OTHERS,
    ),
    Fault(
        "a wrong byte mask",
        f"{DETAIL}/base/bits.hpp.j2",
        "~(Word{all_ones<Bits>()} << shift)",
        "~(Word{0xFFFF} << shift)",
        AS_HIP,
    ),
    Fault(
        "the new value returned",
        f"{DETAIL}/algorithms/retry.hpp.j2",
        "      return mine.get(seen);\n",
        "      return mine.get(mine(seen));\n",
        INTEGERS,
    ),
    Fault(
        "a NaN left in the cell",
        f"{DETAIL}/algorithms/rewrite_algorithms.hpp.j2",
        "if (stored != old) return old;",
        "if (stored == old) return old;",
        AS_HIP,
    ),
    Fault(
        "a skipped write that mattered",
        f"{DETAIL}/algorithms/update.hpp.j2",
        "(seen, operand) == seen;",
        "(seen, operand) == operand;",
        INTEGERS,
    ),
    Fault("an offset in bytes", f"{DETAIL}/api/actions.hpp.j2", " * sizeof(*T{})", "", INTEGERS),
    Fault(
        "ties to the higher index",
        f"{DETAIL}/api/value_index.hpp.j2",
        "index() < other.index()",
        "index() > other.index()",
        OTHERS,
    ),
    Fault(
        "a lane left out of a fold",
        f"{DETAIL}/algorithms/combine.hpp.j2",
        "self >= distance",
        "self > distance",
        LANES,
    ),
    Fault(
        "one old value for all lanes",
        f"{DETAIL}/algorithms/retry.hpp.j2",
        "if (due && turn == self) old = value;",
        "if (old == word{}) old = value;",
        LANES,
    ),
    Fault(
        "an unlock that does not release",
        f"{DETAIL}/algorithms/locks.hpp.j2",
        "sequential ? Call::order : memory_order::release",
        "memory_order::relaxed",
        RACES,
    ),
    Fault("a lost carry", f"{COMMON}/exact_sum.hpp.j2", "part = carry << (64 - spacing);", "part = 0;", SUMS),
    Fault(
        "ties to odd", f"{COMMON}/exact_sum.hpp.j2", "(significand & 1) != 0", "(significand & 1) == 0", SUMS
    ),
    Fault(
        "swapped operand slots in PTX",
        "templates/backends/cuda/instructions.hpp.j2",
        '["wanted", "value"]',
        '["value", "wanted"]',
        ON_GPU,
    ),
    Fault(
        "no release before a loop of ptxas",
        "templates/backends/cuda/ptx.hpp.j2",
        "if constexpr (releases(order)) ptx_fence<memory_order::release, Call::scope>();",
        "",
        GPU_ORDERING,
    ),
    Fault(
        "no acquire after a loop of ptxas",
        "templates/backends/cuda/ptx.hpp.j2",
        "if constexpr (acquires(order)) ptx_fence<memory_order::acquire, Call::scope>();",
        "",
        GPU_ORDERING,
    ),
    Fault(
        "ptxas's 64-bit maximum in a cluster",
        "templates/backends/cuda/instructions.hpp.j2",
        'row.operation != "add"',
        'row.operation not in ("add", "max")',
        Cases("cuda", "u64"),
    ),
    Fault(
        "a packed add past a span",
        f"{COMMON}/span.hpp.j2",
        "first < (size - first) / 2 * 2",
        "first < size - first",
        ON_GPU,
    ),
    Fault(
        "a copy left out of a flush",
        f"{COMMON}/block_combiner.hpp.j2",
        "total = used ? operation::apply(total, value) : value;",
        "total = value;",
        ON_GPU,
    ),
]
