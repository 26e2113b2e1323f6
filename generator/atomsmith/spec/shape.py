"""Checks a tree against the schema, and sets aside what does not fit so that the rest can be checked."""

from typing import Any

from pydantic import ValidationError

from atomsmith.errors import unknown
from atomsmith.spec.schema import Document, MissingKeyError, UnknownKeysError
from atomsmith.spec.tree import Place

_Path = tuple[str | int, ...]
_COMMA_HINT = "; if it is the rest of the value before it, put that value in quotes"


def check_shape(root: Place) -> Document:
    data: Any = root.node.plain()
    misspelt: set[tuple[_Path, str]] = set()
    while True:
        try:
            return Document.model_validate(data)
        except ValidationError as failure:
            errors = failure.errors(include_url=False)

        broken: list[_Path] = []
        for error in errors:
            path, place = error["loc"], root
            for step in path:
                place /= step
            cause = error.get("ctx", {}).get("error")
            if isinstance(cause, UnknownKeysError):
                for key in cause.keys:
                    message = unknown("key", key, cause.known)
                    if (place / key).node.value is None and not key.isidentifier():
                        message = f"unknown key `{key}`{_COMMA_HINT}"
                    (place / key).report_key(message)
                    meant = [known for known in cause.known if message.endswith(f"mean `{known}`?")]
                    value = error["input"].pop(key)
                    for known in meant:
                        misspelt.add((path, known))
                        error["input"].setdefault(known, value)
                continue
            broken.append(path)
            if error["type"] == "missing" or isinstance(cause, MissingKeyError):
                place.report_key(f"`{'.'.join(place.path)}` lacks the key `{cause or path[-1]}`")
            elif path and (path[:-1], path[-1]) not in misspelt:
                message = (
                    str(cause) if cause else f"`{place.path[-1]}` must be a mapping, as in `name: value`"
                )
                on_key = path[-1] == "[key]" or place.node.value is None
                (place.report_key if on_key else place.report)(message)
        for path in broken:
            _set_aside(data, path, root)


def _set_aside(data: Any, path: _Path, root: Place) -> None:
    """Removes the named entry that holds a mistake, or just the key if nothing else depends on that."""
    if path[0] == "operations" and path[2:3] in (("algebra",), ("doc",), ("includes",)):
        data["operations"].get(path[1], {}).pop(path[2], None)
        return
    depth = 1 if path[0] in ("namespace", "keep") else 4 if path[0] == "backends" else 2
    if len(path) < depth or (depth == 4 and path[2] not in ("targets", "scopes", "instructions", "errata")):
        root.problems.raise_if_any()
    *parents, name = path[:depth]
    for step in parents:
        data = data[step]
    data.pop(name, None)
    root.problems.broken.add(str(name))
