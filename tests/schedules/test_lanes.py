"""Every schedule of four lanes, for each algorithm in which lanes work together."""

import platform
from pathlib import Path

import pytest
from codegen.front_ends import STRICT
from codegen.toolchains import INCLUDE, missing, run

from .programs import assert_passes

LANES = Path(__file__).with_name("lanes")

# A copied stack must hold all of a thread's state, which a shadow stack would not.
FLAGS = ("-std=c++17", f"-I{INCLUDE}", *STRICT, "-fno-strict-aliasing", "-fcf-protection=none")


def as_one_source(path, files):
    """Most of the compile time goes to headers, which are then parsed once."""
    path.write_text("".join(f'#include "{file}"\n' for file in sorted(files)))
    return path


def search(tmp_path, *, cheap_collectives):
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        missing("Linux on x86-64")
    model = as_one_source(tmp_path / "model.cpp", [LANES / "main.cpp", *LANES.glob("model/*.cpp")])
    scenarios = as_one_source(tmp_path / "scenarios.cpp", LANES.glob("scenarios/*.cpp"))
    run("g++", *FLAGS, "-O2", "-c", model, "-o", tmp_path / "model.o")
    # Lanes meet by their return address, so the compiler must neither copy nor merge calls.
    flags = (*FLAGS, f"-DCHEAP_COLLECTIVES={str(cheap_collectives).lower()}")
    run("g++", *flags, "-Og", scenarios, tmp_path / "model.o", "-o", tmp_path / "lanes")
    assert_passes(tmp_path / "lanes")


def test_every_schedule_of_lanes(tmp_path):
    search(tmp_path, cheap_collectives=True)


@pytest.mark.slow
def test_every_schedule_where_matching_is_a_loop(tmp_path):
    """As on AMD and under SYCL, where lanes look only for large groups."""
    search(tmp_path, cheap_collectives=False)
