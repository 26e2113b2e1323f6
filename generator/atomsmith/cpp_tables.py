"""Arranges the spec and the plan into the rows that the header templates print."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from atomsmith.conditions import Condition, Conditions, Forest
from atomsmith.cpp_text import identifier
from atomsmith.model import Code, Instruction, Operation, Rule, Spec
from atomsmith.plan import BackendPlan, Rung

Key = TypeVar("Key", bound=Hashable)

# Widest first, so that a list of types is folded into as few groups as can be.
_GROUP_KINDS = {
    "integer": ("signed", "unsigned"),
    "signed_integer": ("signed",),
    "unsigned_integer": ("unsigned",),
    "vector": ("vector",),
    "complex": ("complex",),
    "indexed": ("indexed",),
}


def _gather(names: Iterable[str], key: Callable[[str], Key]) -> dict[Key, list[str]]:
    gathered: dict[Key, list[str]] = {}
    for name in names:
        gathered.setdefault(key(name), []).append(name)
    return gathered


@dataclass(frozen=True)
class Step:
    """A line of a printed ladder: `if (any of the tests) return route;`. With none, it always applies."""

    tests: tuple[str, ...]
    route: str


class Tables:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.scopes = Forest({name: scope.within for name, scope in spec.scopes.items()})
        groups = {
            group: [name for name, type_ in spec.types.items() if type_.kind in kinds]
            for group, kinds in _GROUP_KINDS.items()
        }
        groups["floating"] = [name for name in spec.types if self._scalar_kind(name) == "floating"]
        self.groups = {group: names for group, names in groups.items() if names}

    def _scalar_kind(self, name: str) -> str:
        type_ = self.spec.types[name]
        return self._scalar_kind(type_.computed_as) if type_.computed_as else type_.kind

    def is_exact(self, name: str) -> bool:
        """Whether arithmetic on a type is free of rounding."""
        return self._scalar_kind(self.spec.types[name].element or name) != "floating"

    def among(self, variable: str, names: Iterable[str]) -> str:
        """A C++ test of whether a `type_id` is one of these."""
        left = list(names)
        terms = []
        for group, members in self.groups.items():
            if set(members) <= set(left):
                terms.append(f"group::{group}")
                left = [name for name in left if name not in members]
        terms += [f"type_id::{identifier(name)}" for name in left]
        return f"is({variable}, {', '.join(terms)})" if terms else "false"

    def tag(self, operation: str) -> str:
        return operation if operation in self.spec.primitives else self.spec.operations[operation].tag

    def by_code(self, codes: Mapping[str, Code | None]) -> list[tuple[Code, list[str]]]:
        """Each distinct expression with the types that use it. A vector goes by its element."""
        scalars = {
            name: code for name, code in codes.items() if code and self.spec.types[name].kind != "vector"
        }
        gathered = _gather(scalars, lambda name: scalars[name].text)
        return [(scalars[names[0]], names) for names in gathered.values()]

    def own_rules(self, operation: Operation) -> dict[str, Rule]:
        return {name: rule for name, rule in operation.rules.items() if not rule.borrowed}

    def results(self, operation: Operation) -> list[tuple[Code, list[str]]]:
        return self._with_elements({name: rule.result for name, rule in self.own_rules(operation).items()})

    def identities(self, operation: Operation) -> list[tuple[Code, list[str]]]:
        return self._with_elements({name: rule.identity for name, rule in self.own_rules(operation).items()})

    def _with_elements(self, codes: Mapping[str, Code | None]) -> list[tuple[Code, list[str]]]:
        """As `by_code`, also for the elements of vectors, which the operation need not exist for."""
        types = self.spec.types
        elements = {types[n].element or n: code for n, code in codes.items() if types[n].kind == "vector"}
        merged = {**elements, **codes}
        return self.by_code({name: merged[name] for name in types if name in merged})

    def properties(self, operation: Operation) -> dict[str, list[str]]:
        """The types for which each of a formula's flags holds; flags that never hold are left out."""
        own = self.own_rules(operation)
        laws = {
            law: [name for name, rule in own.items() if law in rule.algebra]
            for law in ("associative", "commutative", "idempotent")
        }
        flags = {
            "exists": list(operation.rules),
            "borrowed": [name for name in operation.rules if name not in own],
            **laws,
            "has_identity": [name for name, rule in own.items() if rule.identity],
        }
        return {flag: names for flag, names in flags.items() if names}

    def ladders(self, plan: BackendPlan, operation: str) -> list[tuple[list[str], tuple[Step, ...]]]:
        """Each distinct ladder of an operation, above the fallback, with the types that share it."""
        exists = (
            self.spec.types if operation in self.spec.primitives else self.spec.operations[operation].rules
        )
        planned = [name for name in exists if plan.planned_type(operation, name) == name]
        gathered = _gather(planned, lambda name: self.steps(plan, plan.shortcuts(operation, name)))
        return [(names, steps) for steps, names in gathered.items() if steps]

    def steps(self, plan: BackendPlan, rungs: Iterable[Rung]) -> tuple[Step, ...]:
        steps = []
        for route, run in groupby(rungs, _route):
            tests = tuple(_test(plan.conditions, rung.condition) for rung in run)
            steps.append(Step(tests if all(tests) else (), route))
        return tuple(steps)

    def first_targets(self, plan: BackendPlan, row: Instruction) -> list[str]:
        """The targets from which on a row can apply; none if all can use it."""
        forest = plan.conditions.targets
        targets = frozenset(name for where in row.where for name in forest.under(where.since))
        return [] if targets == forest.everything else forest.roots(targets)

    def nearest(self, spellings: Mapping[str, object], scope: str) -> str | None:
        """The scope itself if it has a spelling, or else the next wider one that has."""
        return next((name for name in self.scopes.lineage(scope) if name in spellings), None)


def _route(rung: Rung) -> str:
    way = "in_loop" if rung.lowering == "cas_loop" else "by"
    if rung.instruction:
        return f"{way}(instruction::{identifier(rung.instruction.name)})"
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
    if condition.forms != conditions.always.forms:
        terms.append("r.reduction" if "store" in condition.forms else "!r.reduction")
    if condition.flushes_subnormals:
        terms.append("!r.keep_subnormals")
    return " && ".join(terms)
