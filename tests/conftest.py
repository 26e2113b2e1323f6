"""Prints the counts of tests/codegen. With several workers, only a conftest at this level is heard."""

import os
from collections import Counter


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
