"""The host's inline assembly works in any frame, syntax and mode that a compiler puts around it."""

import platform

import pytest

from .programs import assert_runs, assert_runs_on
from .source_files import included
from .toolchains import missing

X86_BUILDS = [
    "clang++-19 -O2",
    "clang++-22 -O2",
    "clang++-23 -O2",
    "clang++-22 -O0 -mavx",
    "clang++-22 -O2 -mavx -masm=intel -fPIC",
    "clang++-22 -O1 -fsanitize=address,undefined -fno-sanitize-recover=all",
    "g++ -O0 -fPIC",
    "g++ -O2 -mavx -masm=intel",
]
ARM_BUILDS = [
    "-O0 -march=armv8-a",
    "-O2 -march=armv8-a -fPIC",
    "-O0 -march=armv8.4-a -DATOMSMITH_HAVE_AARCH64_LSE2",
    "-O2 -march=armv8.1-a -fsanitize=undefined -fsanitize-undefined-trap-on-error",
]


@pytest.mark.parametrize("command", X86_BUILDS)
def test_x86_assembly_leaves_the_frame_alone(command, tmp_path):
    if platform.machine() != "x86_64":
        missing("an x86-64 processor")
    compiler, *flags = command.split()
    assert_runs(compiler, tmp_path, included("host_assembly/frames.cpp"), *flags)


@pytest.mark.parametrize("flags", ARM_BUILDS)
def test_aarch64_assembly_keeps_its_operands_apart(flags, tmp_path):
    command = f"aarch64-linux-gnu-g++ {flags}"
    assert_runs_on("qemu-aarch64", command, tmp_path, included("host_assembly/frames.cpp"))
