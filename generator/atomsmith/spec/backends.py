"""Pairs each back end's entry with its folder, and resolves its targets and scopes."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from atomsmith.dialect import Dialect, dialect_in
from atomsmith.errors import listing, unknown
from atomsmith.model import Backend, ScopeSpelling, Spec, Target
from atomsmith.spec import schema
from atomsmith.spec.graph import dependencies_first
from atomsmith.spec.instructions import Rows
from atomsmith.spec.operations import OperationTable
from atomsmith.spec.tree import Place
from atomsmith.spec.types import TypeTable


def refuse_without_folder(root: Place, folders: Mapping[str, Path]) -> None:
    """Removes from the tree the entries that it reports, so that they cause no further errors."""
    at = root / "backends"
    for name in [name for name in at.node.entries if at.path and name not in folders]:
        (at / name).report_key(
            f"a new back end needs the folder DIR/backends/{name} and `--templates DIR`: "
            + unknown("back end", name, folders)
        )
        root.problems.broken.add(name)
        del at.node.entries[name]


def check_vendors(document: schema.Document, folders: Mapping[str, Path], at: Place) -> None:
    vendors = [name for name, folder in folders.items() if dialect_in(folder).is_vendor]
    for name, type_ in document.types.items():
        for index, spelling in enumerate(type_.cpp):
            if spelling.vendor:
                (at / name / "cpp" / index / "vendor").refers("vendor", spelling.vendor, vendors)


def with_lenders(spec: Spec, names: Iterable[str]) -> set[str]:
    """These back ends, and those that they borrow from."""
    return {each for name in names for each in (name, *spec.backends[name].borrows)}


def resolve_backend(
    name: str,
    folder: Path,
    document: schema.Document,
    types: TypeTable,
    operations: OperationTable,
    at: Place,
) -> Backend:
    entry = document.backends[name]
    dialect = dialect_in(folder)
    _check_parts(entry, folder, at)
    rows = Rows(name, dialect, document, types, operations)
    instructions = {row: rows.instruction(row, at / "instructions" / row) for row in entry.instructions}
    backend = Backend(
        name=name,
        doc=entry.doc,
        folder=folder,
        borrows=_lenders(entry, document, at / "borrows"),
        switches={
            macro: target
            for macro, target in entry.switches.items()
            if (at / "switches" / macro).quiet_if_bundled().refers("target", target, entry.targets)
        },
        toolkit=entry.toolkit,
        targets=_targets(entry.targets, document.namespace, at / "targets"),
        scopes=_scopes(name, dialect, document, at / "scopes"),
        errors={str(error): words for error, words in entry.errors.items()},
        instructions=instructions,
        errata={each: rows.erratum(each, instructions, at / "errata" / each) for each in entry.errata},
    )
    if not at.problems:  # These would follow from a broken row or a cycle.
        if not entry.targets and not entry.borrows:
            at.report_key(f"`{name}` needs `targets`, or another back end from which it `borrows` them")
        _check_targets(backend, at / "targets")
    return backend


def _check_parts(entry: schema.Backend, folder: Path, at: Place) -> None:
    errors = ["unknown_target", "too_wide"] if entry.targets else ["unknown_target"]
    if missing := [error for error in errors if error not in entry.errors]:
        (at / "errors").report_key(f"`errors` also needs {listing(missing)}")
    for header in ["backend.hpp", "plan.hpp"] if entry.targets else ["backend.hpp"]:
        if not (folder / f"{header}.j2").is_file() and not (folder / header).is_file():
            at.report_key(f"{folder} lacks {header}.j2")
    if entry.borrows and not entry.targets:
        for key in ("toolkit", "scopes", "instructions", "errata"):
            if getattr(entry, key):
                (at / key).report_key(f"`{key}` needs `targets`; a borrowed target keeps its own back end's")


def _lenders(entry: schema.Backend, document: schema.Document, at: Place) -> tuple[str, ...]:
    names = at.each_known("back end", entry.borrows, document.backends)
    for name in names:
        if document.backends[name].borrows:
            at.report(f"`{name}` borrows targets itself; name the back ends that own them")
    return names


def _check_targets(backend: Backend, at: Place) -> None:
    """Each target must be able to build a retry loop, and none may hide an earlier one."""
    swaps = [
        where.since
        for row in backend.instructions.values()
        if row.operation == "compare_exchange" and "u32" in row.types
        for where in row.where
    ]
    bounds: list[tuple[str, int, str]] = []
    for name, target in backend.targets.items():
        if not (target.follows or any(name in since or not since for since in swaps)):
            (at / name).report_key(f"`{name}` has no compare-exchange; say which target it `follows`")
        if bound := re.fullmatch(r"(\w+) *>= *(\d{1,18})", target.when):
            macro, least = bound[1], int(bound[2])
            if hidden := [other for each, value, other in bounds if each == macro and value >= least]:
                (at / name / "when").report(
                    f"this would take the place of {listing(hidden)}, since the last target that matches is "
                    f"in use; write `{macro} == {least}`"
                )
            bounds.append((macro, least, name))


def _targets(entries: Mapping[str, schema.Target], namespace: str, at: Place) -> dict[str, Target]:
    def prefixed(text: str) -> str:
        return re.sub(r"\bATOMSMITH_HAVE_", lambda _: f"{namespace.upper()}_HAVE_", text)

    def report_cycle(cycle: list[str]) -> None:
        newest = max((at / name / "follows" for name in cycle), key=lambda place: place.layer)
        newest.report(f"cycle of targets that follow each other: {' -> '.join(cycle)}")

    follows = {
        name: (at / name / "follows").each_known("target", [entry.follows] if entry.follows else [], entries)
        for name, entry in entries.items()
    }
    return {
        name: Target(
            name,
            prefixed(entries[name].doc),
            prefixed(entries[name].when),
            entries[name].follows,
            tuple(entries[name].aliases),
        )
        for name in dependencies_first(follows, report_cycle)
    }


def _scopes(backend: str, dialect: Dialect, document: schema.Document, at: Place) -> dict[str, ScopeSpelling]:
    entry = document.backends[backend]
    scopes = {}
    faultless = True
    for name, spelling in entry.scopes.items():
        place = at / name
        place.refers("scope", name, document.scopes, key=True)
        since = (place / "since").each_known("target", spelling.since, entry.targets)
        scopes[name] = ScopeSpelling(spelling.name, spelling.constant, since)
        if fault := dialect.scope_fault(scopes[name]):
            place.report_key(fault)
            faultless = False
    needs_widest = (dialect.needs_scopes or (scopes and faultless)) and "system" not in at.problems.broken
    if needs_widest and ("system" not in scopes or scopes["system"].since):
        (at / "system").report_key(f"every target of `{backend}` needs the scope `system`")
    return scopes
