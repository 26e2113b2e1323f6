"""Whole CUDA programs, for what the scenarios cannot show: link flags, several files, the runtime's state.

Without a GPU they are only compiled.
"""

import shutil
import subprocess
from pathlib import Path

import pytest
from codegen.front_ends import assert_builds
from codegen.programs import assert_succeeds, cuda_program
from codegen.source_files import SOURCES, included
from codegen.toolchains import INCLUDE, run

PER_THREAD = "--default-stream=per-thread"
STATE = "gpu_programs/runtime_state.cu"
OTHER_FILE, MAIN_FILE = "gpu_programs/other_file.cu", "gpu_programs/main_file.cu"


@pytest.fixture(scope="session")
def gpu():
    if (
        not shutil.which("nvidia-smi")
        or subprocess.run(["nvidia-smi"], capture_output=True, check=False).returncode
    ):
        pytest.skip("there is no NVIDIA GPU")


@pytest.mark.parametrize("source", [STATE, MAIN_FILE])
def test_a_program_compiles(source, tmp_path):
    assert_builds("nvcc", tmp_path, included(source), "-ptx")


@pytest.mark.gpu
def test_lanes_work_together_in_a_recursive_function(gpu, tmp_path):
    assert_succeeds(cuda_program(tmp_path, [("lane_masks/recursion.cu", "-rdc=true")], "-rdc=true"))


@pytest.mark.gpu
@pytest.mark.parametrize(
    "flags", [(), (PER_THREAD,), ("-DWITHOUT_POOLS",)], ids=["legacy", "per-thread", "no-pools"]
)
def test_a_scatter_keeps_to_its_own_state(gpu, flags, tmp_path):
    assert_succeeds(cuda_program(tmp_path, [(STATE, *flags)]))


@pytest.mark.gpu
@pytest.mark.parametrize(
    "flag", [PER_THREAD, "-gencode=arch=compute_75,code=sm_75"], ids=["stream", "architecture"]
)
def test_each_file_keeps_its_own_scatter(gpu, flag, tmp_path):
    assert_succeeds(cuda_program(tmp_path, [(OTHER_FILE, flag), (MAIN_FILE,)]))


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["mdspan.cpp", "thrust.cu"])
def test_an_example_for_a_framework(gpu, name, tmp_path):
    assert_succeeds(
        cuda_program(tmp_path, [(Path(__file__).parents[2] / "examples/frameworks" / name, "-x", "cu")])
    )


@pytest.mark.gpu
def test_two_libraries_share_the_locks_of_an_output(gpu, tmp_path):
    library = tmp_path / "libother.so"
    shared = ("-shared", "-Xcompiler=-fPIC,-fvisibility=hidden")
    run("nvcc", "-std=c++17", f"-I{INCLUDE}", "-arch=native", *shared, SOURCES / OTHER_FILE, "-o", library)
    assert_succeeds(cuda_program(tmp_path, [(MAIN_FILE,)], library), "with-locks")
