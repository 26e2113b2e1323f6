"""Parses YAML into a tree. It works on the parser's events, so no tag can construct anything."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from atomsmith.spec.tree import Location, Node, Problems, SpecFile

# Each limit is for a spec together with the files that it extends and includes.
MAX_BYTES = 512 * 1024
MAX_DEPTH = 32
MAX_VALUES = 35_000
MAX_EXPANDED_VALUES = 100_000
MAX_EXPANDED_CHARACTERS = 2_000_000

_NULLS = {"", "~", "null", "Null", "NULL"}
_STANDARD_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "seq", "map")}
_QUOTE = "put the value in quotes"
_HINTS = {
    "mapping values are not allowed": f"if this line holds `: ` in its text, {_QUOTE}; else check its indent",
    "'\\t'": "YAML is indented and separated with spaces, not tabs",
    "cannot start any token": _QUOTE,
    "alphabetic or numeric": f"if it starts with `*` or `&`, {_QUOTE}",
    "chomping or indentation": f"if it starts with `>` or `|`, {_QUOTE}",
    "expected ',' or": f"close the bracket or, if the text holds `: ` or a bracket, {_QUOTE}",
    "unknown escape": "use single quotes around text with a backslash",
    "expected <block end>": "check the indent and the quotes",
}


def _events_of(text: str) -> Iterator[Any]:
    yield from YAML(typ="safe", pure=True).parse(text)


@cache
def _bundled_events(text: str) -> tuple[Any, ...]:
    """Scanning takes most of a load, and nearly every spec extends the same files."""
    return tuple(_events_of(text))


class Parser:
    """Parses the files of one spec, and holds them to the limits."""

    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._written = self._values = self._characters = self._deepest = 0

    def parse(self, text: str, file: SpecFile) -> Node:
        self._file = file
        self._anchors: dict[str, tuple[Node, int, int, int]] = {}
        self._last = Location(file)
        self._events = self._read_events(text)
        next(self._events)
        if isinstance(next(self._events), events.StreamEndEvent):
            return Node(None, Location(file))
        root = self._node(next(self._events), depth=0)
        next(self._events)
        for event in self._events:
            if isinstance(event, events.NodeEvent) and getattr(event, "value", None) != "":
                self._problems.stop(self._last, "a spec is one YAML document, but a second one starts here")
        return root

    def _read_events(self, text: str) -> Iterator[Any]:
        try:
            for event in _bundled_events(text) if self._file.bundled else _events_of(text):
                self._last = self._locate(event.start_mark)
                self._written += not isinstance(event, events.CollectionEndEvent)
                if self._written > MAX_VALUES:
                    self._problems.stop(self._last, f"the spec is over the limit of {MAX_VALUES:,} values")
                yield event
        except MarkedYAMLError as error:
            self._problems.stop(
                self._locate(error.problem_mark or error.context_mark), _describe(error, text)
            )
        except ReaderError as error:
            before = text[: error.position].split("\n")
            self._problems.stop(
                Location(self._file, len(before), len(before[-1]) + 1),
                f"YAML does not allow the character U+{error.character:04X}; save the file as UTF-8 text",
            )
        except (AssertionError, OverflowError, ValueError) as error:
            # The scanner's answer to `%YAML 1.3`, and to an escape beyond Unicode.
            self._problems.stop(self._last, f"invalid YAML after this point: {error}")

    def _locate(self, mark: Any) -> Location:
        return Location(self._file, mark.line + 1, mark.column + 1)

    def _count(self, at: Location, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            self._problems.stop(at, f"nesting is over the limit of {MAX_DEPTH} levels")
        if self._values > MAX_EXPANDED_VALUES:
            self._problems.stop(at, f"aliases expand past the limit of {MAX_EXPANDED_VALUES:,} values")
        if self._characters > MAX_EXPANDED_CHARACTERS:
            self._problems.stop(
                at, f"aliases expand past the limit of {MAX_EXPANDED_CHARACTERS:,} characters"
            )

    def _node(self, event: Any, depth: int) -> Node:
        at = self._locate(event.start_mark)
        if isinstance(event, events.AliasEvent):
            return self._alias(event.anchor, at, depth)
        if event.tag is not None and event.tag not in _STANDARD_TAGS:
            self._problems.add(
                at, f"YAML tags are not allowed; if this is text that starts with `!`, {_QUOTE}"
            )

        self._anchors.pop(event.anchor, None)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = depth
        self._count(at, 1, len(getattr(event, "value", "")), depth)
        if isinstance(event, events.ScalarEvent):
            is_null = event.style is None and event.tag is None and event.value in _NULLS
            node = Node(None if is_null else event.value, at)
        elif isinstance(event, events.SequenceStartEvent):
            node = Node(list(self._children(depth)), at)
        else:
            node = self._mapping(at, list(self._children(depth)))
        if event.anchor is not None:
            size = (self._values - values, self._characters - characters, self._deepest - depth)
            self._anchors[event.anchor] = (node, *size)
        self._deepest = max(self._deepest, deepest)
        return node

    def _alias(self, anchor: str, at: Location, depth: int) -> Node:
        if anchor not in self._anchors:
            self._problems.stop(
                at,
                f"no anchor `&{anchor}` ends before this alias; if it is text, {_QUOTE}",
            )
        node, values, characters, height = self._anchors[anchor]
        self._count(at, values, characters, depth + height)
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _mapping(self, at: Location, children: list[Node]) -> Node:
        written: dict[str, Location] = {}
        entries: dict[str, Node] = {}
        keys: dict[str, Location] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                self._problems.add(key.location, f"a key must be a name; if this is part of a text, {_QUOTE}")
            elif key.value in written:
                first = written[key.value].line
                self._problems.add(key.location, f"duplicate key `{key.value}`, first given on line {first}")
            elif key.value == "<<":
                written[key.value] = key.location
                for merged in value.value if isinstance(value.value, list) else [value]:
                    if not isinstance(merged.value, dict):
                        self._problems.add(key.location, "`<<` merges a mapping or a list of mappings")
                    for name, node in merged.entries.items():
                        entries.setdefault(name, node)
                        keys.setdefault(name, merged.keys[name])
            else:
                written[key.value] = keys[key.value] = key.location
                entries[key.value] = value
        return Node(entries, at, keys)


def _describe(error: MarkedYAMLError, text: str) -> str:
    message = f"invalid YAML: {error.problem}"
    if error.context and error.context_mark:
        message += f" {error.context} from line {error.context_mark.line + 1}"
    hint = next((hint for symptom, hint in _HINTS.items() if symptom in message), None)
    if pasted := re.search(r"(?m)^ *(?:\w+:)?(\xa0|```)", text):
        what = "a Markdown fence" if pasted[1] == "```" else "a no-break space in place of a space"
        line = text.count("\n", 0, pasted.start()) + 1
        hint = f"line {line} has {what}"
    return f"{message}; {hint}" if hint else message
