"""Meson runs stand-ins for test programs, and the runner counts what they report."""

import pytest

from runner import meson
from runner.environment import ROOT
from runner.results import Tally

# A shell script, and what its run must amount to.
PROGRAMS = {
    "passes": ("echo 'cases: 3 passed, 0 failed, 1 skipped'", Tally(3, 0, 1)),
    "skips": ("echo 'cases: 0 passed, 0 failed, 4 skipped'; exit 77", Tally(0, 0, 4)),
    "crashes": ("kill -KILL $$", Tally(0, 1, 0)),
    "hangs": ("echo 'cases: 2 passed, 0 failed, 0 skipped'; sleep 600", Tally(2, 1, 0)),
    "faults_once": (
        """
        if [ "$*" = '--from 3' ]; then echo 'cases: 5 passed, 0 failed, 0 skipped'; exit 0; fi
        echo 'continue with --from 3'; echo 'cases: 2 passed, 1 failed, 0 skipped'; exit 1
        """,
        Tally(7, 1, 0),
    ),
    "faults_always": (
        "echo 'continue with --from 1'; echo 'cases: 0 passed, 1 failed, 0 skipped'; exit 1",
        Tally(0, 9, 0),
    ),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    source = tmp_path_factory.mktemp("project")
    go_on = ROOT / "tests/kit/programs/go_on_after_faults.sh"
    lines = ["project('stand-ins')", "sh = find_program('sh')"]
    for name, (script, _) in PROGRAMS.items():
        (source / name).write_text(script)
        limit = 2 if name == "hangs" else 120
        lines.append(f"test('{name}', sh, args: ['{go_on}', 'sh', files('{name}')], timeout: {limit})")
    (source / "meson.build").write_text("\n".join(lines))
    folder = source / "build"
    assert meson.build(folder, [], 1, source)
    return {run.name: run for run in meson.run(folder, meson.runnable_tests(folder), 1, show_progress=False)}


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_case_is_counted(runs, name):
    assert runs[name].tally == PROGRAMS[name][1]


def test_a_program_that_hangs_is_reported_as_such(runs):
    assert "stopped at its time limit" in str(runs["hangs"])
