"""The headers of a spec, and the catalogue of what they hold."""

import functools
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from atomsmith.arrays._build import cache_entry
from atomsmith.errors import InputError
from atomsmith.resources import CATALOGUE, INCLUDE

SpecPath = str | os.PathLike[str]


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
    include_path: tuple[Path, ...]


def headers_of(spec: SpecPath | None) -> Headers:
    if spec is None:
        return _bundled()
    status = os.stat(spec)  # noqa: PTH116 - Every call comes here, and making a Path costs microseconds.
    return _generated(os.fspath(spec), (status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size))


@functools.cache
def _bundled() -> Headers:
    return _read(CATALOGUE.read_text(encoding="utf-8"), INCLUDE)


@functools.cache
def _generated(path: str, _version: tuple[int, ...]) -> Headers:
    # The generator takes half a second to start, which the bundled spec is spared.
    from atomsmith.emit import output
    from atomsmith.emit.render import render
    from atomsmith.spec import load_spec

    try:
        files = render(load_spec(Path(path)))
    except InputError as error:
        raise ValueError(str(error)) from None
    headers = {name: text for name, text in files.items() if name.startswith("include/")}
    folder = cache_entry("headers", headers)
    output.apply(output.compare(folder, headers))
    # The headers that a spec includes are looked for beside it.
    return _read(files[f"docs/{CATALOGUE.name}"], folder / "include", Path(path).absolute().parent)


def _read(catalogue: str, *include_path: Path) -> Headers:
    entries = json.loads(re.sub(r"(?m)^//.*", "", catalogue))
    return Headers(
        entries["namespace"],
        {name: Type(**entry) for name, entry in entries["types"].items()},
        {name: Operation(**entry) for name, entry in entries["operations"].items()},
        include_path,
    )
