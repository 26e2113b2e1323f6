"""Has Meson build and run the test programs, and counts their cases from its log."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from runner.environment import ROOT
from runner.results import FAILED, PASSED, SKIPPED, Tally, excerpt, tally_of


@dataclass(frozen=True)
class Run:
    name: str
    seconds: float
    output: str
    tally: Tally

    def __str__(self) -> str:
        heading = f"{self.name} ({self.seconds:.0f} s): {self.tally}"
        return "\n    ".join([heading, *excerpt(self.output, failed=self.tally.failed > 0)])


def build(folder: Path, options: list[str], jobs: int, source: Path = ROOT) -> bool:
    """Whether everything was built. One error does not hold up the other programs."""
    again = ["--reconfigure", "--clearcache"] if (folder / "build.ninja").exists() else []
    if again:
        # Meson refuses an option that is newer than the folder until it has read its own files again.
        subprocess.run(["ninja", "-C", folder, "build.ninja"], capture_output=True, check=False)
    setup = subprocess.run(
        ["meson", "setup", *again, folder, source, *options], capture_output=True, text=True, check=False
    )
    if setup.returncode != 0:
        sys.exit(setup.stdout + setup.stderr)
    command = ["ninja", "-C", str(folder), f"-j{jobs}", "-k0", "--quiet", "all", "meson-test-prereq"]
    return subprocess.run(command, check=False).returncode == 0


def runnable_tests(folder: Path) -> list[str]:
    """Meson would run nothing if it were asked for a program that failed to build."""
    tests = json.loads((folder / "meson-info/intro-tests.json").read_text(encoding="utf-8"))
    return [test["name"] for test in tests if shutil.which(test["cmd"][0])]


def _read_run(line: str) -> Run:
    entry = json.loads(line)
    output = entry["stdout"] + ("\nstopped at its time limit" if entry["result"] == "TIMEOUT" else "")
    status = {"OK": PASSED, "SKIP": SKIPPED}.get(entry["result"], FAILED)
    name = re.split("[: ]", entry["name"])[-1]  # Meson puts the project and the suite before it.
    return Run(name, entry["duration"], output, tally_of(output, status))


def run(folder: Path, names: list[str], jobs: int, *, show_progress: bool = True) -> list[Run]:
    if not names:
        return []
    log = folder / "meson-logs/testlog.json"
    log.unlink(missing_ok=True)
    options = ["--no-rebuild", "--no-stdsplit", f"--num-processes={jobs}"]
    # The tunables are for the compilers. A static program for i686 may crash on them before `main`.
    inherited = {name: value for name, value in os.environ.items() if name != "GLIBC_TUNABLES"}
    done = subprocess.run(
        ["meson", "test", "-C", folder, *options, *names],
        # Meson would have each allocation filled with a random byte, which is slow and does not repeat.
        env={"MALLOC_PERTURB_": "0", **inherited},
        stdout=None if show_progress else subprocess.DEVNULL,
        check=False,
    )
    lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
    if len(lines) != len(names):
        sys.exit(
            f"run-tests: meson test ended with {done.returncode} after {len(lines)} of {len(names)} programs"
        )
    return [_read_run(line) for line in lines]


def report(runs: Iterable[Run]) -> Tally:
    total = Tally()
    for each in runs:
        print(each)
        total += each.tally
    return total
