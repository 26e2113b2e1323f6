"""The probes of sources/spelled_out, compiled once for all tests that take the fixture `compiled`.

They show faults that other libraries shipped. What a test expects of them does not come from the plan.
"""

import functools
import re

import pytest

from .assembly import ISAS
from .expectation import callees_of
from .isa import sass
from .listing import functions
from .source_files import included
from .toolchains import assemble, clang_cuda, cuda, disassemble, hip, host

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


# With contraction on and the instruction there, every one of these compilers fuses what it is allowed to.
SETUPS = {
    "nvcc": (cuda("sm_90"), "nvidia.cu", ()),
    "clang-cuda": (clang_cuda("sm_90"), "nvidia.cu", ()),
    "gfx90a-19": (hip("gfx90a", "clang++-19"), "amd.hip", ()),
    "gfx90a-22": (hip("gfx90a"), "amd.hip", ()),
    "gfx90a-19-unsafe": (hip("gfx90a", "clang++-19"), "amd.hip", ("-munsafe-fp-atomics",)),
    "gfx90a-22-unsafe": (hip("gfx90a"), "amd.hip", ("-munsafe-fp-atomics",)),
    "gfx942": (hip("gfx942"), "amd.hip", ()),
    "x86-gcc": (host("x86_64"), "host.cpp", ()),
    "avx-gcc": (host("x86_64_avx"), "host.cpp", ("-mfma", "-ffp-contract=fast")),
    "avx-clang": (host("x86_64_avx", "clang"), "host.cpp", ("-mfma", "-ffp-contract=fast")),
    "arm-gcc": (host("aarch64"), "host.cpp", ()),
    "lse2-gcc": (host("aarch64_lse2"), "host.cpp", ("-ffp-contract=fast",)),
    "lse2-clang": (host("aarch64_lse2", "clang"), "host.cpp", ("-ffp-contract=fast",)),
}

NVIDIA_SETUPS = ["nvcc", "clang-cuda"]
GFX90A_SETUPS = [name for name in SETUPS if name.startswith("gfx90a")]
FUSING_HOSTS = ["avx-gcc", "avx-clang", "lse2-gcc", "lse2-clang"]
GPU_SETUPS = [*NVIDIA_SETUPS, "sass", "gfx90a-19", "gfx90a-22", "gfx942"]


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Gives a set-up's instruction set and functions, compiling them once. `sass` is that of `nvcc`."""

    @functools.cache
    def output(setup):
        build, own, flags = SETUPS[setup]
        source = included(f"spelled_out/{own}") + SPELLINGS
        return build, build.assembly(tmp_path_factory.mktemp(setup), source, *flags)

    @functools.cache
    def listing(name):
        if name == "sass":
            return sass, functions(disassemble(assemble(*output("nvcc"))), sass.SYNTAX)
        build, path = output(name)
        return ISAS[build.isa], functions(path.read_text(), ISAS[build.isa].SYNTAX)

    return listing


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
