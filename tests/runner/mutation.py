"""Shows that the tests can fail, by planting one fault at a time in a copy of the checkout.

A fault counts as caught only if its check passes without it, the headers still compile with it, and the
check then fails.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from runner import meson
from runner.environment import ROOT
from runner.faults import FAULTS, Assembly, Cases, Fault
from runner.results import Tally

_TIMEOUT = 60


class _Copy:
    def __init__(self, root: Path, options: list[str], jobs: int) -> None:
        self.root, self.options, self.jobs = root, options, jobs
        shutil.copytree(ROOT, root, ignore=shutil.ignore_patterns(".*", "build", "build-*", "__pycache__"))

    def _python(self, *arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
        variables = {**os.environ, "PYTHONPATH": str(self.root / "generator"), **variables}
        command = [shutil.which("python") or sys.executable, "-m", *arguments]
        return subprocess.run(
            command, cwd=self.root, env=variables, capture_output=True, text=True, check=False
        )

    def _regenerate(self) -> None:
        done = self._python("atomsmith", "generate")
        if done.returncode != 0:
            sys.exit(done.stderr)

    def _run_cases(self, check: Cases) -> Tally:
        folder = self.root / "build"
        chosen = [f"-Dconfigurations={check.configuration}", f"-Dtypes={check.types}"]
        options = [*self.options, *chosen, f"-Dscenarios={check.scenarios}", f"-Dtimeout={_TIMEOUT}"]
        if not meson.build(folder, options, self.jobs, self.root):
            sys.exit(f"run-tests: {check} does not build")
        (run,) = meson.run(folder, [check.configuration], self.jobs, show_progress=False)
        return run.tally

    def _run_assembly(self, check: Assembly) -> Tally:
        arguments = ["pytest", "-q", check.folder, "-k", check.tests]
        said = self._python(*arguments, ATOMSMITH_PROBES=check.probes).stdout
        if re.search(r"\berror\b.*:", said):
            sys.exit(f"{said}run-tests: {check} does not build")
        counts = {word: int(number) for number, word in re.findall(r"(\d+) (\w+)", said.splitlines()[-1])}
        return Tally(counts.get("passed", 0), counts.get("failed", 0), counts.get("skipped", 0))

    def run(self, check: Cases | Assembly) -> Tally:
        self._regenerate()
        return self._run_cases(check) if isinstance(check, Cases) else self._run_assembly(check)

    def run_with(self, fault: Fault) -> Tally:
        path = self.root / fault.file
        original = path.read_text(encoding="utf-8")
        path.write_text(original.replace(fault.right, fault.wrong), encoding="utf-8")
        tally = self.run(fault.check)
        path.write_text(original, encoding="utf-8")
        return tally


def plant_faults(wanted: str, options: list[str], jobs: int) -> Tally:
    """Counts a fault that was caught as passed, and one that was missed as failed."""
    total = Tally()
    faults = [fault for fault in FAULTS if wanted in f"{fault.name} {fault.check}"]
    if not faults:
        sys.exit(f"run-tests: no fault matches {wanted}")
    faults.sort(key=lambda fault: str(fault.check))
    with tempfile.TemporaryDirectory() as folder:
        copy = _Copy(Path(folder, "atomsmith"), options, jobs)
        for check, group in groupby(faults, key=lambda fault: fault.check):
            control = copy.run(check)
            if control.failed:
                sys.exit(f"run-tests: {check} fails without any fault")
            for fault in group:
                if control.passed == 0:
                    print(f"skipped: {fault.name}: {check} cannot run here")
                    total += Tally(skipped=1)
                    continue
                tally = copy.run_with(fault)
                print(f"{'caught' if tally.failed else 'MISSED'}: {fault.name}: {tally}")
                total += Tally(passed=1) if tally.failed else Tally(failed=1)
    return total
