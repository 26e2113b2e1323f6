"""Entries that are `optional`: a spec can gain them without breaking one that extends it."""

from atomsmith.spec.scalars import parse_flag
from atomsmith.spec.tree import Node


def is_optional(entry: Node) -> bool:
    """For use before the tree's shape is checked, which is where a bad value is reported."""
    flag = entry.entries.get("optional")
    try:
        return flag is not None and parse_flag(flag.value)
    except ValueError:
        return False


def is_redefined(inherited: Node, entry: Node, section: tuple[str, ...]) -> bool:
    """Whether an entry stands by itself. It then replaces an optional one of its name, with no merging."""
    match section:
        case ("types",):
            defining = {"kind", "stored_as"}
        case ("operations",):
            defining = {"result"}
        case ("backends", _, "instructions"):
            defining = {"operation"}
        case _:
            return False
    return is_optional(inherited) and not defining.isdisjoint(entry.entries)


def drop_displaced_operations(inherited: Node, later: Node) -> None:
    """Removes each optional operation whose name a later spec has taken as the `tag` of another."""
    if "operations" not in inherited.entries or "operations" not in later.entries:
        return
    operations, added = inherited.entries["operations"].entries, later.entries["operations"].entries
    for entry in added.values():
        tag = entry.entries["tag"].value if "tag" in entry.entries else None
        if isinstance(tag, str) and tag in operations and tag not in added and is_optional(operations[tag]):
            del operations[tag]
