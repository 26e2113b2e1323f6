"""Waiting and sync.hpp: system calls, other processes, the sanitizer, libcu++'s code, and AMD's lockstep."""

import pytest

from .assembly import assembly_of
from .front_ends import assert_builds
from .programs import assert_runs
from .source_files import SOURCES, included
from .toolchains import INCLUDE, attempt, hip, run


def test_a_notification_ends_a_sleep(tmp_path):
    assert_runs("g++", tmp_path, included("sync/notified.cpp"), "-O1", "-pthread")


def test_processes_share_the_classes_and_see_stores(tmp_path):
    assert_runs("g++", tmp_path, included("sync/processes.cpp"), "-O2", "-pthread")


def test_limits_exceptions_and_extreme_counts(tmp_path):
    assert_runs("clang++-22", tmp_path, included("sync/edges.cpp"), "-O1", "-pthread")


@pytest.mark.parametrize("weakly", [False, True], ids=["mutex", "control"])
def test_the_sanitizer_tells_a_mutex_from_a_relaxed_lock(weakly, tmp_path):
    source, program = SOURCES / "sync/race.cpp", tmp_path / "race"
    flags = ["-std=c++17", f"-I{INCLUDE}", "-O1", "-fsanitize=thread", *["-DWEAKLY"] * weakly]
    run("clang++-22", *flags, source, "-o", program)
    done = attempt("timeout", 60, program)
    assert ("data race" in done.stderr, done.returncode != 0) == (weakly, weakly), done.stderr[:4000]


def test_code_for_libcudacxx_ports_by_its_namespace(tmp_path):
    assert_builds("nvcc", tmp_path, included("sync/ported.cu"), "-cubin")


@pytest.mark.parametrize("compiler", ["clang++-19", "clang++-22"])
def test_on_amd_a_section_stays_inside_the_loop_that_locks(compiler, tmp_path):
    """After the loop it would run only once every lane has the lock, which is never."""
    found = assembly_of(hip("gfx942", compiler), tmp_path, included("sync/in_lockstep.hip"))
    assert found["by_run"].repeats("store_short") and found["by_run"].repeats("store_dword ")
    assert found["by_atomic"].repeats("store_dword ")
    assert found["by_lock"].find("store_short") and not found["by_lock"].repeats("store_short")


def test_deadlines_of_any_clock_and_range(tmp_path):
    checking = ("-fsanitize=undefined", "-fno-sanitize-recover=all")
    assert_runs("g++", tmp_path, included("sync/deadlines.cpp"), "-O1", "-pthread", *checking)
