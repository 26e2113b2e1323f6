"""The lowering of every operation on every type, for the `matrix` command and the docs."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass

from atomsmith.plan.ladders import Lowering, Plan
from atomsmith.plan.question import Question

MARKS: dict[Lowering, str] = {
    "native": "N",
    "rewrite": "R",
    "cas_loop": "c",
    "locked": "L",
    "unavailable": "-",
}
LEGEND = (
    "N native, R rewrite, c compare-and-swap loop, - unavailable without a lock table, blank not defined.\n"
    "Two marks are for fetch_* and then store_*. L needs a lock, from a lock table or from libatomic."
)

_Outcome = tuple[Lowering, ...]
"""One lowering for each form that was asked about."""


@dataclass(frozen=True)
class Grid:
    targets: list[str]
    """Those of one back end that have this same grid."""
    types: list[str]
    rows: dict[str, dict[str, _Outcome]]

    def marks(self, operation: str) -> list[str]:
        outcomes = (self.rows[operation].get(type_name, ()) for type_name in self.types)
        return ["/".join(MARKS[each] for each in dict.fromkeys(outcome)) for outcome in outcomes]


def grids(plan: Plan, targets: Sequence[str], question: Question) -> list[Grid]:
    question.check(plan)
    found: list[Grid] = []
    for backend in plan.backends.values():
        own = [target for target in targets if target in backend.backend.targets]
        tables: list[dict[str, dict[str, _Outcome]]] = [{} for _ in own]
        # Most cells share their conditions with many others, so few need to be resolved.
        known: dict[Hashable, list[_Outcome]] = {}
        for operation, type_name in plan.cells() if own else ():
            if not question.suits_operation(operation):
                continue
            primitive = operation in plan.spec.primitives
            ladder = tuple((r.condition, r.lowering) for r in backend.ladder(operation, type_name))
            key = (primitive, ladder, tuple(backend.field_cells(operation, type_name)))
            if key not in known:
                known[key] = [
                    tuple(
                        backend.resolve(
                            operation, type_name, question.request(target, "fetch" if primitive else form)
                        ).lowering
                        for form in question.forms
                    )
                    for target in own
                ]
            for table, outcome in zip(tables, known[key], strict=True):
                table.setdefault(operation, {})[type_name] = outcome
        for index, table in enumerate(tables):
            if tables.index(table) == index:
                alike = [target for target, other in zip(own, tables, strict=True) if other == table]
                found.append(Grid(alike, list(plan.spec.types), table))
    return found


def as_text(found: list[Grid], question: Question) -> str:
    blocks = []
    for grid in found:
        table = [["", *grid.types], *([operation, *grid.marks(operation)] for operation in grid.rows)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = (" ".join(map(str.ljust, row, widths)).rstrip() for row in table)
        blocks.append("\n".join([f"{', '.join(grid.targets)} ({question})", *lines]))
    hint = "\nA generic address shows the slower of global and shared memory; choose one with --space."
    return "\n\n".join([*blocks, LEGEND + (hint if question.space == "generic" else "")])


def as_data(found: list[Grid], question: Question) -> dict[str, object]:
    targets = {
        target: {
            operation: {
                name: dict(zip(question.forms, outcome, strict=True)) for name, outcome in row.items()
            }
            for operation, row in grid.rows.items()
        }
        for grid in found
        for target in grid.targets
    }
    return {"options": asdict(question), "targets": targets}
