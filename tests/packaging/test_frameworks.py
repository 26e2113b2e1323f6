"""The examples for Kokkos, `mdspan` and Thrust. tests/programs runs the last two on a GPU."""

from pathlib import Path

import pytest

import atomsmith

EXAMPLES = Path(__file__).parents[2] / "examples/frameworks"
FLAGS = ["-std=c++17", f"-I{atomsmith.get_include()}"]
KOKKOS = Path("/usr/include/trilinos")


def test_kokkos(run, missing, tmp_path):
    if not (KOKKOS / "Kokkos_Core.hpp").exists():
        missing("Debian's libtrilinos-kokkos-dev")
    library = ["-isystem", KOKKOS, "-ltrilinos_kokkoscore"]
    run("g++", *FLAGS, "-Wall", "-Werror", EXAMPLES / "kokkos.cpp", *library, "-o", tmp_path / "program")
    assert run(tmp_path / "program") == "0 of 3000 forces are wrong\n"


def test_mdspan_on_the_host(run, tmp_path):
    # nvcc knows where libcu++ is, and hands a .cpp file to the host's compiler.
    run("nvcc", *FLAGS, "-cudart=none", EXAMPLES / "mdspan.cpp", "-o", tmp_path / "program")
    assert run(tmp_path / "program") == "all 1500 sums are right\n"


@pytest.mark.parametrize("name", ["mdspan.cpp", "thrust.cu"])
def test_it_compiles_for_a_gpu(name, run, tmp_path):
    run(
        "nvcc",
        *FLAGS,
        "-x",
        "cu",
        "-arch=sm_90",
        "--Werror=all-warnings",
        "-ptx",
        EXAMPLES / name,
        cwd=tmp_path,
    )
