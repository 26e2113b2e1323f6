"""Resolves the small tables: scopes, origins, other libraries' constants and macros."""

from atomsmith.errors import listing
from atomsmith.model import Interop, Macro, Origin, Position, Region
from atomsmith.spec import schema
from atomsmith.spec.graph import dependencies_first
from atomsmith.spec.tree import Place


def resolve_scopes(document: schema.Document, at: Place) -> dict[str, Region]:
    """Each after the one that it lies within."""
    entries = document.scopes
    wider: dict[str, list[str]] = {}
    for name, entry in entries.items():
        if entry.within is None and name != "system":
            (at / name).report_key(f"the scope `{name}` needs `within`: the next wider scope")
        elif entry.within is not None:
            (at / name / "within").refers("scope", entry.within, entries)
        wider[name] = [entry.within] if entry.within else []

    def report_cycle(cycle: list[str]) -> None:
        newest = max((at / name / "within" for name in cycle), key=lambda place: place.layer)
        newest.report(f"cycle of scopes within each other: {' -> '.join(cycle)}")

    order = dependencies_first(wider, report_cycle)
    return {name: Region(name, entries[name].doc, entries[name].within) for name in order}


def resolve_origin(name: str, document: schema.Document, at: Place) -> Origin:
    entry = document.origins[name]
    (at / "scope").refers("scope", entry.scope, document.scopes)
    positions = {}
    for unit, position in entry.positions.items():
        place = at / "positions" / unit
        place.refers("unit", unit, document.units, key=True)
        positions[unit] = Position(
            (place / "index").code(position.index), (place / "count").code(position.count)
        )
    return Origin(name, entry.doc, entry.scope, positions)


def resolve_interop(name: str, document: schema.Document, at: Place) -> Interop:
    entry = document.interop[name]
    known = [(at / "orders" / key).refers("order", key, document.orders, key=True) for key in entry.orders]
    known += [(at / "scopes" / key).refers("scope", key, document.scopes, key=True) for key in entry.scopes]
    missing = [order for order in document.orders if order not in entry.orders]
    if entry.scopes and "system" not in entry.scopes:
        missing.append("system")
    if missing and all(known):
        at.report_key(f"`{name}` also needs a constant for {listing(missing)}")
    return Interop(name, entry.doc, entry.include, entry.when, entry.orders, entry.scopes)


def resolve_macro(name: str, document: schema.Document, at: Place) -> Macro:
    entry = document.macros[name]
    for compiler in entry.spellings:
        (at / "spellings" / compiler).refers("compiler", compiler, document.compilers, key=True)
    if len(set(entry.parameters)) != len(entry.parameters):
        (at / "parameters").report("two parameters have the same name")
    return Macro(name, entry.doc, tuple(entry.parameters), entry.spellings, entry.otherwise)
