"""Objects that need a lock: at several addresses, inside each other's updates, and under exceptions."""

import pytest

from .programs import SIMULATED_WARP, assert_runs
from .source_files import included


def test_every_mapping_of_an_object_takes_the_same_lock(tmp_path):
    assert_runs("g++", tmp_path, included("locked_objects/mappings.cpp"), "-O1", "-pthread")


@pytest.mark.parametrize("command", ["g++ -O2", "clang++-22 -O2", "clang++-22 -O1 -fsanitize=thread"])
def test_an_update_may_use_other_locked_objects(command, tmp_path):
    compiler, *flags = command.split()
    assert_runs(compiler, tmp_path, included("locked_objects/nesting.cpp"), "-pthread", *flags)


def test_lanes_take_turns_and_may_nest(tmp_path):
    assert_runs("g++", tmp_path, included("locked_objects/lanes.cpp"), "-O1", *SIMULATED_WARP)


def test_an_exception_releases_the_lock(tmp_path):
    assert_runs("g++", tmp_path, included("locked_objects/throwing.cpp"), "-Wpedantic")
