"""Each source of the benchmarks gets through its compiler's front end, for the host and for the device.

Making code takes several times as long, so only `./run-tests --full` builds and links them.
"""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BENCHMARKS = ROOT / "benchmarks"
SOURCES = sorted([*BENCHMARKS.glob("*/*.cu"), *BENCHMARKS.glob("*/*.cpp")])
WITH_STRUCTS = ROOT / "generated/with_structs/include"


def front_end(source):
    """With the language that benchmarks/meson.build gives the source."""
    if source.suffix == ".cu":
        return ["nvcc", "-std=c++17", "-arch=sm_90", "-fdevice-syntax-only", "-Xcompiler=-fsyntax-only", "-c"]
    if source.stem == "sycl":
        installed = Path(os.environ.get("ATOMSMITH_TOOLCHAINS", ""), "sycl/bin/icpx")
        return [installed if installed.exists() else "icpx", "-std=c++17", "-fsycl", "-fsyntax-only"]
    if source.stem == "wavefront":
        hip = ["-x", "hip", "--offload-arch=gfx942", "--rocm-path=/usr", "-nogpulib"]
        return ["clang++-19", "-std=c++17", *hip, f"-I{ROOT}/tests/emulator", "-fsyntax-only"]
    if source.stem == "ranks":
        return ["mpicxx", "-std=c++17", "-fsyntax-only"]
    standard = "-std=c++20" if source.stem in ("host", "host_sync") else "-std=c++17"
    return ["g++", standard, "-fopenmp", "-fsyntax-only"]


def arguments(source):
    includes = [f"-I{folder}" for folder in (ROOT / "generated/include", WITH_STRUCTS, BENCHMARKS)]
    return [*front_end(source), "-DNDEBUG", *includes, source]


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: str(source.relative_to(BENCHMARKS)))
def test_a_benchmark_compiles(source, run, missing, tmp_path):
    if "structs/library.hpp" in source.read_text(encoding="utf-8") and not WITH_STRUCTS.is_dir():
        missing("generated/with_structs")
    run(*arguments(source), cwd=tmp_path)


@pytest.mark.parametrize(("test", "status"), [("ifdef", 1), ("ifndef", 2)], ids=["device", "host"])
def test_an_error_in_either_pass_is_found(test, status, run, tmp_path):
    source = tmp_path / "wrong.cu"
    source.write_text(f"#{test} __CUDA_ARCH__\nint number = undeclared;\n#endif\n")
    assert "undeclared" in run(*arguments(source), status=status, cwd=tmp_path)
