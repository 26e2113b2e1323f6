"""Keeps compiled kernels by their content.

An entry is a folder for one source with its headers and flags. It has a record for each compiler that has
built it, which gives the digests of the library and of the user's headers.
"""

import contextlib
import ctypes
import fcntl
import hashlib
import json
import os
import platform
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from atomsmith.arrays import _compilers
from atomsmith.arrays._compilers import CompileError, Compiler, digest_of


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    headers: Mapping[str, str]
    """The library's own, by the names under which they are included."""
    search_path: Sequence[Path]
    compute_capability: str | None
    """None for the CPU."""


@dataclass(frozen=True)
class Built:
    library: Path
    users_headers: Sequence[Path]


def folder() -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return (
        Path(os.environ.get("ATOMSMITH_CACHE") or user_cache / "atomsmith" / "arrays").expanduser().absolute()
    )


def load(source: Source) -> tuple[ctypes.CDLL, Sequence[Path]]:
    """The library, and the user's headers that went into it."""
    try:
        built = provide(source)
    except OSError:
        # The cache cannot be written. Another compiler's kernel will do, or else one for this process alone.
        if (found := _find(_entry(folder(), source), "*", source)) is None:
            with _temporary(None) as private:
                built = provide(source, private)
                return ctypes.CDLL(str(built.library)), built.users_headers
        built = found
    return ctypes.CDLL(str(built.library)), built.users_headers


def provide(source: Source, root: Path | None = None) -> Built:
    """Builds it unless the cache has it."""
    entry = _entry(root or folder(), source)
    try:
        compiler = _compilers.find(for_gpu=source.compute_capability is not None)
    except CompileError:
        if found := _find(entry, "*", source):
            return found
        raise
    record = compiler.identity()
    if found := _find(entry, record, source):
        return found
    entry.mkdir(parents=True, exist_ok=True)
    with (entry / "lock").open("a") as lock:
        # Unlike flock, this is not inherited by a child, which would then wait for itself.
        fcntl.lockf(lock, fcntl.LOCK_EX)
        return _find(entry, record, source) or _build(entry, record, source, compiler)


def _entry(root: Path, source: Source) -> Path:
    flags = _compilers.flags_for(source.compute_capability)
    contents = json.dumps([platform.machine(), flags, source.text, sorted(source.headers.items())])
    return root / f"{source.name}-{hashlib.sha256(contents.encode()).hexdigest()[:20]}"


def _search_path(source: Source) -> list[Path]:
    from_variable = filter(None, os.environ.get("CPATH", "").split(os.pathsep))
    return [*source.search_path, *(Path(name).absolute() for name in from_variable)]


def _locate(header: str, source: Source) -> Path:
    """Where the compiler would find it now."""
    places = (place / header for place in _search_path(source))
    return next(filter(Path.exists, places), Path(header))


def _find(entry: Path, records: str, source: Source) -> Built | None:
    for path in sorted(entry.glob(f"{records}.json")):
        # Whatever is missing or damaged is built again.
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(path.read_bytes())
            library = entry / f"{record['library']}.so"
            headers = {_locate(name, source): digest for name, digest in record["headers"]}
            if all(
                digest_of(file) == digest for file, digest in {library: record["library"], **headers}.items()
            ):
                return Built(library, list(headers))
    return None


def _build(entry: Path, record: str, source: Source, compiler: Compiler) -> Built:
    flags = _compilers.flags_for(source.compute_capability)
    with _temporary(entry) as work:
        names = compiler.build(
            work, flags, {**source.headers, _compilers.SOURCE: source.text}, _search_path(source)
        )
        headers = [_locate(name, source) for name in names]
        # A process loads a path only once, so new code must have a new name.
        digest = digest_of(work / _compilers.LIBRARY)
        library = (work / _compilers.LIBRARY).replace(entry / f"{digest}.so")
        contents = {"library": digest, "headers": list(zip(names, map(digest_of, headers), strict=True))}
        (work / "record").write_text(json.dumps(contents), encoding="utf-8")
        (work / "record").replace(entry / f"{record}.json")
    return Built(library, headers)


@contextlib.contextmanager
def _temporary(parent: Path | None) -> Iterator[Path]:
    """A `TemporaryDirectory` would also be removed by any child that exits meanwhile."""
    path = Path(tempfile.mkdtemp(dir=parent))
    try:
        yield path
    finally:
        shutil.rmtree(path)
