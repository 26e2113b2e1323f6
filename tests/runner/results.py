"""Counts outcomes, and says what a program's output amounts to."""

import re
from dataclasses import dataclass

# Exit statuses, as Meson reads them.
PASSED, FAILED, SKIPPED = 0, 1, 77

_LINES_SHOWN = 40
_LINE_WIDTH = 600


@dataclass(frozen=True)
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped)

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped"


def tally_of(output: str, status: int) -> Tally:
    """The cases that a program reports, or else its exit status as one case."""
    reports = re.findall(r"^cases: (\d+) passed, (\d+) failed, (\d+) skipped$", output, re.MULTILINE)
    tally = sum((Tally(*map(int, report)) for report in reports), Tally())
    if status not in (PASSED, SKIPPED):
        # A crash or a sanitizer can fail a program whose cases did not.
        return tally if tally.failed else tally + Tally(failed=1)
    if reports:
        return tally
    return Tally(passed=1) if status == PASSED else Tally(skipped=1)


def excerpt(output: str, *, failed: bool) -> list[str]:
    """Counts, measurements and the reasons for skips; after a failure, also a spread of all other lines."""
    routine = re.compile(
        r"count: |note: |cases: |test cases: |assertions: |RNG seed|All tests passed|Filters: |$"
    )
    lines = [
        re.sub(r"^\S*catch_main\.cpp:\d+: |explicitly with 1 message: ", "", x) for x in output.splitlines()
    ]
    shown = [line for line in lines if line.startswith("note: ")]
    counts = [line.removeprefix("count: ") for line in lines if line.startswith("count: ")]
    if counts:
        shown.append("; ".join(counts))

    reasons = [line.rstrip("'").split(": ")[2] for line in lines if re.match(r"skipped: .*: ", line)]
    shown += [f"{reasons.count(reason)} skipped: {reason}" for reason in dict.fromkeys(reasons)]

    if failed:
        rest = [line for line in lines if not routine.match(line) and not line.startswith("skipped: ")]
        stride = -(-len(rest) // _LINES_SHOWN) or 1
        shown += [line[:_LINE_WIDTH] for line in rest[::stride]]
        if stride > 1:
            shown.append(f"(one line in {stride} of {len(rest)})")
    return shown
