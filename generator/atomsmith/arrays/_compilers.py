"""Finds a compiler, and runs it on one source."""

import functools
import hashlib
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

SOURCE = "kernel.cpp"
LIBRARY = "kernel.so"
_FLAGS = ["-std=c++17", "-O2", "-shared"]
# Two libraries can hold different code under one name, if they come from two specs with one namespace.
_HOST_FLAGS = ["-fPIC", "-pthread", "-fvisibility=hidden"]


class CompileError(RuntimeError):
    """A kernel could not be built: the compiler is missing, or it refused the source."""


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]

    def identity(self) -> str:
        """It changes when another compiler is put at the same path."""
        found = [shutil.which(word) for word in self.command]
        contents = [
            digest_of(Path(path)) if path else word for path, word in zip(found, self.command, strict=True)
        ]
        return hashlib.sha256(ascii(contents).encode()).hexdigest()[:20]

    def build(
        self, folder: Path, flags: Sequence[str], files: Mapping[str, str], search_path: Sequence[Path]
    ) -> list[str]:
        """Makes the `LIBRARY` in an empty folder, and gives the names of the user's headers that it read."""
        for name, text in files.items():
            path = folder / "own" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        # On nvcc's command line, a path would be split at its commas and then read by a shell.
        links = [f"user{number}" for number in range(len(search_path))]
        for link, target in zip(links, search_path, strict=True):
            (folder / link).symlink_to(target)
        includes = [f"-I{name}" for name in ("own", *links)]
        command = [*self.command, *flags, *includes, "-MMD", "-MF", "read.d", f"own/{SOURCE}", "-o", LIBRARY]
        # A pipe would stay open in any child that another thread forks meanwhile.
        with (folder / "log").open("w+", errors="replace") as log:
            if subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=False).returncode != 0:
                log.seek(0)
                raise CompileError(f"{self.command[0]} could not build a kernel:\n{log.read()}")
        rule = os.fsdecode((folder / "read.d").read_bytes()).partition(":")[2]
        names = [name.replace("\\", "").replace("$$", "$") for name in _words(rule)]
        toolchain = Path(self.command[0]).resolve().parents[1]
        return [
            name.partition("/")[2] if name.partition("/")[0] in links else name
            for name in names
            if not name.startswith("own/")
            and not (name.startswith("/") and _is_part_of(toolchain, Path(name)))
        ]


def flags_for(compute_capability: str | None) -> list[str]:
    if compute_capability is None:
        return [*_FLAGS, *_HOST_FLAGS]
    return [
        *["-x", "cu", f"-gencode=arch=compute_{compute_capability},code=sm_{compute_capability}"],
        *["--threads=2", "--no-device-link"],
        *_FLAGS,
        f"-Xcompiler={','.join(_HOST_FLAGS)}",
    ]


def find(for_gpu: bool) -> Compiler:
    if not for_gpu:
        name, *flags = shlex.split(os.environ.get("CXX", "")) or ["c++"]
        return Compiler((_program([name], "install GCC or clang, or set CXX"), *flags))
    if toolkit := os.environ.get("CUDA_HOME"):
        names = [f"{toolkit}/bin/nvcc"]
    else:
        wheels = importlib.util.find_spec("nvidia")
        folders = (wheels and wheels.submodule_search_locations) or []
        names = ["nvcc", *(f"{folder}/cu13/bin/nvcc" for folder in folders)]
    return Compiler((_program(names, "install the extra `atomsmith[cuda]`, or the CUDA toolkit"),))


def digest_of(path: Path) -> str:
    return _digest_of_version(path, version_of(path))


def version_of(path: Path | str) -> tuple[int, ...]:
    """It changes with the file, even if that keeps its date."""
    status = os.stat(path)  # noqa: PTH116 - Calls come here, and making a Path costs microseconds.
    return status.st_dev, status.st_ino, status.st_ctime_ns, status.st_size


@functools.cache
def _digest_of_version(path: Path, _version: tuple[int, ...]) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _program(names: Sequence[str], advice: str) -> str:
    for path in filter(None, map(shutil.which, names)):
        return str(Path(path).absolute())
    raise CompileError(f"the compiler `{names[0]}` was not found; {advice}")


def _words(rule: str) -> list[str]:
    """Of a Makefile rule, in which a backslash joins lines and keeps a space in a name."""
    return re.findall(r"(?:\\ |\S)+", rule.replace("\\\n", " "))


def _is_part_of(toolchain: Path, header: Path) -> bool:
    """nvcc lists its own headers as a user's."""
    return any(header.resolve().is_relative_to(toolchain / folder) for folder in ("include", "targets"))
