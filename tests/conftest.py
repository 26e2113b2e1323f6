"""Marks the tests of plain ./run-tests, prints the counts of tests/codegen, and has the shared fixtures.

With several workers, only a conftest at this level is heard.
"""

import math
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from codegen.toolchains import FULL, find, run

# One for each instruction set, by their names in codegen/toolchains.py. The first gives both PTX and SASS.
PLAIN_BUILDS = {"sm_90-nvcc", "gfx942-clangxx-22", "x86_64_avx-gxx", "aarch64_lse-gxx"}
MOST_PLAIN_CASES = 16


def plain_cases(cases):
    """Those of one test function's cases that plain ./run-tests takes."""
    first = cases[0]
    if first.get_closest_marker("slow"):
        return []
    match first.path.relative_to(Path(__file__).parent).parts[0]:
        case "codegen":
            return filter(has_a_plain_build, cases)
        case "packaging" | "programs":
            return []
        case "generator":
            if "tool" in first.fixturenames or hasattr(first.function, "hypothesis"):
                return []
            # Nearly every case loads the bundled spec, which makes a long table slow.
            return cases[:: math.ceil(len(cases) / MOST_PLAIN_CASES)]
    return cases


def has_a_plain_build(case):
    parameters = case.callspec.params.values() if hasattr(case, "callspec") else ()
    return any(getattr(value, "name", None) in PLAIN_BUILDS for value in parameters)


@pytest.fixture(scope="session")
def tool():
    """Finds a program. Without it a test is skipped, or fails if every tool is required."""
    return find


@pytest.fixture(scope="session")
def cupy():
    module = pytest.importorskip("cupy")
    if not module.is_available():
        pytest.skip("CuPy finds no GPU")
    return module


@pytest.fixture(scope="session")
def mpi_variables():
    """They let Open MPI start more ranks than there are cores, as root too, and keep it off the network."""
    settings = {
        "rmaps_base_oversubscribe": "1",
        "btl": "self,vader",
        "pml": "ob1",
        "oob_tcp_if_include": "lo",
    }
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    return as_root | {f"OMPI_MCA_{name}": value for name, value in settings.items()}


@pytest.fixture
def mpi_header(monkeypatch):
    """Every compiler then finds mpi.h, for a test that includes all of the library's headers."""
    monkeypatch.setenv("CPLUS_INCLUDE_PATH", run("mpicxx", "--showme:incdirs").split()[0])


def pytest_configure(config):
    config.addinivalue_line("markers", "plain: runs under plain ./run-tests; set by tests/conftest.py")
    config.addinivalue_line("markers", "slow: plain ./run-tests leaves it to --ci")


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    by_function = defaultdict(list)
    for item in items:
        by_function[item.path, item.originalname].append(item)
    for cases in by_function.values():
        for case in plain_cases(cases):
            case.add_marker("plain")


def pytest_terminal_summary(terminalreporter):
    totals = Counter()
    for report in terminalreporter.getreports("passed"):
        for name, number in report.user_properties:
            if name.startswith("codegen: "):
                totals[name.removeprefix("codegen: ")] += number
    if totals:
        depth = "full" if FULL else "quick"
        terminalreporter.section(f"compiler checks that passed, {depth} depth")
        for what, number in sorted(totals.items()):
            terminalreporter.line(f"{number:7} {what}")
