"""Runs every test that this machine can: the Catch2 suite in each configuration, the examples, and pytest."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from runner import environment, gpu, mutation, programs
from runner.environment import REQUIRE_ALL, ROOT, TOOLCHAINS
from runner.programs import Program
from runner.results import Tally


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run-tests", description=__doc__)
    parser.add_argument("--full", action="store_true", help="every variant and toolchain, not CI's selection")
    parser.add_argument(
        "--gpu",
        nargs="*",
        choices=gpu.PASSES,
        help="only what runs on this machine's GPU, at full depth, or only these passes; needs no network",
    )
    parser.add_argument(
        "--faults",
        nargs="?",
        const="",
        metavar="TEXT",
        help="plant faults in a copy, and show that each is caught; only those whose name or check has TEXT",
    )
    parser.add_argument("--only", metavar="NAMES", help="only these configurations, such as host,cuda")
    parser.add_argument("--timeout", type=int, metavar="SECONDS", help="the limit for each program")
    parser.add_argument("--jobs", "-j", type=int, default=os.cpu_count() or 1, help="compilers at a time")
    parser.add_argument("--set-up", action="store_true", help="install what is needed, and stop")
    parser.add_argument("meson_options", nargs="*", help="after --, such as -Dtypes=u8,f32")
    return parser.parse_args()


def common_options() -> list[str]:
    return ["-Dtests=enabled", f"-Dtoolchains={TOOLCHAINS}", *environment.hip_options()]


def build(folder: Path, options: list[str], arguments: argparse.Namespace) -> tuple[list[Program], Tally]:
    start = time.monotonic()
    # Meson remembers options, so those that narrow a run are reset each time.
    everything = [*common_options(), "-Dtypes=", "-Dscenarios=", *options, *arguments.meson_options]
    found, is_built = programs.build(folder, everything, arguments.jobs)
    print(f"build ({time.monotonic() - start:.0f} s): {'done' if is_built else 'FAILED'}")
    found = [replace(program, timeout=arguments.timeout or program.timeout) for program in found]
    return found, Tally(failed=int(not is_built))


def run_pytest(folder: Path, *selection: str, full: bool = False) -> Tally:
    if not shutil.which("pytest"):
        print("pytest: skipped, it is not installed")
        return Tally(skipped=1)
    report = folder / "pytest.xml"
    report.unlink(missing_ok=True)
    variables = {**os.environ, "ATOMSMITH_FULL": "1"} if full else None
    command = ["pytest", "-q", f"--junitxml={report}", *selection]
    status = subprocess.run(command, cwd=ROOT, env=variables, check=False)
    if status.returncode not in (0, 1):
        return Tally(failed=1)
    counts = ElementTree.parse(report).getroot()[0].attrib
    failed, skipped = int(counts["failures"]) + int(counts["errors"]), int(counts["skipped"])
    return Tally(int(counts["tests"]) - failed - skipped, failed, skipped)


def run_on_gpu(arguments: argparse.Namespace) -> Tally:
    passes = gpu.Passes(arguments.gpu)
    folder = ROOT / "build-gpu"
    found, tally = build(folder, passes.meson_options(), arguments)
    with ThreadPoolExecutor(len(found) + len(gpu.PASSES)) as pool:
        running = [pool.submit(programs.run, program, folder) for program in passes.runs(found)]
        if "python" in passes.names:
            running.append(
                pool.submit(run_pytest, folder, "tests/packaging/test_python_users.py", "-m", "gpu")
            )
    tally = sum((future.result() for future in running), tally)
    if tally.passed == 0:
        print("nothing ran on a GPU")
        tally += Tally(failed=1)
    return tally


def run_everything(arguments: argparse.Namespace) -> Tally:
    depth = "full" if arguments.full else "quick"
    folder = ROOT / f"build-{depth}"
    options = [
        "-Dwerror=true",
        f"-Ddepth={depth}",
        f"-Dconfigurations={arguments.only or 'all'}",
        f"-Drequire_all={str(REQUIRE_ALL).lower()}",
        f"-Dexamples={str(not arguments.only).lower()}",
        f"-Dbenchmarks={str(arguments.full and not arguments.only).lower()}",
    ]
    found, tally = build(folder, options, arguments)
    # One at a time, so that a program's threads really run together.
    for program in found:
        tally += programs.run(program, folder)
    return (
        tally
        if arguments.only
        else tally + run_pytest(folder, f"-n{arguments.jobs}", "--dist=worksteal", full=arguments.full)
    )


def main() -> int:
    arguments = parse_arguments()
    if arguments.gpu is None or not (shutil.which("meson") and shutil.which("ninja")):
        environment.use_python_tools()
    environment.use_catch2()
    if arguments.set_up:
        return 0
    if arguments.faults is not None:
        tally = mutation.plant_faults(arguments.faults, common_options(), arguments.jobs)
    else:
        tally = run_everything(arguments) if arguments.gpu is None else run_on_gpu(arguments)
    print(tally)
    return int(tally.failed > 0)


if __name__ == "__main__":
    sys.exit(main())
