"""Resolves each back end's targets, scopes and instructions."""

import re
from collections.abc import Mapping

from atomsmith.errors import listing
from atomsmith.loader import schema
from atomsmith.loader.graph import dependencies_first
from atomsmith.loader.operations import OperationTable
from atomsmith.loader.tree import Place
from atomsmith.loader.types import TypeTable
from atomsmith.model import Backend, Instruction, ScopeSpelling, Target, Where

_ROW_KEYS = {
    # A row has exactly one of the first, and may have any of the second.
    "cuda": (("ptx",), ("emits",)),
    "hip": (("code",), ("operand_type", "emits", "fenced")),
    "host": (("code", "lse"), ("emits",)),
}
BACKENDS = tuple(_ROW_KEYS)


def resolve_backend(
    name: str, document: schema.Document, types: TypeTable, operations: OperationTable, at: Place
) -> Backend:
    entry = document.backends[name]
    if missing := [error for error in ("unknown_target", "too_wide") if error not in entry.errors]:
        (at / "errors").report_key(f"`errors` also needs {listing(missing)}")
    backend = Backend(
        name=name,
        doc=entry.doc,
        toolkit=entry.toolkit,
        targets=_targets(entry.targets, at / "targets"),
        scopes=_scopes(name, document, at / "scopes"),
        errors={str(error): words for error, words in entry.errors.items()},
        instructions={
            row: _instruction(row, name, document, types, operations, at / "instructions" / row)
            for row in entry.instructions
        },
    )
    if not at.problems:  # These would follow from a broken row or a cycle.
        _check_targets(backend, at / "targets")
    return backend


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


def _targets(entries: Mapping[str, schema.Target], at: Place) -> dict[str, Target]:
    def report_cycle(cycle: list[str]) -> None:
        newest = max((at / name / "follows" for name in cycle), key=lambda place: place.layer)
        newest.report(f"cycle of targets that follow each other: {' -> '.join(cycle)}")

    follows = {
        name: (at / name / "follows").each_known("target", [entry.follows] if entry.follows else [], entries)
        for name, entry in entries.items()
    }
    return {
        name: Target(name, entries[name].doc, entries[name].when, entries[name].follows)
        for name in dependencies_first(follows, report_cycle)
    }


def _scopes(backend: str, document: schema.Document, at: Place) -> dict[str, ScopeSpelling]:
    entry = document.backends[backend]
    scopes = {}
    for name, spelling in entry.scopes.items():
        place = at / name
        place.refers("scope", name, document.scopes, key=True)
        if backend == "host":
            place.report_key("the host has no scopes: every access is atomic for the whole system")
        elif backend == "hip" and spelling.constant is None:
            place.report_key("a scope of `hip` needs a `name` and a `constant`")
        elif backend == "cuda" and not spelling.name.isidentifier():
            place.report("a scope of `cuda` needs its PTX qualifier, such as `gpu`")
        since = (place / "since").each_known("target", spelling.since, entry.targets)
        scopes[name] = ScopeSpelling(spelling.name, spelling.constant, since)
    if (
        backend != "host"
        and "system" not in at.problems.broken
        and ("system" not in scopes or scopes["system"].since)
    ):
        (at / "system").report_key(f"every target of `{backend}` needs the scope `system`")
    return scopes


def _instruction(
    name: str,
    backend: str,
    document: schema.Document,
    types: TypeTable,
    operations: OperationTable,
    at: Place,
) -> Instruction:
    entry = document.backends[backend].instructions[name]
    spellings, optional = _ROW_KEYS[backend]
    if sum(getattr(entry, key) is not None for key in spellings) != 1:
        at.report_key(
            f"an instruction of `{backend}` needs one key that spells it: {listing(spellings, 'or')}"
        )
    for key in ("ptx", "code", "lse", "operand_type", "emits", "fenced"):
        if getattr(entry, key) and key not in (*spellings, *optional):
            (at / key).report_key(f"`{key}` does not apply to an instruction of `{backend}`")

    covered = types.expand(entry.types, at / "types")
    if not entry.types:
        (at / "types").report("an instruction needs at least one type")
    if entry.ptx and len({types.types[type_name].bits for type_name in covered}) > 1:
        (at / "types").report("one PTX instruction has one width; give each width a row of its own")
    elif covered and (vector := re.search(r"\.v(\d{1,18})\.", f".{entry.ptx}")):
        bits = types.types[next(iter(covered))].bits
        if bits not in (int(vector[1]) * width for width in (16, 32, 64)):
            (at / "ptx").report(f"{bits} bits do not make {vector[1]} registers of 16, 32 or 64 bits")
    if (at / "operation").refers("operation", entry.operation, [*document.primitives, *document.operations]):
        for type_name in covered:
            _check_cell(entry.operation, type_name, types, operations, at)
    targets = document.backends[backend].targets
    where = (_where(each, targets, document, at / "where" / index) for index, each in enumerate(entry.where))
    return Instruction(
        name=name,
        operation=entry.operation,
        types=tuple(dict.fromkeys([*(each for each in entry.types if each in covered), *covered])),
        where=tuple(where) or (Where(),),
        ptx=entry.ptx,
        code=(at / "code").code(entry.code) if entry.code else None,
        lse=entry.lse,
        operand_type=entry.operand_type,
        emits=entry.emits,
        fenced=entry.fenced,
    )


def _check_cell(operation: str, type_name: str, types: TypeTable, table: OperationTable, at: Place) -> None:
    type_ = types.types[type_name]
    if operation not in table.operations:
        if type_.kind != "unsigned":
            (at / "types").report(f"`{operation}` works on bits: name `u{type_.bits}`, not `{type_name}`")
        return
    rule = table.operations[operation].rules.get(type_name)
    listed = table.at / operation / "types"
    if rule is None and listed.layer > (at / "types").layer:
        listed.report(
            f"this list replaces the inherited one, and leaves out types that `{operation}` has instructions "
            "for; to add a type name it under `result`, and to trim use `keep`"
        )
    elif rule is None:
        (at / "types").report(f"`{operation}` does not exist for `{type_name}`")
    elif rule.borrowed:
        (at / "types").report(f"`{type_name}` borrows `{operation}` from `{type_.stored_as}`; name that type")
    elif table.has_newer_formula(operation, type_name, at):
        table.report_newer_formula(operation, type_name, at)


def _where(
    entry: schema.Where, targets: Mapping[str, schema.Target], document: schema.Document, at: Place
) -> Where:
    if entry.widest_scope is not None:
        (at / "widest_scope").refers("scope", entry.widest_scope, document.scopes)
    if "generic" in entry.spaces:
        (at / "spaces").report("a generic address is global or shared; to allow both, leave `spaces` out")
    return Where(
        since=(at / "since").each_known("target", entry.since, targets),
        spaces=(at / "spaces").each_known("space", entry.spaces, document.spaces),
        widest_scope=entry.widest_scope,
        forms=tuple(dict.fromkeys(entry.forms)),
        toolkit_from=entry.toolkit_from,
        flushes_subnormals=entry.flushes_subnormals,
        loop=entry.loop,
    )
