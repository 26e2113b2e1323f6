"""Marks the tests of plain ./run-tests, and prints the counts of tests/codegen.

With several workers, only a conftest at this level is heard.
"""

import os
from collections import Counter
from pathlib import Path

import pytest

# One for each instruction set, by their names in codegen/toolchains.py. The first gives both PTX and SASS.
PLAIN_BUILDS = {"sm_90-nvcc", "gfx942-clangxx-22", "x86_64_avx-gxx", "aarch64_lse-gxx"}


def is_plain(item):
    """The generator's tests that need no compiler or other tool, and the assembly of the plain builds."""
    folder = item.path.relative_to(Path(__file__).parent).parts[0]
    if folder == "codegen":
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        return any(getattr(value, "name", None) in PLAIN_BUILDS for value in parameters)
    return folder != "packaging" and "tool" not in item.fixturenames


def pytest_configure(config):
    config.addinivalue_line("markers", "plain: runs under plain ./run-tests; set by tests/conftest.py")


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    for item in filter(is_plain, items):
        item.add_marker("plain")


def pytest_terminal_summary(terminalreporter):
    totals = Counter()
    for report in terminalreporter.getreports("passed"):
        for name, number in report.user_properties:
            if name.startswith("codegen: "):
                totals[name.removeprefix("codegen: ")] += number
    if totals:
        depth = "full" if os.environ.get("ATOMSMITH_FULL") == "1" else "quick"
        terminalreporter.section(f"compiler checks that passed, {depth} depth")
        for what, number in sorted(totals.items()):
            terminalreporter.line(f"{number:7} {what}")
