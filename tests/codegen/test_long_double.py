"""`long double` has arithmetic on the host, also in a file that has kernels, and a GPU refuses it."""

import pytest

from .front_ends import build
from .programs import assert_runs, assert_runs_on
from .source_files import included
from .test_misuse import errors
from .toolchains import cuda_home, run

PROGRAM = included("long_double/arithmetic.cpp")


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_it_has_arithmetic_on_the_host(compiler, tmp_path):
    assert_runs(compiler, tmp_path, PROGRAM, "-O2", "-pthread")


def test_it_has_on_aarch64_where_it_fills_16_bytes(tmp_path):
    assert_runs_on("qemu-aarch64", "aarch64-linux-gnu-g++ -O2", tmp_path, PROGRAM)


def test_the_host_code_of_a_cuda_file_has_it(tmp_path):
    done = build("nvcc", tmp_path, PROGRAM)
    assert (done.returncode, done.stderr[:3000]) == (0, "")
    run("nvcc", "-arch=sm_90", f"-L{cuda_home() / 'lib'}", tmp_path / "source.o", "-o", tmp_path / "main")
    run(tmp_path / "main")


def test_the_host_code_of_a_hip_file_has_it(tmp_path):
    done = build("hip", tmp_path, PROGRAM)
    assert (done.returncode, done.stderr[:3000]) == (0, "")


def test_a_kernel_is_told_why_not(tmp_path):
    done = build("nvcc", tmp_path, included("long_double/kernel.cu"), "--diag-suppress=20208")
    assert "a_GPU_has_no_long_double" in errors(done)[0]
