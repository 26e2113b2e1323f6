import pytest

from runner.environment import ROOT
from runner.faults import FAULTS
from runner.results import Tally, tally_of


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_fault_has_exactly_one_place(fault):
    assert (ROOT / fault.file).read_text(encoding="utf-8").count(fault.right) == 1


@pytest.mark.parametrize(
    ("output", "status", "expected"),
    [
        ("cases: 5 passed, 0 failed, 2 skipped\n", 0, Tally(5, 0, 2)),
        ("cases: 0 passed, 0 failed, 7 skipped\n", 77, Tally(0, 0, 7)),
        ("cases: 5 passed, 2 failed, 0 skipped\n", 1, Tally(5, 2, 0)),
        ("cases: 5 passed, 0 failed, 0 skipped\nWARNING: ThreadSanitizer\n", 66, Tally(5, 1, 0)),
        ("", -11, Tally(0, 1, 0)),
        ("skipped: no GPU was found\n", 77, Tally(0, 0, 1)),
    ],
)
def test_no_skip_or_crash_counts_as_a_pass(output, status, expected):
    assert tally_of(output, status) == expected
