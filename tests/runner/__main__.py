"""Runs the tests: by default those of the host and the generator, and one build for each instruction set."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from runner import environment, gpu, meson, mutation
from runner.environment import REQUIRE_ALL, ROOT, TOOLCHAINS
from runner.results import Tally

ARRAY_TESTS = "tests/arrays"
PYTORCH_TESTS = [f"{ARRAY_TESTS}/test_array_{name}.py" for name in ("operator", "propagate", "refusals")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run-tests", description=__doc__)
    parser.add_argument("--ci", action="store_true", help="every toolchain, the examples and all of pytest")
    parser.add_argument("--full", action="store_true", help="as --ci, with every variant on every toolchain")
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
    return ["-Dtests=enabled", f"-Dtoolchains={TOOLCHAINS}", *environment.toolchain_options()]


def build(folder: Path, options: list[str], arguments: argparse.Namespace) -> Tally:
    start = time.monotonic()
    # Meson remembers options, so those that narrow a run are reset each time.
    narrowing = ["-Dtypes=", "-Dscenarios=", f"-Dtimeout={arguments.timeout or 0}"]
    everything = [*common_options(), *narrowing, *options, *arguments.meson_options]
    is_built = meson.build(folder, everything, arguments.jobs)
    print(f"build ({time.monotonic() - start:.0f} s): {'done' if is_built else 'FAILED'}")
    return Tally(failed=int(not is_built))


def run_pytest(folder: Path, *selection: str, full: bool = False, pytest: str | Path = "pytest") -> Tally:
    if not shutil.which(pytest):
        print("pytest: skipped, it is not installed")
        return Tally(skipped=1)
    report = folder / "pytest.xml"
    report.unlink(missing_ok=True)
    variables = {**os.environ, "ATOMSMITH_FULL": "1"} if full else None
    command = [pytest, "-q", f"--junitxml={report}", *selection]
    status = subprocess.run(command, cwd=ROOT, env=variables, check=False)
    if status.returncode not in (0, 1):
        return Tally(failed=1)
    counts = ElementTree.parse(report).getroot()[0].attrib
    failed, skipped = int(counts["failures"]) + int(counts["errors"]), int(counts["skipped"])
    return Tally(int(counts["tests"]) - failed - skipped, failed, skipped)


def run_on_gpu(arguments: argparse.Namespace) -> Tally:
    passes = gpu.Passes(arguments.gpu)
    folder = ROOT / "build-gpu"
    tally = build(folder, passes.meson_options(), arguments)
    names = passes.choose(meson.runnable_tests(folder))
    with ThreadPoolExecutor() as pool:
        programs = pool.submit(meson.run, folder, names, jobs=len(names))
        if "python" in passes.names:
            tests = ["tests/packaging/test_python_users.py", ARRAY_TESTS, "tests/programs"]
            tally += run_pytest(folder, *tests, "-m", "gpu", f"-n{arguments.jobs}")
    tally += meson.report(programs.result())
    if tally.passed == 0:
        print("nothing ran on a GPU")
        tally += Tally(failed=1)
    return tally


def run_at_depth(arguments: argparse.Namespace) -> Tally:
    is_plain = not (arguments.ci or arguments.full or arguments.only)
    depth = "plain" if is_plain else "full" if arguments.full else "quick"
    folder = ROOT / f"build-{depth}"
    options = [
        "-Dwerror=true",
        f"-Ddepth={depth}",
        f"-Dconfigurations={'host' if is_plain else arguments.only or 'all'}",
        f"-Drequire_all={str(REQUIRE_ALL).lower()}",
        f"-Dexamples={str(not is_plain and not arguments.only).lower()}",
        f"-Dbenchmarks={str(arguments.full and not arguments.only).lower()}",
    ]
    tally = build(folder, options, arguments)
    tally += meson.report(meson.run(folder, meson.runnable_tests(folder), arguments.jobs))
    if not arguments.only:
        selection = [f"-n{arguments.jobs}", "--dist=worksteal", *(["-m", "plain"] if is_plain else [])]
        if not is_plain and (pytest := environment.pytest_with_pytorch("pytorch-oldest")):
            tally += run_pytest(folder, *selection, *PYTORCH_TESTS, pytest=pytest)
        if not is_plain and (pytest := environment.pytest_with_pytorch("pytorch")):
            tally += run_pytest(folder, *selection, ARRAY_TESTS, pytest=pytest)
            selection.append(f"--ignore={ARRAY_TESTS}")
        tally += run_pytest(folder, *selection, full=arguments.full)
    if is_plain:
        print("./run-tests --ci adds the other toolchains, the examples and the rest of pytest")
    return tally


def main() -> int:
    arguments = parse_arguments()
    if arguments.gpu is None or not (shutil.which("meson") and shutil.which("ninja")):
        environment.use_python_tools()
    environment.use_catch2()
    environment.use_huge_pages()
    if arguments.set_up:
        return 0
    if arguments.faults is not None:
        tally = mutation.plant_faults(arguments.faults, common_options(), arguments.jobs)
    else:
        tally = run_at_depth(arguments) if arguments.gpu is None else run_on_gpu(arguments)
    print(tally)
    return int(tally.failed > 0)


if __name__ == "__main__":
    sys.exit(main())
