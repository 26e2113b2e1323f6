"""An `atomic` is initialised at compile time, and in all its members."""

import pytest

from .front_ends import CHEAPEST, assert_builds, on_gpu
from .programs import assert_runs
from .source_files import included


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_braces_clear_what_a_constructor_leaves(compiler, tmp_path):
    assert_runs(compiler, tmp_path, included("initialisation/leaves_members.cpp"), "-O2", "-Wpedantic")


@pytest.mark.parametrize("front_end", CHEAPEST)
def test_an_atomic_is_initialised_at_compile_time(front_end, tmp_path):
    constant = "-DCONSTANT=__attribute__((device))" if on_gpu(front_end) else "-DCONSTANT=constinit"
    assert_builds(
        front_end,
        tmp_path,
        included("initialisation/constants.cpp"),
        constant,
        *CHEAPEST[front_end],
        standard="c++20",
    )


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_an_atomic_with_no_initialiser_holds_its_types_first_value(compiler, tmp_path):
    assert_runs(compiler, tmp_path, included("initialisation/no_braces.cpp"), "-O2")
