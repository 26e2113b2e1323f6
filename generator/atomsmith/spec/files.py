"""Reads the files of a spec: the one that was asked for, those that it extends, and what each includes."""

import os
import posixpath
from pathlib import Path

from atomsmith.errors import InputError
from atomsmith.resources import BUNDLED_SPEC, VERSION
from atomsmith.spec.document import MAX_BYTES, Parser
from atomsmith.spec.extends import sections_of
from atomsmith.spec.scalars import parse_integer
from atomsmith.spec.tree import Location, Node, Problems, SpecFile

SPEC_VERSION = 2
MAX_FILES = 16
MAX_INCLUDES = 64
BUNDLED_FILES = {BUNDLED_SPEC, *BUNDLED_SPEC.with_suffix("").rglob("*.yaml")}


def read_chain(path: Path, problems: Problems, layer: int = 0) -> list[Node]:
    """The tree of each spec, with what it includes, from that at `path` to the one that extends nothing."""
    reader = _Reader(problems)
    chain: list[Node] = []
    label = path.name
    mention: Location | None = None
    while True:
        root = reader.read(SpecFile(path, label, layer - len(chain), False), BUNDLED_SPEC.name, mention)
        chain.append(reader.with_includes(root))

        parent = root.entries.get("extends")
        if parent is None:
            return chain
        mention = parent.location
        if not isinstance(parent.value, str) or not parent.value.isprintable():
            problems.stop(mention, "`extends` is `default`, or one path relative to this file")
        path = BUNDLED_SPEC if parent.value == "default" else path.parent / parent.value
        label = _beside(label, parent.value)
        paths = [node.location.file.path for node in chain]
        if os.path.realpath(path) in map(os.path.realpath, paths):
            problems.stop(mention, f"cycle of `extends`: {' -> '.join(map(str, [*paths, path]))}")
        if len(chain) == MAX_FILES:
            problems.stop(mention, f"the chain of `extends` is over the limit of {MAX_FILES} files")


def _beside(label: str, name: str) -> str:
    """Works on the text alone, since no relative path leads to another drive of Windows."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(label), name))


class _Reader:
    """Holds the files of one spec, together, to the limits."""

    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._parser = Parser(problems)
        self._room = MAX_BYTES
        self._includes = 0

    def read(self, file: SpecFile, bundled_name: str, mention: Location | None) -> Node:
        """A file counts as bundled if it has the text of the generator's own `bundled_name`."""
        self._problems.files.append(file.path)
        text = self._text(file, mention)
        original = BUNDLED_SPEC.parent / bundled_name
        if original in BUNDLED_FILES and text.replace("\r\n", "\n") == original.read_text(encoding="utf-8"):
            file = SpecFile(file.path, bundled_name, file.layer, bundled=True)
        root = self._parser.parse(text, file)
        file.version = _version_of(root, self._problems)
        return root

    def with_includes(self, root: Node) -> Node:
        listed = root.entries.get("include")
        if listed is None or listed.value is None:
            return root
        whole = Node({}, root.location)
        for item in listed.value if isinstance(listed.value, list) else [listed]:
            whole = self._unite(whole, sections_of(self._included(item)))
        return self._unite(whole, sections_of(root))

    def _included(self, item: Node) -> Node:
        name, at = item.value, item.location
        if not isinstance(name, str) or not name.isprintable():
            self._problems.stop(at, "`include` lists paths relative to this file")
        self._includes += 1
        if self._includes > MAX_INCLUDES:
            self._problems.stop(at, f"the spec is over the limit of {MAX_INCLUDES} included files")
        path = at.file.path.parent / name
        if BUNDLED_SPEC.parent / name in BUNDLED_FILES and not path.exists():
            path = BUNDLED_SPEC.parent / name
        if os.path.realpath(path) == os.path.realpath(at.file.path):
            self._problems.stop(at, "a file cannot include itself")
        root = self.read(SpecFile(path, _beside(at.file.label, name), at.file.layer, False), name, at)
        for key in ("extends", "include"):
            if key in root.entries:
                self._problems.add(
                    root.keys[key], f"an included file cannot have `{key}`; move it to {at.file.path}"
                )
        return root

    def _unite(self, first: Node, second: Node) -> Node:
        """Files of one layer are read as if they were one, so neither may replace a value of the other."""
        entries, keys = dict(first.entries), dict(first.keys)
        for key, node in second.entries.items():
            if key not in entries:
                entries[key], keys[key] = node, second.keys[key]
            elif isinstance(node.value, dict) and isinstance(entries[key].value, dict):
                entries[key] = self._unite(entries[key], node)
            else:
                earlier = f"{keys[key].file.path}:{keys[key].line}"
                self._problems.add(
                    second.keys[key], f"`{key}` is also given at {earlier}; to change a value, use `extends`"
                )
        return Node(entries, first.location, keys)

    def _text(self, file: SpecFile, mention: Location | None) -> str:
        try:
            with file.path.open("rb") as stream:
                data = stream.read(self._room + 1)
        except OSError as error:
            if mention is None:
                raise InputError(f"{file.path}: cannot read the spec: {error.strerror}") from None
            hint = "" if file.path.suffix else "; did you mean `default`, the bundled spec, under `extends`?"
            self._problems.stop(mention, f"cannot read {file.path}: {error.strerror}{hint}")
        if len(data) > self._room:
            self._problems.stop(
                Location(file),
                f"the spec, with all of its files, is over the limit of {MAX_BYTES // 1024} KiB",
            )
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            before = error.object[: error.start].split(b"\n")
            at = Location(file, len(before), len(before[-1]) + 1)
            self._problems.stop(at, "not UTF-8; save the file as UTF-8")
        self._room -= len(text.encode())
        return text


def _version_of(root: Node, problems: Problems) -> int:
    if not isinstance(root.value, dict):
        found = "is empty" if root.value is None else "is not a mapping"
        problems.stop(
            root.location, f"the spec {found}; start it with `version: {SPEC_VERSION}` and `extends: default`"
        )
    version = root.entries.get("version")
    if version is None:
        problems.add(root.location, f"missing key `version`; add `version: {SPEC_VERSION}`")
        return SPEC_VERSION
    try:
        number = parse_integer(version.value)
    except ValueError:
        number = 0
    if number > SPEC_VERSION:
        problems.stop(
            version.location,
            f"version {number} is newer than atomsmith {VERSION}, which reads up to version {SPEC_VERSION}; "
            "upgrade atomsmith",
        )
    if number < 1:
        problems.add(version.location, f"`version` must be {SPEC_VERSION}, or 1 for an older spec")
    return number
