"""Whole `target` regions, built as users build them. test_instructions.py reads the code of each call."""

import os
import subprocess
from pathlib import Path

import pytest

from atomsmith.resources import INCLUDE

from .front_ends import STRICT
from .toolchains import attempt, cuda_home, in_toolchains, missing, run

CLANG = "clang++-19"
COMMON = ["-std=c++17", f"-I{INCLUDE}", "-fopenmp"]
GPUS = ["sm_90", "gfx942"]
PRELUDE = """
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;
"""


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
    return f"""{PRELUDE}
        void work(int* cells, float* sums, int count) {{
        #pragma omp {construct} is_device_ptr(cells, sums)
          {body}
        }}
        int main() {{}}
    """


EVERY_WAY_IN = """
#include <omp.h>
#include <atomsmith/exact_sum.hpp>
#include <atomsmith/span.hpp>

#pragma omp begin declare target
void marked(int* cells, as::exact_sum<double>* sum);
#pragma omp end declare target

template <class... Options>
void forwarded(int* cell, const Options&... options) { as::store_add(cell, 1, options...); }
void unmarked(int* cell) { forwarded(cell, as::order::relaxed, as::scope::device, as::policy::contended); }

int main() {
  int cells[4] = {}, on_host = 1;
  as::exact_sum<double> sum{};
#pragma omp target teams distribute parallel for map(cells, sum, on_host)
  for (int i = 0; i < 1000; ++i) {
    as::store(&on_host, omp_is_initial_device(), as::order::relaxed);
    as::fetch_max(cells, i, as::memory_order_relaxed, as::scope::device);
    unmarked(cells + 1);
    marked(cells + 2, &sum);
  }
  int of_team = 0;
#pragma omp target teams num_teams(1) map(of_team)
  {
    int shared = 0;
#pragma omp parallel for
    for (int i = 0; i < 100; ++i) {
      int own = 1;
      as::fetch_add(&shared, as::add_fetch(&own, 1), as::scope::block);
    }
    of_team = as::add_fetch(&shared, 1);
  }
  return on_host || of_team != 201 || cells[0] != 999 || cells[1] != 1000 || cells[2] != 2000 ||
         cells[3] != 3000 || sum.value() != 500;
}
"""
MARKED = """
#pragma omp begin declare target
#include <atomsmith/span.hpp>
#pragma omp end declare target
#include <atomsmith/exact_sum.hpp>

#pragma omp begin declare target
void marked(int* cells, as::exact_sum<double>* sum) {
  as::atomic_ref<int>(cells[0]).fetch_add(2, as::memory_order_relaxed);
  as::atomic_span<int>(cells, 2)[1] += 3;
  sum->add(0.5, as::scope::device);
}
#pragma omp end declare target
"""


# An explicit -O0 crashes clang 19's link for AMD, whatever the program.
@pytest.mark.parametrize("level", [[], ["-O2"], ["-O2", "-foffload-lto"]], ids=["plain", "O2", "lto"])
@pytest.mark.parametrize("device", ["x86_64", *GPUS])
def test_regions_and_the_functions_that_they_call(device, level, tmp_path):
    done = link(tmp_path, device, [PRELUDE + EVERY_WAY_IN, PRELUDE + MARKED], *level, *STRICT)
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
    done = link(tmp_path, device, [f"#include <atomsmith/{header}>" + in_region("target", use)], "-O2")
    assert done.returncode != 0
    assert "this_back_end_has_no_launch" in done.stderr


@pytest.mark.parametrize("device", GPUS)
def test_a_call_outside_parallel_stays_with_one_thread(device, tmp_path):
    """In SPMD mode every lane would run the call, and all their operands would be combined."""

    def becomes_spmd(statement):
        body = f"{{ {statement}\n#pragma omp parallel\n sums[0] = 1;\n}}"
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
    calls = """
        as::store_add(cells, i, as::policy::contended);
        as::fetch_mul(sums, sums[i]);
        int expected = as::load(cells + 1);
        as::compare_exchange_strong(cells + 2, expected, i);
    """
    assert not allocates(calls)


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
