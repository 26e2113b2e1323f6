"""Arranges the spec and the plan into the rows that the header templates print."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from atomsmith.emit.cpp_text import identifier
from atomsmith.emit.own_code import OwnCode, scalar_spelling
from atomsmith.model import Code, Instruction, Operation, Rule, Spec, Type
from atomsmith.plan import BackendPlan
from atomsmith.plan.conditions import Forest

# Widest first, so that a list of types is folded into as few groups as can be.
_GROUP_KINDS = {
    "integer": ("signed", "unsigned"),
    "signed_integer": ("signed",),
    "unsigned_integer": ("unsigned",),
    "vector": ("vector",),
    "complex": ("complex",),
    "indexed": ("indexed",),
}


class KnownNames(NamedTuple):
    type: Type
    names: tuple[str, ...]
    packed: bool
    """The names are those of vectors of the type."""


class Tables:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.own = OwnCode(spec)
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

    def scalar(self, name: str) -> str:
        return scalar_spelling(self.spec.types[name])

    def is_exact(self, name: str) -> bool:
        """Whether arithmetic on a type is free of rounding."""
        type_ = self.spec.types[name]
        parts = [field.type for field in type_.fields] or [type_.element or name]
        return all(self._scalar_kind(part) != "floating" for part in parts)

    def is_padded(self, struct: Type) -> bool:
        return sum(field.count * self.spec.types[field.type].bits for field in struct.fields) != struct.bits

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
        """Each distinct expression, as it is printed, with the types that use it."""
        gathered: dict[str, tuple[Code, list[str]]] = {}
        for name, code in codes.items():
            if code:
                printed = self.own.printed(code, name)
                _, names = gathered.setdefault(printed.text, (printed, []))
                names.append(name)
        return list(gathered.values())

    def own_rules(self, operation: Operation) -> dict[str, Rule]:
        return {name: rule for name, rule in operation.rules.items() if not rule.borrowed}

    def _formulas(self, operation: Operation) -> dict[str, Rule]:
        return {name: rule for name, rule in self.own_rules(operation).items() if not rule.by_field}

    def results(self, operation: Operation) -> list[tuple[Code, list[str]]]:
        return self.by_code({name: rule.result for name, rule in self._formulas(operation).items()})

    def identities(self, operation: Operation) -> list[tuple[Code, list[str]]]:
        return self.by_code({name: rule.identity for name, rule in self._formulas(operation).items()})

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

    def float_sums(self) -> list[str]:
        """The built-in floats on which `add` has the bundled formula, and so computes what `+` does."""
        rules = self.spec.operations["add"].rules if "add" in self.spec.operations else {}
        floats = (name for name in rules if self.spec.types[name].kind == "floating")
        return [name for name in floats if rules[name].result.source.bundled]

    def first_targets(self, plan: BackendPlan, row: Instruction) -> list[str]:
        """The targets from which on a row can apply; none if all can use it."""
        forest = plan.conditions.targets
        targets = frozenset(name for where in row.where for name in forest.under(where.since))
        return [] if targets == forest.everything else forest.roots(targets)

    def known_names(self) -> Iterator[KnownNames]:
        """The C++ types that need no header. No program can give a reserved name another meaning."""
        for type_ in self.spec.types.values():
            opt_in = [spelling.name for spelling in type_.spellings if type_.header]
            reserved = [name for name in opt_in if re.fullmatch(r"_[_A-Z]\w*", name)]
            if names := tuple(dict.fromkeys([*reserved, *type_.known_as])):
                yield KnownNames(type_, names, packed=False)
            if type_.packed_in:
                yield KnownNames(type_, type_.packed_in, packed=True)

    def takes_volatile(self, row: Instruction) -> bool:
        """Whether the row's code only hands `address` to an atomic builtin."""
        code = row.code.text if row.code else ""
        return bool(re.match(r"__(\w+_)?atomic_\w+\(address,", code)) and code.count("address") == 1

    def loads_without_writing(self) -> bool:
        """Whether every back end has a load for cells of up to 8 bytes. Otherwise a swap stands in."""
        return all(
            {"u8", "u16", "u32", "u64"}.issubset(
                name for row in backend.instructions.values() if row.operation == "load" for name in row.types
            )
            for backend in self.spec.backends.values()
            if backend.targets
        )

    def nearest(self, spellings: Mapping[str, object], scope: str) -> str | None:
        """The scope itself if it has a spelling, or else the next wider one that has."""
        return next((name for name in self.scopes.lineage(scope) if name in spellings), None)
