"""Reads a spec and those that it extends, and merges them into one tree."""

import os
from pathlib import Path

from atomsmith.errors import InputError
from atomsmith.loader.document import MAX_BYTES, Parser
from atomsmith.loader.scalars import parse_integer
from atomsmith.loader.tree import Location, Node, Problems, SpecFile
from atomsmith.resources import BUNDLED_SPEC, VERSION

SPEC_VERSION = 1
MAX_FILES = 16

OTHERWISE = "otherwise"
"""In a mapping by type, the key for the types that no other key matches."""

_BY_TYPE = {("operations", "result"), ("operations", "algebra"), ("operations", "identity")}
_BY_TYPE |= {("rewrites", "operand")}
_TYPE_LAYOUT = {"kind", "bits", "stored_as", "computed_as", "decode", "encode", "element", "lanes"}


def read_chain(path: Path, problems: Problems) -> list[Node]:
    """The tree of each file, from the one at `path` to the one that extends nothing."""
    parser = Parser(problems)
    bundled_text = BUNDLED_SPEC.read_text(encoding="utf-8")
    folder = path.resolve().parent
    chain: list[Node] = []
    room = MAX_BYTES
    mention: Location | None = None
    while True:
        text = _read(path, room, mention, problems)
        room -= len(text.encode())
        bundled = text.replace("\r\n", "\n") == bundled_text
        label = BUNDLED_SPEC.name if bundled else Path(os.path.relpath(path.resolve(), folder)).as_posix()
        root = parser.parse(text, SpecFile(path, label, -len(chain), bundled))
        _check_version(root, problems)
        chain.append(root)

        parent = root.entries.get("extends")
        if parent is None:
            return chain
        mention = parent.location
        if not isinstance(parent.value, str) or not parent.value.isprintable():
            problems.stop(mention, "`extends` is `default`, or one path relative to this file")
        path = BUNDLED_SPEC if parent.value == "default" else path.parent / parent.value
        paths = [node.location.file.path for node in chain]
        if os.path.realpath(path) in map(os.path.realpath, paths):
            problems.stop(mention, f"cycle of `extends`: {' -> '.join(map(str, [*paths, path]))}")
        if len(chain) == MAX_FILES:
            problems.stop(mention, f"the chain of `extends` is over the limit of {MAX_FILES} files")


def _read(path: Path, room: int, mention: Location | None, problems: Problems) -> str:
    file = SpecFile(path, path.name, 0, bundled=False)
    try:
        with path.open("rb") as stream:
            data = stream.read(room + 1)
    except OSError as error:
        if mention is None:
            raise InputError(f"{path}: cannot read the spec: {error.strerror}") from None
        hint = "" if path.suffix else "; did you mean `default`, the bundled spec?"
        problems.stop(mention, f"cannot read {path}: {error.strerror}{hint}")
    if len(data) > room:
        limit = f"{MAX_BYTES // 1024} KiB"
        problems.stop(Location(file), f"the spec, with those that it extends, is over the limit of {limit}")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].split(b"\n")
        problems.stop(Location(file, len(before), len(before[-1]) + 1), "not UTF-8; save the file as UTF-8")


def _check_version(root: Node, problems: Problems) -> None:
    if not isinstance(root.value, dict):
        found = "is empty" if root.value is None else "is not a mapping"
        problems.stop(root.location, f"the spec {found}; start it with `version: 1` and `extends: default`")
    version = root.entries.get("version")
    if version is None:
        problems.add(root.location, f"missing key `version`; add `version: {SPEC_VERSION}`")
        return
    try:
        number = parse_integer(version.value)
    except ValueError:
        number = 0
    if number > SPEC_VERSION:
        problems.stop(
            version.location,
            f"version {number} is newer than atomsmith {VERSION}, which reads version {SPEC_VERSION}; "
            "upgrade atomsmith",
        )
    if number < 1:
        problems.add(version.location, f"`version` must be {SPEC_VERSION}")


def merge_chain(chain: list[Node], problems: Problems) -> Node:
    """Mappings merge key by key, at every depth. A list or a scalar replaces the one that it meets."""
    merged = Node({}, chain[0].location)
    for root in reversed(chain):
        # A section whose entries are all commented out is empty, and changes nothing.
        sections = {
            key: node
            for key, node in root.entries.items()
            if (node.value is not None or key == "namespace") and key not in ("version", "extends")
        }
        merged = _merge(merged, Node(sections, root.location, root.keys), (), problems)
    return merged


def _is_pinned(path: tuple[str, ...]) -> bool:
    """Whether inherited instructions rely on this value. Repeating it as it is does not count as a change."""
    return path[:3:2] == ("operations", "result") or _fixed_part_of(path) is not None


def _fixed_part_of(path: tuple[str, ...]) -> str | None:
    """The kind of entry whose other keys would be wrong if this one changed."""
    match path:
        case ("types", _, key) if key in _TYPE_LAYOUT:
            return "type"
        case ("rewrites", _, "algorithm" | "operations" | "using"):
            return "rewrite"
        case ("backends", _, "instructions", _, "operation"):
            return "instruction"
    return None


def _merge(old: Node, new: Node, path: tuple[str, ...], problems: Problems) -> Node:
    if not isinstance(new.value, dict):
        return old if _is_pinned(path) and old.plain() == new.plain() else new
    if not isinstance(old.value, dict):
        if len(path) != 3 or path[::2] not in _BY_TYPE:
            return new
        old = Node({OTHERWISE: old}, old.location, {OTHERWISE: old.location})

    entries, keys = dict(old.entries), dict(old.keys)
    for key, node in new.value.items():
        before = entries.get(key)
        after = node if before is None else _merge(before, node, (*path, key), problems)
        if (kind := _fixed_part_of((*path, key))) and after is not before:
            problems.add(
                new.keys[key],
                f"the `{key}` of the inherited {kind} `{path[-1]}` cannot change, since the rest of the "
                "spec relies on it; add one under a new name",
            )
            continue
        entries[key] = after
        if after is not before:
            keys[key] = new.keys[key]
    return Node(entries, old.location, keys)
