"""Which of the spec's table methods a cell gets. detail/block/table.hpp and cell/carry.hpp carry them out."""

from dataclasses import replace

from atomsmith.model import TableMethod
from atomsmith.plan.conditions import Request
from atomsmith.plan.ladders import BackendPlan


def table_methods_for(
    backend: BackendPlan, operation: str, type_name: str, request: Request
) -> list[TableMethod]:
    """A carry leaves no loop for the others to improve. It is the only one that reaches a struct's fields."""
    spec = backend.spec
    rule = spec.operations[operation].rules[type_name]
    in_table = replace(request, form="store", scope="block", space="shared")
    if not {"associative", "commutative"}.issubset(rule.algebra):
        return []
    if fields := backend.field_cells(operation, type_name):
        found = (table_methods_for(backend, step, field.type, request) for field, step in fields)
        return list(dict.fromkeys(each for methods in found for each in methods if each.algorithm == "carry"))

    def lowering(name: str, of_type: str) -> str:
        return backend.resolve(name, of_type, in_table).lowering

    is_idempotent = "idempotent" in rule.algebra
    if lowering(operation, type_name) != ("rewrite" if is_idempotent else "cas_loop"):
        return []
    bits = spec.types[type_name].bits
    swaps = rule.identity is not None and bits in (32, 64, 128)
    is_possible = {
        "carry": "u32" in spec.operations[operation].rules and lowering(operation, "u32") == "native",
        "overlap": swaps and lowering("compare_exchange", f"u{bits}") == "native",
        "swap": swaps and not is_idempotent and lowering("exchange", f"u{bits}") == "native",
    }
    planned = backend.planned_cell(operation, type_name)
    methods = [
        each for each in spec.table_methods.values() if each.covers(*planned) and is_possible[each.algorithm]
    ]
    return [each for each in methods if each.algorithm == "carry"] or methods
