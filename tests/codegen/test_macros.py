"""macros.hpp under each compiler's predefined macros, also those of compilers that are not at hand."""

import pytest

from .front_ends import assert_builds
from .source_files import included
from .toolchains import INCLUDE, run

NAMES = ["HOST_DEVICE", "FORCE_INLINE", "FORCE_INLINE_GPU", "NO_INLINE", "NO_INLINE_GPU", "RESTRICT"]
ALWAYS, NEVER = "inline __attribute__((always_inline))", "__attribute__((noinline))"
BOTH, FORCE = "__host__ __device__", "__forceinline__"
UNROLL, UNCHECKED = "#pragma unroll", "#pragma nv_exec_check_disable"

# What each compiler predefines; the spellings of `NAMES`; and the pragmas of UNROLL and NO_EXEC_CHECK.
COMPILERS = {
    "gcc": ("__GNUC__", ["", ALWAYS, "inline", NEVER, "", "__restrict__"], ["#pragma GCC unroll 16"]),
    "clang": ("__GNUC__ __clang__", ["", ALWAYS, "inline", NEVER, "", "__restrict__"], [UNROLL]),
    "msvc": ("_MSC_VER", ["", "__forceinline", "inline", "__declspec(noinline)", "", "__restrict"], []),
    "nvcc host": (
        "__GNUC__ __NVCC__ __CUDACC__",
        [BOTH, FORCE, "inline", NEVER, "", "__restrict__"],
        [UNCHECKED],
    ),
    "nvcc device": (
        "_MSC_VER __NVCC__ __CUDACC__ __CUDA_ARCH__",
        [BOTH, FORCE, FORCE, NEVER, NEVER, "__restrict"],
        [UNROLL, UNCHECKED],
    ),
    "hip device": (
        "__GNUC__ __clang__ __HIP__ __HIP_DEVICE_COMPILE__",
        ["__attribute__((host, device))", ALWAYS, ALWAYS, NEVER, NEVER, "__restrict__"],
        [UNROLL],
    ),
    "nvc++": (
        "__GNUC__ __NVCOMPILER __CUDACC__",
        [BOTH, ALWAYS, "inline", NEVER, "", "__restrict__"],
        [UNROLL],
    ),
    "sycl device": (
        "__GNUC__ __clang__ __SYCL_DEVICE_ONLY__",
        ["", ALWAYS, ALWAYS, NEVER, NEVER, "__restrict__"],
        [UNROLL],
    ),
}


def expansions(*definitions):
    source = "#include <atomsmith/macros.hpp>\n" + "".join(f"[ATOMSMITH_{name}]\n" for name in NAMES)
    source += "ATOMSMITH_UNROLL\nATOMSMITH_NO_EXEC_CHECK\n"
    flags = [f"-D{definition}" for definition in definitions]
    text = run("g++", "-x", "c++", "-undef", "-E", "-P", f"-I{INCLUDE}", *flags, "-", stdin=source)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return [line.strip("[]") for line in lines[: len(NAMES)]], lines[len(NAMES) :]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_each_compiler_gets_its_own_spellings(compiler):
    predefined, spellings, pragmas = COMPILERS[compiler]
    assert expansions(*predefined.split()) == (spellings, pragmas)


def test_a_definition_that_comes_first_wins():
    mine = [f"ATOMSMITH_{name}=my_{name}" for name in [*NAMES, "UNROLL", "NO_EXEC_CHECK"]]
    assert expansions("__GNUC__", *mine) == (
        [f"my_{name}" for name in NAMES],
        ["my_UNROLL", "my_NO_EXEC_CHECK"],
    )


@pytest.mark.parametrize("runtime_first", [False, True])
def test_the_order_of_includes_does_not_matter(runtime_first, tmp_path):
    includes = ["#include <atomsmith/macros.hpp>\n", "#include <hip/hip_runtime.h>\n"]
    assert_builds(
        "hip",
        tmp_path,
        "".join(sorted(includes, reverse=runtime_first)) + included("macros/uses.hip"),
        "-fsyntax-only",
    )
