"""Resolves the rewrites, and refuses those that their algorithm cannot serve."""

import re
from collections.abc import Mapping
from itertools import pairwise

from atomsmith.model import Algorithm, Operation, Rewrite, Type
from atomsmith.spec import schema
from atomsmith.spec.graph import dependencies_first
from atomsmith.spec.operations import OperationTable
from atomsmith.spec.recipes import recipe_of
from atomsmith.spec.tree import Place
from atomsmith.spec.types import TypeTable

_Cell = tuple[str, str]

_BITWISE = re.compile(r"(old|operand|[TU^~()\s]|&(?!&)|\|(?!\|))+")

_USING: dict[Algorithm, tuple[int, str]] = {
    "substitute": (1, "one operation"),
    "sign_split": (2, "two operations: for non-negative operands, then for negative ones"),
    "word": (0, "no operation"),
    "components": (0, "no operation"),
}


def cells_used(rewrite: Rewrite, operation: str, type_: Type) -> list[_Cell]:
    """The cells whose instructions a rewrite reaches from one cell."""
    return [step.cell(operation, type_) for step in recipe_of(rewrite).steps]


def resolve_rewrites(
    entries: Mapping[str, schema.Rewrite], types: TypeTable, table: OperationTable, at: Place
) -> dict[str, Rewrite]:
    rewrites: dict[str, Rewrite] = {}
    needs: dict[_Cell, list[_Cell]] = {}
    owners: dict[tuple[_Cell, _Cell], str] = {}
    for name, entry in entries.items():
        rewrite = _resolve(name, entry, types, table, at / name)
        if rewrite is None:
            continue
        rewrites[name] = rewrite
        for operation in rewrite.operations:
            for type_name in rewrite.types:
                if type_name not in table.operations[operation].rules:
                    continue
                type_ = types.types[type_name]
                if fault := _fault(rewrite, table.operations[operation], type_, table.operations):
                    narrowed = table.at / operation / "types"
                    blamed = narrowed if narrowed.layer > (at / name / "types").layer else at / name / "types"
                    blamed.report(
                        f"the rewrite `{name}` cannot serve `{operation}` on `{type_name}`: {fault}"
                    )
                    break
                for used in cells_used(rewrite, operation, type_):
                    needs.setdefault((operation, type_name), []).append(used)
                    owners[(operation, type_name), used] = name

    def report_cycle(cycle: list[_Cell]) -> None:
        names = {owners[edge] for edge in pairwise(cycle)}
        last = next(name for name in reversed(rewrites) if name in names)
        (at / last / "using").report(f"cycle of rewrites: {' -> '.join(cell[0] for cell in cycle)}")

    dependencies_first(needs, report_cycle)
    return rewrites


def _resolve(
    name: str, entry: schema.Rewrite, types: TypeTable, table: OperationTable, at: Place
) -> Rewrite | None:
    operations = (at / "operations").each_known("operation", entry.operations, table.operations)
    known = (at / "using").each_known("operation", entry.using, table.operations)
    covered = list(types.expand(entry.types, at / "types"))
    types.check_keys(entry.operand, at / "operand")
    count, wording = _USING[entry.algorithm]
    if len(entry.using) != count:
        (at / "using").report_key(f"with the algorithm `{entry.algorithm}`, `using` names {wording}")
        return None
    if entry.operand and not count:
        (at / "operand").report_key(f"the algorithm `{entry.algorithm}` takes no `operand`")
    if set(known) != set(entry.using):
        return None

    for type_name in list(covered):
        changed = [op for op in (*operations, *known) if table.has_newer_formula(op, type_name, at)]
        lacks_operand = entry.operand and types.key_for(type_name, entry.operand) is None
        if (changed or lacks_operand) and (types.at / type_name).layer > (at / "types").layer:
            covered.remove(type_name)  # A group brought in a later type that the rewrite was not meant for.
        elif changed:
            table.report_newer_formula(changed[0], type_name, at)
    keys = {type_name: types.key_for(type_name, entry.operand) for type_name in covered}
    if entry.operand and (missing := [type_name for type_name, key in keys.items() if key is None]):
        (at / "operand").report_key(f"the rewrite `{name}` has no `operand` for `{missing[0]}`")
    return Rewrite(
        name=name,
        doc=entry.doc or "uses other instructions",
        algorithm=entry.algorithm,
        operations=operations,
        types=tuple(covered),
        using=tuple(entry.using),
        operands={t: (at / "operand" / key).code(entry.operand[key]) for t, key in keys.items() if key},
    )


def _fault(rewrite: Rewrite, operation: Operation, type_: Type, operations: Mapping[str, Operation]) -> str:
    """Why the algorithm cannot serve this cell; empty if it can."""
    rule = operation.rules[type_.name]
    if rule.borrowed:
        return f"the type borrows it from `{type_.stored_as}`, rewrites included"
    if rewrite.algorithm == "word":
        if type_.kind not in ("signed", "unsigned") or type_.bits >= 32:
            return "`word` needs an 8- or 16-bit integer"
        if rule.identity is None:
            return "`word` needs the operation's `identity`"
        on_word = operation.rules.get("u32", rule).result.text
        if not _BITWISE.fullmatch(rule.result.text) or on_word != rule.result.text:
            return (
                "`word` needs an operation that works bit by bit, or it would disturb the neighbours: "
                "one formula for this type and `u32`, with only `&`, `|`, `^` and `~`"
            )
    if rewrite.algorithm == "sign_split" and type_.kind != "floating":
        return "`sign_split` needs `f32` or `f64`"
    if rewrite.algorithm == "components":
        if type_.kind not in ("vector", "complex"):
            return "`components` needs a vector or a complex type"
        if type_.kind == "complex" and operation.operator not in ("+=", "-="):
            return "only sums and differences of complex numbers work component by component"
    for used, used_type in cells_used(rewrite, operation.name, type_):
        if used_type not in operations[used].rules:
            return f"`{used}` does not exist for `{used_type}`"
    return ""
