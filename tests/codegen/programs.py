"""Builds and runs small programs."""

from pathlib import Path

from .front_ends import STRICT
from .source_files import SOURCES
from .toolchains import INCLUDE, attempt, find, run

SECONDS = 60

TESTS = Path(__file__).parents[1]
SIMULATED_WARP = (
    "-isystem",
    TESTS / "host",
    "-isystem",
    TESTS / "kit",
    "-isystem",
    TESTS / "kit/platforms/host",
)
"""The flags with which a program finds simulated_warp.hpp."""


def assert_runs(compiler, folder, text, *flags):
    """The program must build without a warning, and end in time with status 0."""
    source, program = folder / "program.cpp", folder / "program"
    source.write_text(text)
    run(compiler, "-std=c++17", f"-I{INCLUDE}", *STRICT, *flags, source, "-o", program)
    assert_succeeds(program)


def assert_runs_on(emulator, command, folder, text):
    """Likewise for another processor. The `command` is a compiler with its flags."""
    compiler, *flags = command.split()
    program = folder / "program"
    options = ["-std=c++17", "-O1", f"-I{INCLUDE}", *STRICT, "-Wno-psabi", "-static", "-pthread", *flags]
    run(compiler, *options, "-x", "c++", "-", "-o", program, stdin=text)
    assert_succeeds(find(emulator), program)


def cuda_program(folder, parts, *link_flags):
    """Links files of `sources`, each with flags of its own. By default they are for this machine's GPU."""
    objects = [folder / f"part{number}.o" for number in range(len(parts))]
    for (name, *flags), output in zip(parts, objects, strict=True):
        native = [] if any(flag.startswith(("-arch", "-gencode")) for flag in flags) else ["-arch=native"]
        run("nvcc", "-std=c++17", f"-I{INCLUDE}", *native, *flags, "-c", SOURCES / name, "-o", output)
    run("nvcc", "-arch=native", *objects, *link_flags, "-o", folder / "program")
    return folder / "program"


def assert_succeeds(program, *arguments):
    # The runner's tunables are for the compilers. A static program for i686 may crash on them.
    done = attempt("timeout", SECONDS, "env", "--unset=GLIBC_TUNABLES", program, *arguments)
    assert done.returncode == 0, f"status {done.returncode}\n{done.stdout}{done.stderr[:4000]}"
