"""The rows that the pages under templates/docs print."""

from collections.abc import Iterable
from dataclasses import dataclass

from atomsmith import matrix
from atomsmith.conditions import Condition
from atomsmith.model import Operation
from atomsmith.plan import BackendPlan, Plan, Rung
from atomsmith.question import Question


@dataclass(frozen=True)
class Meaning:
    """What an operation computes on some of its types."""

    result: str
    laws: tuple[str, ...]
    identity: str | None


@dataclass(frozen=True)
class Shortcut:
    """A rung that is faster than a retry loop."""

    operation: str
    lowering: str
    instructions: tuple[str, ...]
    needs: tuple[str, ...]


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
            found.setdefault(Meaning(rule.result.text, tuple(sorted(rule.algebra)), identity), []).append(
                type_name
            )
        return found

    def shortcuts(self, backend: BackendPlan) -> dict[Shortcut, list[str]]:
        """Each with the types that it serves, leaving out those that are handled as another type."""
        found: dict[Shortcut, list[str]] = {}
        for operation, type_name in self._plan.cells():
            if backend.planned_type(operation, type_name) == type_name:
                for rung in backend.shortcuts(operation, type_name):
                    if rung.lowering != "cas_loop":
                        row = Shortcut(
                            operation,
                            rung.lowering,
                            _spellings(backend, rung),
                            tuple(_needs(backend, rung.condition)),
                        )
                        found.setdefault(row, []).append(type_name)
        return found


def _spellings(backend: BackendPlan, rung: Rung) -> tuple[str, ...]:
    return tuple(dict.fromkeys(backend.spell(row, min(rung.condition.forms)) for row in rung.instructions))


def _needs(backend: BackendPlan, condition: Condition) -> Iterable[str]:
    conditions = backend.conditions
    always = conditions.always
    if condition.targets != always.targets:
        yield f"from {' or '.join(conditions.targets.roots(condition.targets))}"
    if condition.toolkit_from:
        yield f"toolkit {condition.toolkit_from} or later"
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
