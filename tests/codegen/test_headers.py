"""Each header stands alone, leaves nothing behind, and can be linked from several files."""

import json
import re

import pytest

from .front_ends import CHEAPEST, assert_builds
from .selection import FULL
from .source_files import included
from .toolchains import INCLUDE, cuda_home, run

HEADERS = sorted(path.name for path in (INCLUDE / "atomsmith").glob("*.hpp"))
# Open MPI's own C++ classes would need its library, and are not free of warnings.
ONLY_C = "#define OMPI_SKIP_MPICXX\n"
EVERYTHING = ONLY_C + "".join(f"#include <atomsmith/{name}>\n" for name in HEADERS)

pytestmark = pytest.mark.usefixtures("mpi_header")


def standards_for(header, front_end):
    """At quick depth the headers take turns at the two standards; the test of them all together has both."""
    both = ["c++17", "c++20"]
    return both if FULL else [both[(HEADERS.index(header) + list(CHEAPEST).index(front_end)) % 2]]


@pytest.mark.parametrize("front_end", CHEAPEST)
@pytest.mark.parametrize("header", HEADERS)
def test_a_header_compiles_alone(header, front_end, tmp_path, count):
    for standard in standards_for(header, front_end):
        assert_builds(
            front_end,
            tmp_path,
            f"{ONLY_C}#include <atomsmith/{header}>\n",
            *CHEAPEST[front_end],
            standard=standard,
        )
        count("headers compiled alone", 1)


@pytest.mark.parametrize(
    ("front_end", "linker", "flags"),
    [("gcc", "g++", []), ("clang", "clang++-22", []), ("nvcc", "nvcc", ["-rdc=true"])],
)
def test_two_files_link_with_no_library(front_end, linker, flags, tmp_path):
    """Nothing is inlined on the host at -O0, so whatever lacks `inline` is defined twice."""
    # <cuda/atomic> alone would take nvcc longer than all the rest.
    headers = re.sub(r".*interop.*\n", "", EVERYTHING) if front_end == "nvcc" and not FULL else EVERYTHING
    assert_builds(front_end, tmp_path, headers + included("headers/first.cpp"), *flags, stem="first")
    second = headers + included("headers/second.cpp")
    assert_builds(front_end, tmp_path, second, *flags, standard="c++20", stem="second")
    architecture = ["-arch=sm_90", f"-L{cuda_home() / 'lib'}"] if front_end == "nvcc" else []
    run(linker, *architecture, tmp_path / "first.o", tmp_path / "second.o", "-o", tmp_path / "program")
    run(tmp_path / "program")


def test_nvcc_may_hand_a_file_to_the_hosts_compiler(tmp_path):
    (tmp_path / "host.cpp").write_text(EVERYTHING + included("headers/user.hpp"))
    run("nvcc", "-std=c++17", f"-I{INCLUDE}", "-Xcompiler=-Werror,-fsyntax-only", "-c", tmp_path / "host.cpp")


@pytest.mark.parametrize("standard", ["c++17", "c++20"])
def test_all_headers_compile_beside_hips_own(standard, tmp_path):
    source = "#include <hip/hip_runtime.h>\n" + EVERYTHING + included("headers/user.hpp")
    assert_builds("hip", tmp_path, source, "-fsyntax-only", standard=standard)


PASSES = {
    "host": ["-x", "c++"],
    "aarch64": ["-x", "c++", "--target=aarch64-linux-gnu", "-march=armv8.1-a"],
    "cuda": [
        "-x",
        "cuda",
        "--cuda-device-only",
        "--offload-arch=sm_90",
        "-nogpulib",
        "-Wno-unknown-cuda-version",
    ],
    "hip": ["-x", "hip", "--cuda-device-only", "--offload-arch=gfx942", "-nogpulib", "-nogpuinc"],
}


def our_lines(compiler_pass, source, *flags):
    """The preprocessed text that comes from the library's own files."""
    toolkit = [f"--cuda-path={cuda_home()}"] if compiler_pass == "cuda" else []
    text = run(
        "clang++-22",
        *PASSES[compiler_pass],
        *toolkit,
        "-std=c++20",
        f"-I{INCLUDE}",
        "-E",
        *flags,
        "-",
        stdin=source,
    )
    ours, lines = False, []
    for line in text.splitlines():
        if marker := re.match(r'# \d+ (".*")', line):
            ours = json.loads(marker[1]).startswith(str(INCLUDE))
        elif ours:
            lines.append(line)
    return lines


@pytest.mark.parametrize("compiler_pass", PASSES)
def test_nothing_is_declared_outside_the_namespace(compiler_pass):
    lines = our_lines(compiler_pass, EVERYTHING)
    code = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
    code = re.sub(r'"(\\.|[^"\\])*"', "", code)
    outside, depth = "", 0
    for piece in re.split("([{}])", code):
        depth += {"{": 1, "}": -1}.get(piece, 0)
        outside += piece if depth == 0 else ""
    declarations = [text.strip() for text in outside.split("}")]
    assert len(declarations) > len(HEADERS)
    assert [text for text in declarations if not re.fullmatch(r"(namespace atomsmith(::\w+)*)?", text)] == []


@pytest.mark.parametrize("compiler_pass", PASSES)
def test_every_macro_has_the_prefix(compiler_pass):
    lines = our_lines(compiler_pass, EVERYTHING, "-dD")
    names = [line.split()[1] for line in lines if line.startswith(("#define", "#undef"))]
    assert names and [name for name in names if not name.startswith("ATOMSMITH_")] == []


def test_hip_on_nvidias_platform_takes_the_cuda_back_end(tmp_path):
    """There hipcc runs nvcc with these macros, and HIP's headers add `__HIP_DEVICE_COMPILE__`."""
    assert_builds(
        "nvcc",
        tmp_path,
        included("headers/hip_on_nvidia.cu"),
        "-ptx",
        "-D__HIP_PLATFORM_NVIDIA__",
        "-D__HIP_PLATFORM_NVCC__",
    )
    assert "red.release.cluster.global.add.noftz.f16x2" in (tmp_path / "source.o").read_text()
