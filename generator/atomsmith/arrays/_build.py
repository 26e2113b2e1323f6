"""Compiles one C++ source into a library and loads it. Ninja decides whether the last build still serves."""

import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import ninja
from filelock import FileLock

from atomsmith.resources import VERSION

_LIBRARY = "kernel.so"
_FLAGS = ["-std=c++17", "-O2", "-shared"]
# Two libraries can hold different code under one name, if they come from two specs with one namespace.
_HOST_FLAGS = ["-fPIC", "-pthread", "-fvisibility=hidden"]
# The library is put in place whole, since another process may be running the old one.
_RULES = """\
rule compile
  command = {command} -MD -MF $out.d -MT $out $in -o $out.$$$$ && mv $out.$$$$ $out
  depfile = $out.d
  deps = gcc
build {library}: compile kernel.cpp
"""


class CompileError(RuntimeError):
    """A kernel could not be built: the compiler is missing, or it refused the source."""


def cache_entry(name: str, *contents: object) -> Path:
    """A folder that is shared only by those who ask for the same contents."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    root = Path(os.environ.get("ATOMSMITH_CACHE") or user_cache / "atomsmith" / "arrays")
    digest = hashlib.sha256(ascii((VERSION, contents)).encode()).hexdigest()
    return root.expanduser().absolute() / f"{name}-{digest[:20]}"


def load(name: str, source: str, includes: Sequence[Path], compute_capability: str | None) -> ctypes.CDLL:
    """Builds for the CPU if there is no compute capability."""
    compiler, *flags = _host_command() if compute_capability is None else _cuda_command(compute_capability)
    rules = _RULES.format(command=ninja.escape(shlex.join([compiler, *flags])), library=_LIBRARY)
    # On nvcc's command line, a path would be split at its commas and then read by a shell.
    search_path = os.pathsep.join(filter(None, [*map(str, includes), os.environ.get("CPATH")]))
    folder = cache_entry(name, source, rules, search_path)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        _write_if_changed(folder / "kernel.cpp", source)
        _write_if_changed(folder / "build.ninja", rules)
        done = subprocess.run(
            [Path(ninja.BIN_DIR, "ninja"), "--quiet"],
            cwd=folder,
            env={**os.environ, "CPATH": search_path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode != 0:
            raise CompileError(f"{compiler} could not build {folder / 'kernel.cpp'}:\n{done.stdout}")
        return ctypes.CDLL(str(folder / _LIBRARY))


def _host_command() -> list[str]:
    name, *flags = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    return [_find(name, "install GCC or clang, or set CXX"), *flags, *_FLAGS, *_HOST_FLAGS]


def _cuda_command(compute_capability: str) -> list[str]:
    toolkit = os.environ.get("CUDA_HOME")
    name = str(Path(toolkit, "bin", "nvcc")) if toolkit else "nvcc"
    return [
        _find(name, "install the CUDA toolkit, and put nvcc on the path or set CUDA_HOME"),
        *["-x", "cu", f"-gencode=arch=compute_{compute_capability},code=sm_{compute_capability}"],
        *["--threads=2", "--no-device-link"],
        *_FLAGS,
        f"-Xcompiler={','.join(_HOST_FLAGS)}",
    ]


def _find(compiler: str, advice: str) -> str:
    path = shutil.which(compiler)
    if path is None:
        raise CompileError(f"the compiler `{compiler}` was not found; {advice}")
    return str(Path(path).absolute())


def _write_if_changed(path: Path, text: str) -> None:
    """To Ninja, a newer file is a changed one."""
    content = os.fsencode(text)
    if not path.exists() or path.read_bytes() != content:
        path.write_bytes(content)
