"""The headers of a spec, and the catalogue of what they hold."""

import functools
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from atomsmith.arrays._compilers import version_of
from atomsmith.errors import InputError
from atomsmith.resources import BUNDLED_SPEC, CATALOGUE, INCLUDE, files_in

SpecPath = str | os.PathLike[str]
_BINDING = Path(__file__).with_name("binding.hpp")


@dataclass(frozen=True)
class Type:
    bits: int
    computed_in: str
    """The kind of number that a cell, or each of its components, is computed in."""
    cpp: str | None
    identifier: str
    lanes: int


@dataclass(frozen=True)
class Operation:
    """Each law lists the types on which it holds."""

    tag: str
    types: Sequence[str]
    associative: Sequence[str]
    commutative: Sequence[str]
    idempotent: Sequence[str]


@dataclass(frozen=True, eq=False)
class Headers:
    namespace: str
    types: Mapping[str, Type]
    operations: Mapping[str, Operation]
    files: Mapping[str, str]
    """By the names under which they are included."""
    search_path: tuple[Path, ...]
    """Where the headers that the spec names are looked for."""


_generated: dict[str, tuple[Headers, dict[str, tuple[int, ...]]]] = {}
"""With the version of each file of the spec."""


def headers_of(spec: SpecPath | None) -> Headers:
    if spec is None:
        return _bundled()
    path = os.fspath(spec)
    known = _generated.get(path)
    if known is None or any(version_of(file) != version for file, version in known[1].items()):
        known = _generated[path] = _generate(path)
    return known[0]


@functools.cache
def _bundled() -> Headers:
    files = {name: path.read_text(encoding="utf-8") for name, path in files_in(INCLUDE, [".hpp"]).items()}
    return _read(CATALOGUE.read_text(encoding="utf-8"), files)


def _generate(path: str) -> tuple[Headers, dict[str, tuple[int, ...]]]:
    versions = {path: version_of(path)}
    # The generator takes half a second to start, which the bundled spec is spared.
    from atomsmith.emit.render import render
    from atomsmith.spec import load_with_files

    try:
        spec, sources = load_with_files(Path(path))
        files = render(spec)
    except InputError as error:
        raise ValueError(str(error)) from None
    versions |= {
        str(file): version_of(file)
        for file in sources
        if not file.is_relative_to(BUNDLED_SPEC.parent / "spec")
    }
    headers = {
        name.removeprefix("include/"): text for name, text in files.items() if name.startswith("include/")
    }
    return _read(files[f"docs/{CATALOGUE.name}"], headers, Path(path).absolute().parent), versions


def _read(catalogue: str, files: dict[str, str], *search_path: Path) -> Headers:
    entries = json.loads(re.sub(r"(?m)^//.*", "", catalogue))
    return Headers(
        entries["namespace"],
        {name: Type(**entry) for name, entry in entries["types"].items()},
        {name: Operation(**entry) for name, entry in entries["operations"].items()},
        files | {_BINDING.name: _BINDING.read_text(encoding="utf-8")},
        search_path,
    )
