"""The headers get along with the namespaces and macros of a user's program."""

import pytest

from .front_ends import CHEAPEST, assert_builds, on_gpu
from .source_files import included
from .test_headers import EVERYTHING, ONLY_C


@pytest.mark.parametrize("front_end", CHEAPEST)
def test_no_call_looks_into_a_users_namespace(front_end, tmp_path):
    entry = "-DENTRY=__attribute__((global))" if on_gpu(front_end) else "-DENTRY="
    source = included("name_clashes/lookup.cpp")
    assert_builds(front_end, tmp_path, source, entry, *CHEAPEST[front_end])


def test_the_macros_of_qt_windows_and_x11_do_no_harm(mpi_header, tmp_path):
    words = "emit slots signals foreach forever near far small interface IN OUT None Bool Status Success"
    macros = "".join(f"#define {word} @\n" for word in words.split())
    macros += "#define min(a, b) @\n#define max(a, b) @\n"
    # The standard library cannot bear such macros, so a program has these before them.
    standard = "".join(
        f"#include <{name}>\n"
        for name in ("atomic", "condition_variable", "memory", "thread", "vector", "mpi.h")
    )
    assert_builds("gcc", tmp_path, f"{ONLY_C}{standard}{macros}{EVERYTHING}", "-fsyntax-only")
