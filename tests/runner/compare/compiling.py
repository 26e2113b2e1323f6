"""Compiles a source for one side. Each step is cached by its input."""

import functools
import gzip
import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

from runner.compare import functions
from runner.compare.functions import Function, digest
from runner.compare.sources import Source
from runner.environment import TOOLCHAINS


class CompileError(Exception):
    pass


@functools.cache
def find(program: str) -> str | None:
    places = (None, TOOLCHAINS / "base/bin", TOOLCHAINS / "cuda13/bin")
    return next(filter(None, (shutil.which(program, path=place) for place in places)), None)


def programs_for(source: Source) -> list[str]:
    return [source.command[0], "c++filt", *([source.assembler[0], "nvdisasm"] if source.assembler else [])]


def _run(program: str, *arguments: str | Path, folder: Path | None = None) -> str:
    command = [find(program) or program, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        errors = [line for line in done.stderr.splitlines() if re.search("error|fatal", line)]
        raise CompileError(errors[0] if errors else f"{program} ended with {done.returncode}")
    return done.stdout


@functools.cache
def _version(program: str) -> str:
    return _run(program, "--version")


@dataclass(frozen=True)
class Cache:
    folder: Path

    def get(self, key: object, make: Callable[[], str]) -> str:
        path = self.folder / f"{digest(key)}.gz"
        if not path.exists():
            content = gzip.compress(make().encode(), compresslevel=1)
            self.folder.mkdir(parents=True, exist_ok=True)
            # No other run must see half a file.
            with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as partial:
                partial.write(content)
            Path(partial.name).replace(path)
        return gzip.decompress(path.read_bytes()).decode()


class Side:
    """A folder with the sources and with one commit's headers."""

    def __init__(self, name: str, folder: Path, cache: Cache) -> None:
        self.name, self.folder, self.cache = name, folder, cache
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        self.content = digest([(str(path.relative_to(folder)), path.read_bytes()) for path in files])

    def assembly(self, source: Source) -> str:
        """The compiler's output, which for NVIDIA is PTX."""
        how = (source.command, source.file, _version(source.command[0]))
        tokens = self.cache.get(("tokens", how, self.content), lambda: self._preprocessed(source))
        return self.cache.get(("assembly", how, tokens), lambda: self._compiled(source))

    def _preprocessed(self, source: Source) -> str:
        """A digest that comments, paths and the headers that the source does not include leave alone."""
        command = [word for word in source.command if word not in ("-S", "-ptx")]
        lines = _run(*command, "-E", source.file, folder=self.folder).splitlines()
        return digest([line.strip() for line in lines if line.strip() and not re.match(r"# \d", line)])

    def _compiled(self, source: Source) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch, "output")
            _run(*source.command, source.file, "-o", output, folder=self.folder)
            return output.read_text(encoding="utf-8", errors="replace")


def with_neutral_names(assembly: str, source: Source) -> tuple[str, dict[str, str]]:
    """For PTX, the text with a number for each C++ name that it defines, and the names by their numbers.

    ptxas takes functions in the order of their names, so a new name alone changes registers and lengths.
    """
    if not source.assembler:
        return assembly, {}
    mangled = re.compile(r"(?<![A-Za-z0-9])_Z\w+?(?=(_param_\d+)?\b)")
    undefined = re.findall(r"^\.extern \.func\s+(?:\(.*?\)\s*)?(\w+)", assembly, re.MULTILINE)
    numbers = {name: name for name in undefined}
    text = mangled.sub(lambda name: numbers.setdefault(name[0], f"symbol{len(numbers):07}"), assembly)
    return text, {number: name for name, number in numbers.items()}


def _disassembled(ptx: str, assembler: list[str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "code.ptx").write_text(ptx, encoding="utf-8")
        _run(*assembler, "code.ptx", "-o", "code.cubin", folder=folder)
        return _run("nvdisasm", "code.cubin", folder=folder)


def machine_code(assembly: str, source: Source, cache: Cache) -> list[Function]:
    tools = (source.assembler, [_version(program) for program in programs_for(source)])

    def parsed() -> str:
        text, names = with_neutral_names(assembly, source)
        if source.assembler:
            sass = cache.get(("sass", text, tools), functools.partial(_disassembled, text, source.assembler))
            text = re.sub(r"symbol\d{7}", lambda number: names[number[0]], sass)
        return json.dumps([astuple(function) for function in functions.functions_of(text, source.isa)])

    key = ("functions", assembly, tools, [Path(file).read_bytes() for file in (functions.__file__, __file__)])
    return [Function(*fields) for fields in json.loads(cache.get(key, parsed))]
