"""Resolves the methods for the library's tables, and refuses a carry that would not add up."""

from collections.abc import Mapping

from atomsmith.model import TableMethod
from atomsmith.spec import schema
from atomsmith.spec.operations import OperationTable
from atomsmith.spec.tree import Place
from atomsmith.spec.types import TypeTable


def resolve_table_methods(
    entries: Mapping[str, schema.TableMethod], types: TypeTable, table: OperationTable, at: Place
) -> dict[str, TableMethod]:
    return {name: _resolve(name, entry, types, table, at / name) for name, entry in entries.items()}


def _resolve(
    name: str, entry: schema.TableMethod, types: TypeTable, table: OperationTable, at: Place
) -> TableMethod:
    operations = covered = None
    if entry.operations is not None:
        operations = (at / "operations").each_known("operation", entry.operations, table.operations)
    if entry.types is not None:
        covered = tuple(types.expand(entry.types, at / "types"))
    if entry.algorithm == "carry" and not (operations == ("add",) and _are_wide_integers(covered, types)):
        (at / "algorithm").report("`carry` needs `operations: [add]`, and `types` that are 64-bit integers")
    return TableMethod(name, entry.doc or "has a faster way", entry.algorithm, operations, covered)


def _are_wide_integers(names: tuple[str, ...] | None, types: TypeTable) -> bool:
    wide = {("signed", 64), ("unsigned", 64)}
    return names is not None and all((types.types[n].kind, types.types[n].bits) in wide for n in names)
