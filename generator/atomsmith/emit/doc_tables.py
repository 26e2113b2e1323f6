"""The rows that the pages under templates/docs print."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from atomsmith.model import Operation, Type, Value
from atomsmith.plan import BackendPlan, Plan, matrix
from atomsmith.plan.conditions import Condition
from atomsmith.plan.explain import EFFECTS
from atomsmith.plan.question import Question


@dataclass(frozen=True)
class Meaning:
    """What an operation computes on some of its types."""

    result: str
    laws: tuple[str, ...]
    identity: str | None
    by_field: bool


@dataclass(frozen=True)
class Shortcut:
    """A rung that is faster than a retry loop."""

    operation: str
    lowering: str
    instructions: tuple[str, ...]
    needs: tuple[str, ...]


@dataclass(frozen=True)
class ErratumRow:
    name: str
    instructions: tuple[str, ...]
    effect: str
    reason: str


class DocTables:
    legend = matrix.LEGEND
    question = Question(order="relaxed", scope="device", space="global")

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def grids(self, backend: BackendPlan) -> list[matrix.Grid]:
        return matrix.grids(self._plan, list(backend.backend.targets), self.question)

    def meanings(self, operation: Operation) -> dict[Meaning, list[str]]:
        """Each with the types that it holds for."""
        found: dict[Meaning, list[str]] = {}
        for type_name, rule in operation.rules.items():
            identity = rule.identity.text if rule.identity else None
            meaning = Meaning(rule.result.text, tuple(sorted(rule.algebra)), identity, bool(rule.by_field))
            found.setdefault(meaning, []).append(type_name)
        return found

    def fields(self, struct: Type) -> str:
        return ", ".join(f"{f.name}: {f.type}{f'[{f.length}]' if f.length else ''}" for f in struct.fields)

    def value(self, value: Value) -> str:
        """That of an example."""
        if isinstance(value, Mapping):
            return "; ".join(f"{name}: {', '.join(map(str, numbers))}" for name, numbers in value.items())
        return str(value)

    def shortcuts(self, backend: BackendPlan) -> dict[Shortcut, list[str]]:
        """Each with the types that it serves, leaving out those that are handled as another type."""
        found: dict[Shortcut, list[str]] = {}
        for operation, type_name in self._plan.cells():
            if backend.planned_type(operation, type_name) == type_name:
                for rung in backend.shortcuts(operation, type_name):
                    if rung.lowering in ("native", "rewrite"):
                        leaves = backend.leaves(rung, operation, type_name, min(rung.condition.forms))
                        names = backend.spell(leaves, "generic")
                        row = Shortcut(
                            operation, rung.lowering, names, tuple(_needs(backend, rung.condition))
                        )
                        found.setdefault(row, []).append(type_name)
        return found

    def errata(self, backend: BackendPlan) -> list[ErratumRow]:
        """Those that touch a row that is kept."""
        found = []
        rows = backend.backend.instructions
        for erratum in backend.backend.errata.values():
            names = [backend.dialect.spell(rows[name], "fetch") for name in erratum.rows if name in rows]
            spared = (" and ".join(_needs(backend, backend.conditions.of(each))) for each in erratum.unless)
            effect = ", unless ".join(filter(None, [EFFECTS[erratum.effect], "; or ".join(spared)]))
            if names:
                found.append(ErratumRow(erratum.name, tuple(dict.fromkeys(names)), effect, erratum.doc))
        return found


def _needs(backend: BackendPlan, condition: Condition) -> Iterable[str]:
    conditions = backend.conditions
    always = conditions.always
    if condition.targets != always.targets:
        yield f"from {' or '.join(conditions.targets.roots(condition.targets))}"
    if condition.toolkit_from:
        yield f"toolkit {condition.toolkit_from} or later"
    if condition.toolkit_before != always.toolkit_before:
        yield f"a toolkit before {condition.toolkit_before}"
    if condition.spaces != always.spaces:
        yield " or ".join(f"`space::{name}`" for name in conditions.spaces.roots(condition.spaces))
    if condition.scopes != always.scopes:
        yield (
            " or ".join(f"`scope::{name}`" for name in conditions.scopes.roots(condition.scopes))
            + " or narrower"
        )
    if condition.forms != always.forms:
        yield f"`{min(condition.forms)}_*` only"
    if condition.flushes_subnormals:
        yield "no `policy::keep_subnormals`"
