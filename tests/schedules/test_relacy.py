"""The host's synchronizers and waits, under Relacy's model of C++ atomics."""

from pathlib import Path

from codegen.front_ends import STRICT
from codegen.toolchains import INCLUDE, attempt, missing, run

from .programs import assert_passes

MAIN = Path(__file__).with_name("relacy") / "main.cpp"


def test_synchronizers_under_relacy(tmp_path):
    if attempt("g++", "-E", "-xc++", "-", stdin="#include <relacy/defs.hpp>").returncode != 0:
        missing("Relacy")
    # Relacy switches stacks with `longjmp`, which a fortified build takes for corruption.
    flags = ("-std=c++17", f"-I{INCLUDE}", *STRICT, "-Og", "-U_FORTIFY_SOURCE")
    run("g++", *flags, MAIN, "-o", tmp_path / "relacy")
    assert_passes(tmp_path / "relacy")
