"""Builds and runs small programs on the host."""

from pathlib import Path

from .front_ends import STRICT
from .toolchains import INCLUDE, attempt, run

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
    done = attempt("timeout", SECONDS, program)
    assert done.returncode == 0, f"status {done.returncode}\n{done.stdout}{done.stderr[:4000]}"
