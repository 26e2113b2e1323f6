"""Compiles the probes of tests/codegen and the benchmarks against the headers of two commits, and names the
functions whose machine code differs. The exit status is 1 if any does, and 2 if a source does not compile.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from runner import environment
from runner.compare import sources
from runner.compare.compiling import (
    Cache,
    CompileError,
    Side,
    find,
    machine_code,
    programs_for,
    with_neutral_names,
)
from runner.compare.functions import differences
from runner.compare.sources import Source
from runner.environment import ROOT

SAME, DIFFERENT, FAILED, SKIPPED = "same", "different", "failed", "skipped"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="compare-code", description=__doc__)
    parser.add_argument("old", nargs="?", default="HEAD", help="a commit or a checkout (default: HEAD)")
    parser.add_argument("new", nargs="?", default=str(ROOT), help="likewise (default: the working tree)")
    parser.add_argument(
        "--only", "-k", type=re.compile, default="", metavar="REGEX", help="only these sources"
    )
    parser.add_argument("--all", action="store_true", help="the probes for every target and compiler")
    parser.add_argument("--list", action="store_true", help="print the names of the sources, and stop")
    parser.add_argument("--jobs", "-j", type=int, default=os.cpu_count() or 1, help="compilers at a time")
    parser.add_argument("--cache", type=Path, default=ROOT / "build-compare", help="default: build-compare")
    return parser.parse_args()


def compare(source: Source, sides: list[Side], cache: Cache) -> tuple[str, list[str]]:
    """The outcome, and the lines that explain it."""
    lacks = [f"{program} is missing" for program in programs_for(source) if not find(program)]
    lacks += [
        f"{side.name} has no {source.needs}" for side in sides if not (side.folder / source.needs).is_dir()
    ]
    if lacks:
        return SKIPPED, lacks
    outputs, functions = [], []
    try:
        for side in sides:
            outputs.append(side.assembly(source))
        if len({with_neutral_names(output, source)[0] for output in outputs}) == 1:
            return SAME, []
        for side, output in zip(sides, outputs, strict=True):  # noqa: B007
            functions.append(machine_code(output, source, cache))
            if not functions[-1]:
                raise CompileError("no function was found in its assembly")
    except CompileError as error:
        return FAILED, [f"it does not compile against {side.name}: {error}"]
    found = sorted(map(str, differences(*functions)), key=lambda line: line.split(maxsplit=3)[3])
    return DIFFERENT if found else SAME, found


def run(arguments: argparse.Namespace, scratch: Path) -> int:
    common = scratch / "common"
    sources.copy_sources(common)
    every = sources.probes(common, every_build=arguments.all) + sources.benchmarks()
    chosen = [source for source in every if arguments.only.search(source.name)]
    if arguments.list:
        print(*(source.name for source in chosen), sep="\n")
        return 0

    cache, sides = Cache(arguments.cache), []
    for role, name in (("old", arguments.old), ("new", arguments.new)):
        sources.copy_headers(name, shutil.copytree(common, scratch / role))
        sides.append(Side("the working tree" if name == str(ROOT) else name, scratch / role, cache))

    outcomes: Counter[str] = Counter()
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        results = pool.map(lambda source: compare(source, sides, cache), chosen)
        for source, (outcome, lines) in zip(chosen, results, strict=True):
            outcomes[outcome] += 1
            print(f"{source.name}: {outcome}", *lines, sep="\n  ")
    finally:
        pool.shutdown(cancel_futures=True)
    print("sources:", ", ".join(f"{outcomes[each]} {each}" for each in (SAME, DIFFERENT, FAILED, SKIPPED)))
    if outcomes[SKIPPED] == len(chosen):
        print("compare-code: nothing was compared; --list names the sources", file=sys.stderr)
        return 2
    return 2 if outcomes[FAILED] else int(outcomes[DIFFERENT] > 0)


def main() -> int:
    arguments = parse_arguments()
    environment.use_huge_pages()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return run(arguments, Path(scratch))
    except FileNotFoundError as error:
        print(f"compare-code: {error}", file=sys.stderr)
    except subprocess.CalledProcessError as error:
        print(f"compare-code: {error}\n./run-tests --set-up installs what it needs", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
