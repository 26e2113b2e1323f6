"""A comparison leaves padding out, at no cost."""

import re

import pytest

from .programs import assert_runs
from .source_files import included
from .toolchains import clang_cuda, cuda, hip, host

GPU_BUILDS = [
    cuda("sm_90"),
    cuda("sm_70", "nvcc-12"),
    clang_cuda("sm_90"),
    hip("gfx942", "clang++-19"),
    hip("gfx942", "clang++-23"),
]


@pytest.mark.parametrize("build", GPU_BUILDS, ids=lambda build: build.name)
def test_a_gpu_knows_the_padding_at_compile_time(build, tmp_path):
    """The optimiser drops the call only if it has worked out every mask, and each is right."""
    right = build.assembly(tmp_path, included("padding/layouts.cu")).read_text()
    assert "check_all" in right and "wrong_mask" not in right
    control = included("padding/layouts.cu", CONTROL=1)
    assert "wrong_mask" in build.assembly(tmp_path, control).read_text()


def test_gcc_cannot_read_a_mask_before_its_padding_is_cleared(tmp_path):
    """GCC 12.2 does that on Armv7 in some stack layouts, unless those stores may alias any type."""
    dump = tmp_path / "lowered.txt"
    host("x86_64").assembly(tmp_path, included("padding/gapped.cpp"), f"-fdump-tree-lower={dump}")
    cleared = re.findall(r"MEM <char\[3\]> \[(.*)\] = \{\};", dump.read_text())
    assert cleared and all("{ref-all}" in address for address in cleared)


@pytest.mark.parametrize("compiler", ["g++", "clang++-19", "clang++-22"])
def test_unions_and_long_doubles_compare_by_value(compiler, tmp_path):
    assert_runs(compiler, tmp_path, included("padding/unions.cpp"), "-O2")
