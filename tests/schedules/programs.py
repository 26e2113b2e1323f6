"""Runs a program that prints a line for each scenario and for each planted fault."""

from codegen.toolchains import attempt

SECONDS = 180


def assert_passes(program):
    done = attempt("timeout", SECONDS, program)
    print(done.stdout, done.stderr)  # Shown after a failure, or with `pytest -s`.
    assert done.returncode == 0
