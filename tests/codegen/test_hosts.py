"""On each host, what the headers say of a call is what the compiler makes of it."""

from dataclasses import dataclass

import pytest

from .front_ends import selected_target
from .listing import Syntax, functions
from .probes import KEEP_GOING, PRELUDE, Probe, translation_unit
from .programs import assert_runs_on
from .source_files import included
from .toolchains import FULL, INCLUDE, WITHOUT_LIBC, run


@dataclass(frozen=True)
class Host:
    command: str
    target: str
    lock_free_bytes: int

    def assembly(self, text):
        compiler, *flags = self.command.split()
        # GCC would turn a function into a jump to an identical one.
        flags += [] if "clang" in compiler else ["-fno-ipa-icf", "-fno-reorder-blocks-and-partition"]
        # clang warns of each call of libatomic, as it does for `std::atomic`.
        flags += ["-Werror"] * (self.lock_free_bytes >= 8)
        flags += ["-std=c++17", "-O2", "-fno-pie", f"-I{INCLUDE}", *WITHOUT_LIBC]
        return run(compiler, *flags, "-S", "-o", "-", "-x", "c++", "-", stdin=text)


HOSTS = [
    Host("i686-linux-gnu-g++", "i686", 8),
    Host("i686-linux-gnu-g++ -march=i486", "gnu32", 4),
    Host("clang++-22 --target=i686-linux-gnu", "i686", 8),
    Host("clang++-22 --target=armv7a-linux-gnueabihf", "gnu32_cas64", 8),
    Host("clang++-22 --target=thumbv7m-none-eabi", "gnu32", 4),
    Host("clang++-22 --target=thumbv6m-none-eabi", "gnu_locked", 0),
    Host("clang++-22 --target=powerpc-linux-gnu", "gnu32", 4),
    Host("clang++-22 --target=powerpc64le-linux-gnu", "ppc64le", 16),
    Host("clang++-22 --target=powerpc64-linux-gnu", "gnu", 8),
    Host("clang++-22 --target=riscv32-linux-gnu", "riscv32", 4),
    Host("riscv64-linux-gnu-g++ -march=rv32gc -mabi=ilp32d", "riscv32", 4),
    Host("riscv64-linux-gnu-g++", "riscv64", 8),
]
if FULL:
    HOSTS += [
        Host("arm-linux-gnueabihf-g++", "gnu32_cas64", 8),
        Host("arm-linux-gnueabihf-g++ -march=armv5te+fp -marm", "gnu_locked", 0),
        Host("powerpc64le-linux-gnu-g++", "ppc64le", 16),
    ]
on_each_host = pytest.mark.parametrize("host", HOSTS, ids=lambda host: host.command)

# Any instruction that ends in a local label is taken for a branch that may also fall through.
SYNTAX = Syntax(
    start=r"([A-Za-z_]\w*):",
    end=r"\s*\.size",
    comment=r"(^|\s)[#@] .*|^[#@].*",
    branch=r"^[bjc]\S* (?:.*, ?)?(\.L\w+|1b)$",
    no_fall_through=r"(jmp|j|b|bx) |ret|blr|pop \{.*pc",
)
LIBRARY = r"\b__(atomic|sync)_"

PROBES = [
    *(
        Probe(operation, f"u{bits}", order="seq_cst")
        for operation in ("load", "store", "exchange", "compare_exchange", "add", "max")
        for bits in (8, 16, 32, 64)
    ),
    *(Probe("or", f"u{bits}", form) for bits in (8, 32, 64) for form in ("fetch", "store")),
    Probe("add", "f32"),
    Probe("add", "c64", "store"),
]
# The probes name a type that these hosts may lack, but do not use it.
NO_INT128 = "#ifndef __SIZEOF_INT128__\n#define __int128 long long\n#endif\n"


@on_each_host
def test_only_a_locked_call_needs_a_library_and_no_native_one_loops(host):
    found = functions(host.assembly(NO_INT128 + translation_unit(PROBES, host.target, None)), SYNTAX)
    for probe in PROBES:
        function, lowering = found[probe.name], probe.rung(host.target, None).lowering
        assert bool(function.find(LIBRARY)) == (lowering == "locked"), f"{probe.name}\n{function}"
        assert lowering != "native" or not function.looping, f"{probe.name}\n{function}"


@on_each_host
def test_the_constants_are_true(host):
    host.assembly(NO_INT128 + KEEP_GOING + PRELUDE + included("hosts/sizes.cpp", WIDEST=host.lock_free_bytes))


# Each with the program that runs its output.
MAIN_HOSTS = {
    "g++": "env",
    "g++ -O2": "env",
    "g++ -std=c++20 -DATOMSMITH_FORCE_PORTABLE": "env",
    "aarch64-linux-gnu-g++ -mno-outline-atomics": "qemu-aarch64",
    "aarch64-linux-gnu-g++ -march=armv8.1-a": "qemu-aarch64",
}
RUNNERS = {"i686-linux-gnu-g++": "env"}
if FULL:
    RUNNERS |= {
        "i686-linux-gnu-g++ -O0 -fPIC -masm=intel": "env",
        "arm-linux-gnueabihf-g++ -O0 -mthumb": "qemu-arm",
        "arm-linux-gnueabihf-g++ -marm -D_TIME_BITS=64 -D_FILE_OFFSET_BITS=64": "qemu-arm",
        "powerpc64le-linux-gnu-g++": "qemu-ppc64le",
        "riscv64-linux-gnu-g++": "qemu-riscv64",
    }


@pytest.mark.parametrize("command", RUNNERS)
def test_a_notification_ends_a_sleep(command, tmp_path):
    assert_runs_on(RUNNERS[command], command, tmp_path, included("sync/notified.cpp"))


@pytest.mark.parametrize("command", [*MAIN_HOSTS, *RUNNERS])
def test_a_result_may_replace_its_operand(command, tmp_path):
    runner = (RUNNERS | MAIN_HOSTS)[command]
    assert_runs_on(runner, command, tmp_path, included("hosts/in_place.cpp"))


@pytest.mark.parametrize(
    ("compiler", "target"), [("aarch64-linux-gnu-g++ -march=armv8.4-a", "aarch64_lse2"), ("g++", "x86_64")]
)
def test_the_macro_selects_lse2_and_only_on_aarch64(compiler, target):
    assert selected_target(*compiler.split(), "-DATOMSMITH_HAVE_AARCH64_LSE2", "-x", "c++") == target
