"""Programs that use mpi.hpp, built by `mpicxx` and started by `mpirun`."""

import re
from pathlib import Path

import pytest
from codegen.front_ends import STRICT

import atomsmith

ROOT = Path(__file__).parents[2]
RANKS = (1, 2, 3, 5)


@pytest.fixture
def outputs(run, mpi_variables, tmp_path):
    """What a source prints on each number of ranks."""

    def build_and_run(source):
        flags = ["-std=c++17", "-O2", *STRICT, "-DOMPI_SKIP_MPICXX", f"-I{atomsmith.get_include()}"]
        run("mpicxx", *flags, source, "-o", tmp_path / "program")
        return [run("mpirun", "-n", str(ranks), tmp_path / "program", **mpi_variables) for ranks in RANKS]

    return build_and_run


def test_the_example_has_one_checksum(outputs):
    checksums = [
        re.findall(r"checksum \w{16}", text) for text in outputs(ROOT / "examples/deposition_on_ranks.cpp")
    ]
    assert checksums[0] and checksums == checksums[:1] * len(RANKS)


def test_faults_communicators_and_large_counts(outputs):
    assert not any("fails" in text for text in outputs(Path(__file__).parent / "mpi/calls.cpp"))
