"""For ./compare-code: `python -m codegen.corpus FOLDER [--all]` writes the plan's probes into the folder,
and prints as JSON how to compile them and the probes in sources/, from a copy of the checkout there.
"""

import json
import re
import sys
from pathlib import Path

import pytest

from .probes import KEEP_GOING, PRELUDE
from .selection import Selection
from .source_files import SOURCES
from .toolchains import BUILDS, INCLUDE, OPENMP_BUILDS, find

ROOT = SOURCES.parents[2]
BY_DEFAULT = {"sm_90-nvcc", "gfx942-clangxx-22", "x86_64_avx-gxx"}
# The files in sources/ are written for these targets, or like the host's for any.
SUFFIXES = {"sm_90": ".cu", "gfx942": ".hip"}


def relative(text):
    """So that the copy is read, and so that the cache does not depend on where the checkout is."""
    return str(text).replace(f"{ROOT}/", "")


def planned_probes(build, folder):
    """Without their assertions, which hold only for the working tree's plan."""
    selection = Selection(build)
    for name, probes in [("instructions", selection.probes()), ("retry_loops", selection.retry_loops())]:
        if probes:
            file = f"{build.name}-{name}.cu"
            lines = [KEEP_GOING, relative(PRELUDE), *(probe.definition() for probe in probes)]
            (folder / file).write_text("\n".join(lines) + "\n")
            yield name, file


def written_probes(build):
    """Each file that has a `PROBE` or a `KERNEL` and is in the build's language."""
    suffix = SUFFIXES.get(build.target) if build.isa in ("ptx", "amdgpu") else ".cpp"
    for path in sorted(SOURCES.rglob("*")):
        if path.suffix == suffix and re.search(r"^(PROBE|KERNEL) ", path.read_text(), re.MULTILINE):
            yield path.relative_to(SOURCES), relative(path)


def entries(build, folder):
    on_nvidia = build.isa == "ptx"
    flags = build.arguments("source", "output")[:-3]
    ptxas = [find(build.cuda_tool("ptxas")), "--compile-only", f"-arch={build.target}"] if on_nvidia else []
    how = {
        "command": [find(build.compiler), *map(relative, flags)],
        "isa": "sass" if on_nvidia else build.isa,
        "assembler": ptxas,
    }
    files = [*planned_probes(build, folder), *written_probes(build)]
    return [{"name": f"{build.name}/{name}", "file": file, **how} for name, file in files]


def main(folder, *options):
    assert INCLUDE.is_relative_to(ROOT), "the package `atomsmith` is not this checkout's"
    found = []
    for build in BUILDS:
        # OpenMP borrows the instructions of CUDA and HIP, and CUDA 13's nvdisasm cannot read sm_70.
        is_comparable = build not in OPENMP_BUILDS and build.target != "sm_70"
        if build.name in BY_DEFAULT or ("--all" in options and is_comparable):
            try:
                found += entries(build, Path(folder))
            except pytest.skip.Exception as reason:
                print(f"{build.name}: skipped\n  {reason}", file=sys.stderr)
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
