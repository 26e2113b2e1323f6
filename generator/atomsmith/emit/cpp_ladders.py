"""Spells the plan's ladders as the lines of `constexpr` functions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from atomsmith.emit.cpp_text import identifier
from atomsmith.plan.conditions import Condition, Conditions
from atomsmith.plan.ladders import BackendPlan, Rung


@dataclass(frozen=True)
class Line:
    """A line of a printed ladder: `if (any of the tests) return route;`. With none, it always applies."""

    tests: tuple[str, ...]
    route: str


def of_operation(plan: BackendPlan, operation: str) -> list[tuple[list[str], tuple[Line, ...]]]:
    """Each distinct ladder of an operation, above the fallback, with the types that share it."""
    spec = plan.spec
    gathered: dict[tuple[Line, ...], list[str]] = {}
    for name in spec.types if operation in spec.primitives else spec.operations[operation].rules:
        if plan.planned_type(operation, name) == name:
            gathered.setdefault(lines(plan, plan.shortcuts(operation, name)), []).append(name)
    return [(names, ladder) for ladder, names in gathered.items() if ladder]


def lines(plan: BackendPlan, rungs: Iterable[Rung]) -> tuple[Line, ...]:
    found = []
    for route, run in groupby(rungs, _route):
        tests = tuple(_test(plan.conditions, rung.condition) for rung in run)
        found.append(Line(tests if all(tests) else (), route))
    return tuple(found)


def _route(rung: Rung) -> str:
    if rung.lowering == "locked":
        return f"in_library({_route(replace(rung, lowering='cas_loop'))})"
    way = "in_loop" if rung.lowering == "cas_loop" else "by"
    if rung.instruction:
        route = f"{way}(instruction::{identifier(rung.instruction.name)})"
        return route if rung.reaches_cluster else f"within_block({route})"
    if rung.rewrite:
        return f"{way}(rewrite_id::{identifier(rung.rewrite.name)})"
    return "retry_loop()" if rung.lowering == "cas_loop" else "no_route()"


def _test(conditions: Conditions, condition: Condition) -> str:
    terms = []
    for method, prefix, forest, names in (
        ("since", "target_id::", conditions.targets, condition.targets),
        ("in", "space_id::", conditions.spaces, condition.spaces),
        ("within", "thread_scope_", conditions.scopes, condition.scopes),
    ):
        if names != forest.everything:
            terms.append(f"r.{method}({', '.join(prefix + root for root in forest.roots(names))})")
    if condition.toolkit_from:
        terms.append(f"r.toolkit >= {condition.toolkit_from}")
    if condition.toolkit_before != conditions.always.toolkit_before:
        terms.append(f"r.toolkit < {condition.toolkit_before}")
    if condition.forms != conditions.always.forms:
        terms.append("r.reduction" if "store" in condition.forms else "!r.reduction")
    if condition.flushes_subnormals:
        terms.append("!r.keep_subnormals")
    return " && ".join(terms)
