"""Builds the benchmarks, runs them, and writes results.md, results.json and two plots.

It needs Meson, ninja and nvcc, or for the sycl suite icpx. The pytorch suite needs PyTorch and the plot
needs matplotlib; without them each is reported as skipped. The exit status is 1 if a suite failed or a
result was wrong. A missed target is reported, and is not a failure.
"""

import argparse
import importlib.util
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import report

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WITH_PACKAGE = os.environ | {"PYTHONPATH": str(ROOT / "generator")}


@dataclass(frozen=True)
class Suite:
    """A program that prints its cases as lines of JSON, in the form that harness/measure.cpp does."""

    name: str
    kind: Literal["program", "script", "script with module"] = "program"
    needs_gpu: bool = True
    needs_package: str | None = None
    launcher: tuple[str, ...] = ()
    needs_folder: str | None = None
    """Output of the generator that git does not hold. Meson writes it where the generator can run."""
    by_default: bool = True
    prints_met: bool = True
    """False for a suite of hundreds of cases, whose met targets go only to the files."""
    timeout: float = 60

    def lacks_folder(self) -> bool:
        return self.needs_folder is not None and not (ROOT / self.needs_folder).is_dir()

    def lacks_launcher(self) -> bool:
        return bool(self.launcher) and not shutil.which(self.launcher[0])

    def built_file(self) -> str | None:
        """Relative to the build folder, which is also how ninja names it."""
        if self.kind == "script":
            return None
        return f"benchmarks/bench_{self.name}" + ("" if self.kind == "program" else ".so")

    def command(self, build: Path, pattern: str) -> list[str]:
        built = [str(build / file)] if (file := self.built_file()) else []
        if self.kind == "program":
            return [*self.launcher, *built, pattern]
        return [sys.executable, "-m", f"suites.{self.name}", pattern, *built]


SUITES = (
    Suite("native32", prints_met=False),
    Suite("native64", prints_met=False),
    Suite("native_float", prints_met=False),
    Suite("sweep", prints_met=False),
    Suite("add"),
    Suite("reduce"),
    Suite("contended"),
    Suite("emulated"),
    Suite("pointers"),
    Suite("span"),
    Suite("rows"),
    Suite("splatting"),
    Suite("particles"),
    Suite("combiner"),
    Suite("combiner_tables"),
    Suite("scatter_reduce"),
    Suite("scatter_rows"),
    Suite("scatter_plans"),
    Suite("group_by", needs_folder="generated/with_structs"),
    Suite("histogram"),
    Suite("queues"),
    Suite("guide"),
    Suite("exact_sum"),
    Suite("sync"),
    Suite("safe_defaults"),
    Suite("ports"),
    Suite("tuning", by_default=False),
    Suite("pytorch", "script with module", needs_package="torch"),
    Suite("training", "script", needs_package="torch_geometric", timeout=600),
    Suite("torch_calls", "script", needs_package="torch", timeout=600),
    Suite("gloo", "script", needs_gpu=False, needs_package="torch", timeout=600),
    Suite("ranks", needs_gpu=False, launcher=("mpirun", "--use-hwthread-cpus"), timeout=300),
    Suite("host", needs_gpu=False),
    Suite("host_scatter", needs_gpu=False),
    Suite("host_sync", needs_gpu=False),
    Suite("sycl", needs_gpu=False, by_default=False),
    Suite("wavefront", needs_gpu=False, by_default=False, prints_met=False),
    Suite("include_time", "script", needs_gpu=False, timeout=900),
    Suite("call_sites", "script", needs_gpu=False, timeout=900),
)


def parse_arguments() -> tuple[argparse.Namespace, list[Suite]]:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    names = ", ".join(suite.name for suite in SUITES)
    default = "all but " + ", ".join(suite.name for suite in SUITES if not suite.by_default)
    parser.add_argument(
        "suites", nargs="*", help=f"names or their beginnings, of: {names} (default: {default})"
    )
    parser.add_argument("--skip", action="append", default=[], metavar="SUITE", help="leave a suite out")
    parser.add_argument("-k", "--filter", default="", metavar="REGEX", help="run only the cases that match")
    parser.add_argument("--build", type=Path, default=ROOT / "build-benchmarks", help="the build folder")
    parser.add_argument("-o", "--output", type=Path, help="the folder for results (default: BUILD/results)")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count(), help="compilers to run at once")
    parser.add_argument("--timeout", type=float, help="seconds after which a suite is stopped (most: 60)")
    steps = parser.add_mutually_exclusive_group()
    steps.add_argument("--build-only", action="store_true", help="run nothing")
    steps.add_argument("--no-build", action="store_true", help="run what was built before, or elsewhere")
    arguments = parser.parse_args()

    for prefix in arguments.suites + arguments.skip:
        if not any(suite.name.startswith(prefix) for suite in SUITES):
            parser.error(f"no suite is named {prefix}; there are {names}")
    try:
        re.compile(arguments.filter)
    except re.error as error:
        parser.error(f"--filter is not a regular expression: {error}")
    chosen = [
        suite
        for suite in SUITES
        if (suite.name.startswith(tuple(arguments.suites)) if arguments.suites else suite.by_default)
        and not suite.name.startswith(tuple(arguments.skip))
    ]
    return arguments, chosen


