"""Whole `target` regions, built as users build them. test_instructions.py reads the code of each call."""

import os
import subprocess
from pathlib import Path

import pytest

from atomsmith.resources import INCLUDE

from .front_ends import STRICT
from .source_files import included
from .toolchains import attempt, cuda_home, in_toolchains, missing, run

CLANG = "clang++-19"
COMMON = ["-std=c++17", f"-I{INCLUDE}", "-fopenmp"]
GPUS = ["sm_90", "gfx942"]


def runtime():
    folder = Path(run(CLANG, "-print-resource-dir").strip()).parents[1]
    return folder if (folder / "libomptarget.so").exists() else missing("clang 19's libomptarget")


def offload_to(device):
    if device == "x86_64":
        return ["-fopenmp-targets=x86_64-pc-linux-gnu"]
    if device.startswith("sm_"):
        toolkit = [f"--cuda-path={cuda_home('nvcc-12')}", "-Wno-unknown-cuda-version", "-Qunused-arguments"]
        return [f"--offload-arch={device}", *toolkit, f"--libomptarget-nvptx-bc-path={runtime()}"]
    libraries = in_toolchains("rocm/lib/amdgcn/bitcode") or missing("ROCm's device libraries")
    return [f"--offload-arch={device}", f"--rocm-device-lib-path={libraries}"]


def link(folder, device, texts, *flags):
    """Tries to build `folder/program` from one source for each text."""
    sources = [folder / f"part{index}.cpp" for index in range(len(texts))]
    for source, text in zip(sources, texts, strict=True):
        source.write_text(text)
    arguments = [*COMMON, *offload_to(device), f"-Wl,-rpath,{runtime()}", *flags, *sources]
    return attempt(CLANG, *arguments, "-o", folder / "program")


def in_region(construct, body):
    return included("openmp/region.cpp", CONSTRUCT=construct, BODY=body)


# An explicit -O0 crashes clang 19's link for AMD, whatever the program.
@pytest.mark.parametrize("level", [[], ["-O2"], ["-O2", "-foffload-lto"]], ids=["plain", "O2", "lto"])
@pytest.mark.parametrize("device", ["x86_64", *GPUS])
def test_regions_and_the_functions_that_they_call(device, level, tmp_path):
    done = link(
        tmp_path,
        device,
        [included("openmp/every_way_in.cpp"), included("openmp/marked.cpp")],
        *level,
        *STRICT,
    )
    assert done.returncode == 0, done.stderr
    if device == "x86_64":
        offloaded = os.environ | {"OMP_TARGET_OFFLOAD": "mandatory"}
        subprocess.run([tmp_path / "program"], env=offloaded, timeout=60, check=True)


@pytest.mark.parametrize("device", GPUS)
@pytest.mark.parametrize(
    ("header", "use"),
    [
        ("index.hpp", "cells[0] = as::index_in(as::origin::block, as::unit::threads);"),
        (
            "block_combiner.hpp",
            "{ using sum = as::block_combiner<as::op::add, int>; "
            "sum::storage table; sum(table, cells).flush(); }",
        ),
    ],
    ids=["index", "block_combiner"],
)
def test_what_needs_a_launch_is_a_build_error(device, header, use, tmp_path):
    done = link(tmp_path, device, [f"#include <atomsmith/{header}>\n" + in_region("target", use)], "-O2")
    assert done.returncode != 0
    assert "this_back_end_has_no_launch" in done.stderr


@pytest.mark.parametrize("device", GPUS)
def test_a_call_outside_parallel_stays_with_one_thread(device, tmp_path):
    """In SPMD mode every lane would run the call, and all their operands would be combined."""

    def becomes_spmd(statement):
        body = f'{{ {statement} _Pragma("omp parallel") sums[0] = 1; }}'
        done = link(tmp_path, device, [in_region("target teams", body)], "-O2", "-Rpass=openmp-opt")
        assert done.returncode == 0, done.stderr
        return "to SPMD-mode" in done.stderr

    assert becomes_spmd("cells[0] = 1;")
    assert not becomes_spmd("as::store_add(cells, 1, as::space::global, as::policy::contended);")


def test_calls_take_nothing_from_the_heap(tmp_path):
    """Without link-time optimisation, clang 19 gives up early on keeping a variable in registers."""

    def allocates(calls):
        loop = f"for (int i = 0; i < count; ++i) {{ {calls} }}"
        source = in_region("target teams distribute parallel for", loop)
        done = link(tmp_path, "sm_90", [source], "-O2", "-c", "-Rpass-missed=openmp-opt")
        assert done.returncode == 0, done.stderr
        return "Could not move globalized variable" in done.stderr or "data globalization" in done.stderr

    assert allocates("[](int kept) { void take(int*); take(&kept); }(i);")
    calls = [
        "as::store_add(cells, i, as::policy::contended);",
        "as::fetch_mul(sums, sums[i]);",
        "int expected = as::load(cells + 1);",
        "as::compare_exchange_strong(cells + 2, expected, i);",
    ]
    assert not allocates(" ".join(calls))


@pytest.mark.parametrize(("language", "device"), [("cuda", "sm_90"), ("hip", "gfx942")])
def test_cuda_and_hip_keep_their_passes_if_openmp_is_announced(language, device):
    flags = ["-x", language, "--cuda-device-only", f"--offload-arch={device}", "-nogpuinc", "-nogpulib"]
    source = "#include <atomsmith/detail/base/pass.hpp>\n"
    macros = run(CLANG, *COMMON, *flags, "-D_OPENMP", "-dM", "-E", "-", stdin=source).split()
    assert f"ATOMSMITH_DETAIL_{language.upper()}" in macros


def test_gcc_12_refuses_a_call_in_a_region():
    """GCC preprocesses once, for the host, so its device code would have no scopes."""
    source = in_region("target", "as::fetch_add(cells, 1);")
    done = attempt("g++-12", *COMMON, "-S", "-o", os.devnull, "-x", "c++", "-", stdin=source)
    assert "does not have a mappable type" in done.stderr
