"""Builds and runs the programs that Meson lists as tests."""

import json
import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from runner.environment import ROOT
from runner.results import Tally, excerpt, tally_of

_MOST_RESTARTS = 8


@dataclass(frozen=True)
class Program:
    name: str
    command: list[str]
    timeout: int


def build(folder: Path, options: list[str], jobs: int, source: Path = ROOT) -> tuple[list[Program], bool]:
    """The test programs, and whether everything was built. One error does not hold up the other programs."""
    again = ["--reconfigure", "--clearcache"] if (folder / "build.ninja").exists() else []
    setup = subprocess.run(
        ["meson", "setup", *again, folder, source, *options], capture_output=True, text=True, check=False
    )
    if setup.returncode != 0:
        raise SystemExit(setup.stdout + setup.stderr)
    targets = ["all", "meson-test-prereq"]
    built = subprocess.run(["ninja", "-C", folder, f"-j{jobs}", "-k0", "--quiet", *targets], check=False)
    tests = json.loads((folder / "meson-info" / "intro-tests.json").read_text(encoding="utf-8"))
    return [Program(test["name"], test["cmd"], test["timeout"]) for test in tests], built.returncode == 0


def _run_once(command: list[str], folder: Path, timeout: float) -> tuple[str, int]:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired as expired:
        return (expired.output or b"").decode(errors="replace") + f"\nstopped after {timeout:.0f} s\n", 1
    except FileNotFoundError as missing:
        return f"{missing}\n", 1
    return done.stdout.decode(errors="replace"), done.returncode


def run(program: Program, folder: Path, report: Callable[[str], None] = print) -> Tally:
    """Runs a program and reports on it. After a GPU fault, a new process takes the remaining cases."""
    start = time.monotonic()
    output, status = _run_once(program.command, folder, program.timeout)
    tally, log = tally_of(output, status), output
    for _ in range(_MOST_RESTARTS):
        rest = re.search(r"^continue with (--from \d+)$", output, re.MULTILINE)
        if rest is None:
            break
        left = program.timeout - (time.monotonic() - start)
        output, status = _run_once(program.command + rest[1].split(), folder, left)
        tally, log = tally + tally_of(output, status), log + output

    path = folder / "logs" / f"{program.name}.log"
    path.parent.mkdir(exist_ok=True)
    path.write_text(log, encoding="utf-8")
    heading = f"{program.name} ({time.monotonic() - start:.0f} s): {tally}"
    if tally.failed:
        heading += f"; see {path}"
    report("\n    ".join([heading, *excerpt(log, failed=tally.failed > 0)]))
    return tally