def build(suites: list[Suite], folder: Path, jobs: int) -> bool:
    if not any(suite.built_file() for suite in suites):
        return True
    for tool in ("meson", "ninja"):
        if not shutil.which(tool):
            sys.exit(f"{tool} is not on the PATH; `pip install meson ninja` supplies it")
    if not (folder / "build.ninja").exists():
        options = ["-Dbenchmarks=true", "-Dtests=disabled", "-Dhip=disabled", "--buildtype=release"]
        options.append(f"-Dtoolchains={os.environ.get('ATOMSMITH_TOOLCHAINS', '')}")
        if subprocess.run(["meson", "setup", folder, ROOT, *options]).returncode:
            return False
    possible = [suite for suite in suites if not (suite.lacks_folder() or suite.lacks_launcher())]
    targets = [built for suite in possible if (built := suite.built_file())]
    return (
        not targets or subprocess.run(["ninja", "-C", folder, f"-j{jobs}", "-k0", *targets]).returncode == 0
    )


def first_gpu() -> str | None:
    if not shutil.which("nvidia-smi"):
        return None
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader", "--id=0"]
    answer = subprocess.run(query, capture_output=True, text=True)
    return None if answer.returncode else answer.stdout.strip().replace(", ", ", driver ")


def describe_machine() -> dict[str, str | None]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    nvcc = None
    if shutil.which("nvcc"):
        nvcc = subprocess.check_output(["nvcc", "--version"], text=True).splitlines()[-2].split()[-1]
    cpu = f"{model[1] if model else platform.machine()}, {os.cpu_count()} threads"
    return {"GPU": first_gpu(), "CPU": cpu, "nvcc": nvcc}


def run_suite(suite: Suite, command: list[str], timeout: float) -> report.Outcome:
    outcome = report.Outcome(suite.name)
    start = time.monotonic()
    current_case = "set-up"
    # In a process group of its own, so that stopping it also stops the compilers that it started.
    with subprocess.Popen(
        command, cwd=HERE, env=WITH_PACKAGE, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        assert process.stdout
        watchdog = threading.Timer(timeout, os.killpg, (process.pid, signal.SIGKILL))
        watchdog.start()
        try:
            for line in process.stdout:
                record = json.loads(line)
                if "started" in record:
                    current_case = record["started"]
                    continue
                case = report.Case.from_json(record)
                outcome.cases.append(case)
                for row in case.rows():
                    if suite.prints_met or row.verdict in ("missed", "wrong"):
                        print(row.as_text(), flush=True)
            process.wait()
        finally:
            watchdog.cancel()
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    outcome.seconds = time.monotonic() - start
    if process.returncode:
        cause = "timed out" if outcome.seconds >= timeout else f"exit status {process.returncode}"
        outcome.failure = f"{cause} in {current_case}"
    return outcome


def attempt(suite: Suite, arguments: argparse.Namespace, has_gpu: bool) -> report.Outcome:
    if suite.needs_gpu and not has_gpu:
        return report.Outcome(suite.name, skipped="no NVIDIA GPU")
    if suite.needs_package and not importlib.util.find_spec(suite.needs_package):
        return report.Outcome(suite.name, skipped=f"{suite.needs_package} is not installed")
    if suite.lacks_launcher():
        return report.Outcome(suite.name, skipped=f"{suite.launcher[0]} is not installed")
    if (built := suite.built_file()) and not (arguments.build / built).exists():
        if suite.lacks_folder():
            return report.Outcome(
                suite.name, skipped=f"it needs {suite.needs_folder}, which ./regenerate writes"
            )
        return report.Outcome(suite.name, failure=f"{built} has not been built")
    command = suite.command(arguments.build.resolve(), arguments.filter)
    return run_suite(suite, command, arguments.timeout or suite.timeout)


def draw_plot(output: Path) -> bool:
    if not importlib.util.find_spec("matplotlib"):
        print("plot: skipped, matplotlib is not installed")
        return True
    command = [sys.executable, HERE / "plot.py", output / "results.json", output]
    return subprocess.run(list(map(str, command))).returncode == 0


def main() -> int:
    arguments, suites = parse_arguments()
    if not arguments.no_build and not build(suites, arguments.build, arguments.jobs):
        return 1
    if arguments.build_only:
        return 0

    output = arguments.output or arguments.build / "results"
    machine = describe_machine()
    print(report.machine_as_text(machine), flush=True)
    outcomes: list[report.Outcome] = []
    for suite in suites:
        outcomes.append(attempt(suite, arguments, has_gpu=machine["GPU"] is not None))
        print(f"== {suite.name}: {outcomes[-1].summary()}", flush=True)
        report.write(output, machine, outcomes)

    plotted = not machine["GPU"] or draw_plot(output)
    print(f"Results are in {output}")
    if arguments.filter and not any(outcome.cases for outcome in outcomes):
        print(f"No case that matches {arguments.filter} was run", file=sys.stderr)
        return 1
    return 0 if plotted and all(outcome.succeeded() for outcome in outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
