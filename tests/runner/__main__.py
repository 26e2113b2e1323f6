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

from runner import environment, programs
from runner.environment import REQUIRE_ALL, ROOT, TOOLCHAINS
from runner.programs import Program
from runner.results import Tally

SANITIZERS = ("memcheck", "synccheck")
CUDA_VARIATIONS = ("debug", "fast-math", "fallbacks", "clang")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run-tests", description=__doc__)
    parser.add_argument("--full", action="store_true", help="every variant and toolchain, not CI's selection")
    parser.add_argument(
        "--gpu",
        nargs="*",
        choices=("main", *SANITIZERS, *CUDA_VARIATIONS),
        help="only these passes (by default main) on this machine's GPU, at full depth; needs no network",
    )
    parser.add_argument("--only", metavar="NAMES", help="only these configurations, such as host,cuda")
    parser.add_argument("--timeout", type=int, metavar="SECONDS", help="the limit for each program")
    parser.add_argument("--jobs", "-j", type=int, default=os.cpu_count() or 1, help="compilers at a time")
    parser.add_argument("--set-up", action="store_true", help="install what is needed, and stop")
    parser.add_argument("meson_options", nargs="*", help="after --, such as -Dtypes=u8,f32")
    return parser.parse_args()


def build(folder: Path, options: list[str], arguments: argparse.Namespace) -> tuple[list[Program], Tally]:
    start = time.monotonic()
    # Meson remembers options, so those that narrow a run are reset each time.
    common = ["-Dtests=enabled", "-Dtypes=", "-Dscenarios=", f"-Dtoolchains={TOOLCHAINS}"]
    everything = common + environment.hip_options() + options + arguments.meson_options
    found, is_built = programs.build(folder, everything, arguments.jobs)
    print(f"build ({time.monotonic() - start:.0f} s): {'done' if is_built else 'FAILED'}")
    found = [replace(program, timeout=arguments.timeout or program.timeout) for program in found]
    return found, Tally(failed=int(not is_built))


def run_on_gpu(arguments: argparse.Namespace) -> Tally:
    passes = arguments.gpu or ["main"]
    main = "hip" if Path("/dev/kfd").exists() and not shutil.which("nvidia-smi") else "cuda"
    if main == "hip" and passes != ["main"]:
        sys.exit("run-tests: on an AMD GPU there is only the main pass")
    names = sorted({f"cuda-{name}" if name in CUDA_VARIATIONS else main for name in passes})
    folder = ROOT / "build-gpu"
    found, tally = build(folder, ["-Ddepth=full", f"-Dconfigurations={','.join(names)}"], arguments)

    runs = []
    for program in found:
        if program.name != main or "main" in passes:
            runs.append(program)
        for tool in SANITIZERS:
            if program.name == main and tool in passes:
                wrapper = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1", "--print-limit=10"]
                # The other cases run the same code again, or would take minutes when instrumented.
                cases = ["--brief", "~[variants]~[litmus]~[laws]~[examples]"]
                runs.append(
                    replace(program, name=f"{main}-{tool}", command=wrapper + program.command + cases)
                )
    with ThreadPoolExecutor(len(runs)) as pool:
        tally = sum(pool.map(lambda program: programs.run(program, folder), runs), tally)
    if tally.passed == 0:
        print("nothing ran on a GPU")
        tally += Tally(failed=1)
    return tally


def run_pytest(folder: Path, *, full: bool) -> Tally:
    report = folder / "pytest.xml"
    report.unlink(missing_ok=True)
    variables = {**os.environ, "ATOMSMITH_FULL": "1"} if full else None
    status = subprocess.run(["pytest", "-q", f"--junitxml={report}"], cwd=ROOT, env=variables, check=False)
    if status.returncode not in (0, 1):
        return Tally(failed=1)
    counts = ElementTree.parse(report).getroot()[0].attrib
    failed, skipped = int(counts["failures"]) + int(counts["errors"]), int(counts["skipped"])
    return Tally(int(counts["tests"]) - failed - skipped, failed, skipped)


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
    return tally if arguments.only else tally + run_pytest(folder, full=arguments.full)


def main() -> int:
    arguments = parse_arguments()
    if arguments.gpu is None or not (shutil.which("meson") and shutil.which("ninja")):
        environment.use_python_tools()
    environment.use_catch2()
    if arguments.set_up:
        return 0
    tally = run_everything(arguments) if arguments.gpu is None else run_on_gpu(arguments)
    print(tally)
    return int(tally.failed > 0)


if __name__ == "__main__":
    sys.exit(main())
