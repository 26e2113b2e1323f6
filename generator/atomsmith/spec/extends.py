"""Merges a spec and those that it extends into one tree."""

from atomsmith.spec.tree import Node, Problems

OTHERWISE = "otherwise"
"""In a mapping by type, the key for the types that no other key matches."""

_BY_TYPE = {("operations", "result"), ("operations", "algebra"), ("operations", "identity")}
_BY_TYPE |= {("operations", "tolerance"), ("rewrites", "operand")}
_GO_WITH_TEMPLATES = ("when", "switches", "borrows", "errata")
_TYPE_LAYOUT = {"kind", "bits", "stored_as", "computed_as", "decode", "encode", "element", "lanes"}
_TYPE_LAYOUT |= {"fields", "alignment"}


def merge_chain(chain: list[Node], problems: Problems) -> Node:
    """Mappings merge key by key, at every depth. A list or a scalar replaces the one that it meets."""
    merged = Node({}, chain[0].location)
    for root in reversed(chain):
        merged = _merge(merged, sections_of(root), (), problems)
    return merged


def sections_of(root: Node) -> Node:
    """What a file adds to the spec. A section whose entries are all commented out changes nothing."""
    sections = {
        key: node
        for key, node in root.entries.items()
        if (node.value is not None or key == "namespace") and key not in ("version", "extends", "include")
    }
    return Node(sections, root.location, root.keys)


def take_from_bundled(tree: Node, bundled: Node, problems: Problems) -> None:
    """Gives each bundled back end what its templates rely on, also in a spec that does not extend them."""
    entries = tree.entries_at("backends")
    for name, original in bundled.entries["backends"].entries.items():
        if name in entries:
            given = {key: original.entries[key] for key in _GO_WITH_TEMPLATES if key in original.entries}
            base = Node(given, entries[name].location, original.keys)
            entries[name] = _merge(base, entries[name], ("backends", name), problems)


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
    if _fixed_part_of(path) and list(old.entries) == list(new.entries) and old.plain() == new.plain():
        return old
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
