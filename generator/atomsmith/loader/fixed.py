"""What the algorithms in the templates are built on, and a spec can therefore neither drop nor add to."""

from collections.abc import Collection

from atomsmith.errors import listing, unknown
from atomsmith.loader import schema
from atomsmith.loader.backends import BACKENDS
from atomsmith.loader.tree import Place
from atomsmith.loader.types import BUILT_IN, WIDTHS

_ORDERS = {  # Whether each acquires, and whether it releases.
    "relaxed": (False, False),
    "acquire": (True, False),
    "release": (False, True),
    "acq_rel": (True, True),
    "seq_cst": (True, True),
}
_SPACES = {"generic": None, "global": None, "shared": None, "device_memory": "global"}
_PRIMITIVES = ("load", "store", "exchange", "compare_exchange")
_SCOPES = ("system", "device", "block", "warp", "thread")

MAX_ENTRIES = {"operations": 1000, "types": 128, "rewrites": 100, "scopes": 32}
"""The plan grows with the product of these, so the size of the file does not bound it."""
MAX_TARGETS = 60
"""For one back end. The preprocessor holds a target's forebears as the bits of one integer."""


def check_counts(root: Place) -> None:
    limits = [(root / section, section, limit) for section, limit in MAX_ENTRIES.items()]
    limits += [(root / "backends" / backend / "targets", "targets", MAX_TARGETS) for backend in BACKENDS]
    for at, what, limit in limits:
        if at.path[-1:] == (what,) and len(at.node.entries) > limit:
            root.problems.stop(list(at.node.keys.values())[limit], f"over the limit of {limit} {what}")


def refuse_additions(root: Place) -> None:
    """Removes from the tree the entries that it reports, so that they cause no further errors."""
    closed = (("order", _ORDERS), ("space", _SPACES), ("primitive", _PRIMITIVES), ("backend", BACKENDS))
    for what, allowed in closed:
        at = root / f"{what}s"
        for name in [name for name in at.node.entries if at.path and name not in allowed]:
            (at / name).report_key(f"a spec cannot add {what}s: {unknown(what, name, allowed)}")
            root.problems.broken.add(name)
            del at.node.entries[name]

    at = root / "operations"
    for name in [name for name in at.node.entries if at.path and name in _PRIMITIVES]:
        (at / name).report_key(f"`{name}` collides with the primitive of that name; choose another name")
        del at.node.entries[name]


def check_fixed(document: schema.Document, root: Place) -> None:
    required: dict[str, Collection[str]] = {
        "orders": _ORDERS,
        "spaces": _SPACES,
        "primitives": _PRIMITIVES,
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
        for key, fixed in zip(("acquires", "releases"), _ORDERS[name], strict=True):
            if getattr(order, key) != fixed:
                (root / "orders" / name / key).report(f"ISO C++ fixes what `{name}` means")
    for name, space in document.spaces.items():
        if space.within != _SPACES[name]:
            (root / "spaces" / name / "within").report(f"the hardware fixes where `{name}` lies")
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
