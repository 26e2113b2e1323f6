"""Calls with a `group` give what one process does, and fail on every rank or on none."""

import os
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
from codegen.toolchains import required_module

from atomsmith.arrays import scatter_count

SCRIPT = [sys.executable, Path(__file__).with_name("on_ranks.py")]
SECONDS = 600
ON_CPU = (1, 2, 3, 5)


def on_gpu(*parameters):
    return pytest.param(*parameters, marks=pytest.mark.gpu)


@pytest.mark.slow
@pytest.mark.parametrize(("ranks", "library"), [*((n, "numpy") for n in ON_CPU), on_gpu(3, "cupy")])
def test_mpi4py(ranks, library, mpi_variables, request):
    required_module("mpi4py")
    if library == "cupy":
        request.getfixturevalue("cupy")
    command = ["mpirun", "-n", str(ranks), sys.executable, "-m", "mpi4py", *SCRIPT[1:], "mpi4py", library]
    output = subprocess.check_output(command, env=os.environ | mpi_variables, text=True, timeout=SECONDS)
    assert output.count("done") == ranks


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ranks", "backend", "place"),
    # NCCL refuses two ranks on one GPU.
    [*((n, "gloo", "cpu") for n in ON_CPU), on_gpu(3, "gloo", "cuda"), on_gpu(1, "nccl", "cuda")],
)
def test_torch_distributed(ranks, backend, place, request, tmp_path):
    request.getfixturevalue("torch" if place == "cpu" else "cuda_torch")
    variables = {"STORE": f"file://{tmp_path}/store", "WORLD_SIZE": str(ranks), "OMP_NUM_THREADS": "1"}
    variables |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    processes = [
        subprocess.Popen([*SCRIPT, backend, place], env=os.environ | variables | {"RANK": str(rank)})
        for rank in range(ranks)
    ]
    try:
        assert [process.wait(SECONDS) for process in processes] == [0] * ranks
    finally:
        for process in processes:
            process.kill()


def test_misuse():
    counts, index = numpy.zeros(2, "int64"), numpy.arange(2)
    with pytest.raises(TypeError, match=r"`group` must be a process group .* not str"):
        scatter_count(counts, index, group="world")
    with pytest.raises(ValueError, match="`sharded` needs a `group`"):
        scatter_count(counts, index, sharded=True)
