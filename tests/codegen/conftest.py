from collections import Counter

import pytest

from .selection import FULL


@pytest.fixture
def count(record_property):
    """Adds to the totals that are printed at the end of the run."""
    return lambda what, number: record_property(f"codegen: {what}", number)


def pytest_terminal_summary(terminalreporter):
    totals = Counter()
    for report in terminalreporter.getreports("passed"):
        for name, number in report.user_properties:
            if name.startswith("codegen: "):
                totals[name.removeprefix("codegen: ")] += number
    if totals:
        terminalreporter.section(f"compiler checks that passed, {'full' if FULL else 'quick'} depth")
        for what, number in totals.items():
            terminalreporter.line(f"{number:7} {what}")
