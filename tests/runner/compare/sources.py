"""What is compiled, and the two sets of headers that it is compiled against."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from runner.environment import ROOT, TOOLCHAINS, VENV

INCLUDE = "generated/include"
WITH_STRUCTS = "generated/with_structs"
# Those of a checkout's folders in which a source, or a header that it includes, may lie.
SOURCE_FOLDERS = ("benchmarks", "tests/codegen/sources", "tests/codegen/stand_ins", "tests/structs")


@dataclass(frozen=True)
class Source:
    name: str
    file: str
    """Relative to a side's folder, like the paths in `command`."""
    command: list[str]
    """It prints assembly, or for NVIDIA PTX."""
    isa: str
    assembler: list[str]
    """The ptxas that turns that PTX into machine code."""
    needs: str = INCLUDE


def probes(folder: Path, *, every_build: bool) -> list[Source]:
    """Those of tests/codegen. The ones that come from the plan are written into the folder."""
    python = VENV / "bin/python"
    command = [python if python.exists() else sys.executable, "-m", "codegen.corpus", folder]
    paths = os.pathsep.join(str(ROOT / name) for name in ("tests", "generator"))
    variables = {**os.environ, "PYTHONPATH": paths, "ATOMSMITH_TOOLCHAINS": str(TOOLCHAINS)}
    listed = subprocess.check_output([*map(str, command), *["--all"] * every_build], env=variables)
    return [Source(**entry) for entry in json.loads(listed)]


def benchmarks() -> list[Source]:
    """NVIDIA's device code and the host's suites, with the flags of benchmarks/meson.build."""
    found = []
    for path in sorted([*ROOT.glob("benchmarks/*/*.cu"), *ROOT.glob("benchmarks/suites/host*.cpp")]):
        flags = ["-O3", "-DNDEBUG", f"-I{INCLUDE}", f"-I{WITH_STRUCTS}/include", "-Ibenchmarks"]
        if path.suffix == ".cu":
            command, isa = ["nvcc", "-std=c++17", "-arch=sm_90", "-ptx"], "sass"
        else:
            language = ["-std=c++17", "-fopenmp"] if path.stem == "host_scatter" else ["-std=c++20"]
            command, isa = ["g++", *language, "-S"], "x86"
        file = str(path.relative_to(ROOT))
        assembler = ["ptxas", "-arch=sm_90"] if isa == "sass" else []
        needs = WITH_STRUCTS if "structs/library.hpp" in path.read_text(encoding="utf-8") else INCLUDE
        found.append(Source(file, file, command + flags, isa, assembler, needs))
    return found


def copy_sources(folder: Path) -> None:
    for name in SOURCE_FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.py", "__pycache__"))


def copy_headers(side: str, folder: Path) -> None:
    """From a checkout if `side` is the path of one, and otherwise from that commit."""
    for name in (INCLUDE, WITH_STRUCTS):
        if Path(side, INCLUDE).is_dir():
            if Path(side, name).is_dir():
                shutil.copytree(Path(side, name), folder / name)
            continue
        archive = subprocess.run(["git", "-C", ROOT, "archive", side, name], capture_output=True, check=False)
        if archive.returncode == 0:
            subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    if not (folder / INCLUDE).is_dir():
        raise FileNotFoundError(f"{side} is neither a commit nor a folder that has {INCLUDE}")
