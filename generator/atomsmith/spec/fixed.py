"""What the algorithms in the templates are built on, and a spec can therefore neither drop nor add to."""

from collections.abc import Collection

from atomsmith.errors import listing, unknown
from atomsmith.model import WIDTHS
from atomsmith.spec import schema
from atomsmith.spec.tree import Node, Place
from atomsmith.spec.types import BUILT_IN

_CLOSED = ("orders", "spaces", "primitives")
_SCOPES = ("system", "device", "block", "warp", "thread")
"""Those that the templates name."""

MAX_ENTRIES = {"operations": 1000, "types": 128, "rewrites": 100, "table_methods": 100, "scopes": 32}
"""The plan grows with the product of these, so the size of the file does not bound it."""
MAX_TARGETS = 61
"""For one back end. The preprocessor holds a target's forebears as the bits of one integer."""


def check_counts(root: Place, exempt: Collection[tuple[str, ...]]) -> None:
    """`exempt` holds the paths of entries that do not count."""
    limits = [(root / section, section, limit) for section, limit in MAX_ENTRIES.items()]
    backends = root / "backends"
    limits += [(backends / name / "targets", "targets", MAX_TARGETS) for name in backends.node.entries]
    for at, what, limit in limits:
        counted = [at.node.keys[name] for name in at.node.entries if (*at.path, name) not in exempt]
        if at.path[-1:] == (what,) and len(counted) > limit:
            root.problems.stop(counted[limit], f"over the limit of {limit} {what}")


class Fixed:
    """The orders, spaces and primitives. The bundled spec states them, and every other must agree with it."""

    def __init__(self, bundled: Node) -> None:
        self._tables = {section: bundled.entries[section].entries for section in _CLOSED}

    def refuse_additions(self, root: Place) -> None:
        """Removes from the tree the entries that it reports, so that they cause no further errors."""
        for section, allowed in self._tables.items():
            at = root / section
            for name in [name for name in at.node.entries if at.path and name not in allowed]:
                (at / name).report_key(f"a spec cannot add {section}: {unknown(section[:-1], name, allowed)}")
                root.problems.broken.add(name)
                del at.node.entries[name]

        at = root / "operations"
        for name in [name for name in at.node.entries if at.path and name in self._tables["primitives"]]:
            (at / name).report_key(f"`{name}` collides with the primitive of that name; choose another name")
            del at.node.entries[name]

    def check(self, document: schema.Document, root: Place) -> None:
        required: dict[str, Collection[str]] = {
            **self._tables,
            "scopes": _SCOPES,
            "types": [f"u{bits}" for bits in WIDTHS],
        }
        if absent := [section for section in (*required, "backends") if section not in root.node.entries]:
            root.problems.stop(
                root.node.location, f"the spec has no {listing(absent, 'or')}; add `extends: default`"
            )
        for section, names in required.items():
            present = {*getattr(document, section), *root.problems.broken}
            if missing := [name for name in names if name not in present]:
                (root / section).report_key(f"`{section}` must include {listing(missing)}")

        for name, order in document.orders.items():
            fixed = schema.Order.model_validate(self._tables["orders"][name].plain())
            for key in ("acquires", "releases"):
                if getattr(order, key) != getattr(fixed, key):
                    (root / "orders" / name / key).report(f"ISO C++ fixes what `{name}` means")
        for name, space in document.spaces.items():
            if space.within != schema.Region.model_validate(self._tables["spaces"][name].plain()).within:
                (root / "spaces" / name / "within").report(f"the hardware fixes where `{name}` lies")
        _check_built_in_types(document, root)


def _check_built_in_types(document: schema.Document, root: Place) -> None:
    for name, type_ in document.types.items():
        if type_.kind in BUILT_IN and type_.bits in WIDTHS:
            expected = f"{'i' if type_.kind == 'signed' else type_.kind[0]}{type_.bits}"
            if name != expected:
                (root / "types" / name).report_key(
                    f"the built-in {type_.kind} type of {type_.bits} bits is named `{expected}`; "
                    "give a type of your own `stored_as` and `cpp`"
                )
                root.problems.broken.add(name)
    for name in root.problems.broken:
        if name in document.types and document.types[name].kind in BUILT_IN:
            del document.types[name]
