"""The probes of sources/spelled_out, compiled once for all tests that take the fixture `compiled`.

They show faults that other libraries shipped. What a test expects of them does not come from the plan.
"""

import re

import pytest

from .expectation import callees_of
from .isa import aarch64, amdgpu, ptx, sass, x86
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
    "nvcc": (cuda("sm_90"), ptx, "nvidia.cu", ()),
    "clang-cuda": (clang_cuda("sm_90"), ptx, "nvidia.cu", ()),
    "gfx90a-19": (hip("gfx90a", "clang++-19"), amdgpu, "amd.hip", ()),
    "gfx90a-22": (hip("gfx90a"), amdgpu, "amd.hip", ()),
    "gfx90a-19-unsafe": (hip("gfx90a", "clang++-19"), amdgpu, "amd.hip", ("-munsafe-fp-atomics",)),
    "gfx90a-22-unsafe": (hip("gfx90a"), amdgpu, "amd.hip", ("-munsafe-fp-atomics",)),
    "gfx942": (hip("gfx942"), amdgpu, "amd.hip", ()),
    "x86-gcc": (host("x86_64"), x86, "host.cpp", ()),
    "avx-gcc": (host("x86_64_avx"), x86, "host.cpp", ("-mfma", "-ffp-contract=fast")),
    "avx-clang": (host("x86_64_avx", "clang"), x86, "host.cpp", ("-mfma", "-ffp-contract=fast")),
    "arm-gcc": (host("aarch64"), aarch64, "host.cpp", ()),
    "lse2-gcc": (host("aarch64_lse2"), aarch64, "host.cpp", ("-ffp-contract=fast",)),
    "lse2-clang": (host("aarch64_lse2", "clang"), aarch64, "host.cpp", ("-ffp-contract=fast",)),
}

NVIDIA_SETUPS = ["nvcc", "clang-cuda"]
GFX90A_SETUPS = [name for name in SETUPS if name.startswith("gfx90a")]
FUSING_HOSTS = ["avx-gcc", "avx-clang", "lse2-gcc", "lse2-clang"]
GPU_SETUPS = [*NVIDIA_SETUPS, "sass", "gfx90a-19", "gfx90a-22", "gfx942"]


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Gives a set-up's instruction set and functions, compiling them once. `sass` is that of `nvcc`."""
    outputs = {}

    def listing(name):
        setup = "nvcc" if name == "sass" else name
        build, isa, own, flags = SETUPS[setup]
        if setup not in outputs:
            source = included(f"spelled_out/{own}") + SPELLINGS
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
