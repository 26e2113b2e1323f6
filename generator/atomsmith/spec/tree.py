"""A spec as a tree of text that remembers its positions, and the problems found in it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, NoReturn

from atomsmith.errors import InputError, unknown
from atomsmith.model import Code, Source

MAX_PROBLEMS = 100


@dataclass(unsafe_hash=True)
class SpecFile:
    path: Path
    label: str
    """Its path from the folder of the spec that was asked for."""
    layer: int
    """0 for the spec that was asked for, and one less for each step along `extends`. `include` keeps it."""
    bundled: bool
    version: int = field(default=0, compare=False)
    """Of the format. It is known once the file is parsed."""


class Location(NamedTuple):
    file: SpecFile
    line: int = 1
    column: int = 1


@dataclass
class Node:
    """Scalars stay text, because only the schema knows whether `0x10` is a number or C++."""

    value: str | list[Node] | dict[str, Node] | None
    location: Location
    keys: dict[str, Location] = field(default_factory=dict)

    @property
    def entries(self) -> dict[str, Node]:
        return self.value if isinstance(self.value, dict) else {}

    def entries_at(self, *path: str) -> dict[str, Node]:
        """Those of the mapping that these keys lead to; none if there is no such mapping."""
        entries = self.entries
        for step in path:
            entries = entries[step].entries if step in entries else {}
        return entries

    def plain(self) -> object:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value


class Problems:
    """Collects mistakes, so that one run reports them all."""

    def __init__(self) -> None:
        self._found: dict[tuple[Location, str], None] = {}
        self.files: list[Path] = []
        """Those that were read, in the order in which their mistakes are reported."""
        self.broken: set[str] = set()
        """Names of entries that were left out for a mistake. A mention of one is not a further mistake."""

    def __len__(self) -> int:
        return len(self._found)

    def add(self, location: Location, message: str) -> None:
        self._found[location, message] = None
        if len(self._found) >= MAX_PROBLEMS:
            raise InputError(f"{self._report()}\nstopped after {MAX_PROBLEMS} problems")

    def stop(self, location: Location, message: str) -> NoReturn:
        """Reports a mistake after which nothing more can be read."""
        self.add(location, message)
        raise InputError(self._report())

    def raise_if_any(self) -> None:
        if self._found:
            raise InputError(self._report())

    def _report(self) -> str:
        ranks = {path: rank for rank, path in enumerate(self.files)}
        found = sorted(self._found, key=lambda item: (ranks.get(item[0].file.path, 0), *item[0][1:]))
        lines = (f"{at.file.path}:{at.line}:{at.column}: {message}" for at, message in found)
        return "\n".join("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)


class Place(NamedTuple):
    """A cursor into the tree: `place / "types" / 0`. A step that leads nowhere stays on its parent."""

    node: Node
    problems: Problems
    key_location: Location
    path: tuple[str, ...] = ()

    def __truediv__(self, step: str | int) -> Place:
        value = self.node.value
        if isinstance(value, dict) and isinstance(step, str) and step in value:
            return Place(value[step], self.problems, self.node.keys[step], (*self.path, step))
        if isinstance(value, list) and isinstance(step, int) and step < len(value):
            return Place(value[step], self.problems, value[step].location, (*self.path, str(step)))
        if step == 0:  # A list of one may be written as its item.
            return self._replace(path=(*self.path, "0"))
        return self

    @property
    def layer(self) -> int:
        """Of the file that gave this value. A mapping belongs to the file that first had it."""
        return self.node.location.file.layer

    def quiet_if_bundled(self) -> Place:
        """For a bundled value that may name what a user's spec has dropped, which is no mistake."""
        return self._replace(problems=Problems()) if self.node.location.file.bundled else self

    def report(self, message: str) -> None:
        self.problems.add(self.node.location, message)

    def report_key(self, message: str) -> None:
        self.problems.add(self.key_location, message)

    def refers(self, what: str, name: str, known: Collection[str], *, key: bool = False) -> bool:
        """Whether `name`, which stands here as a value or as a key, is known. Reports it if not."""
        if name not in known and name not in self.problems.broken:
            (self.report_key if key else self.report)(unknown(what, name, known))
        return name in known

    def each_known(self, what: str, names: list[str], known: Collection[str]) -> tuple[str, ...]:
        """Those of the names listed here that are known, each once. Reports the others."""
        found = (name for index, name in enumerate(names) if (self / index).refers(what, name, known))
        return tuple(dict.fromkeys(found))

    def source(self) -> Source:
        file = self.node.location.file
        return Source(file.label, ".".join(self.path), file.bundled)

    def code(self, text: str) -> Code:
        return Code(text, self.source())
