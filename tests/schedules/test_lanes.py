"""Every schedule of four lanes, for each algorithm in which lanes work together."""

import platform
from pathlib import Path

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


def test_every_schedule_of_lanes(tmp_path):
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        missing("Linux on x86-64")
    model = as_one_source(tmp_path / "model.cpp", [LANES / "main.cpp", *LANES.glob("model/*.cpp")])
    scenarios = as_one_source(tmp_path / "scenarios.cpp", LANES.glob("scenarios/*.cpp"))
    run("g++", *FLAGS, "-O2", "-c", model, "-o", tmp_path / "model.o")
    # Lanes meet by their return address, so the compiler must neither copy nor merge calls.
    run("g++", *FLAGS, "-Og", scenarios, tmp_path / "model.o", "-o", tmp_path / "lanes")
    assert_passes(tmp_path / "lanes")
