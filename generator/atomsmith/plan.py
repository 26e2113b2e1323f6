"""Decides how each cell is carried out.

A cell's plan is a ladder: rungs from fastest to slowest, each under a condition. A call takes the first
rung whose condition it meets. The headers print the same ladders, so both always agree.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import Literal, get_args

from atomsmith.conditions import Condition, Conditions, Request
from atomsmith.dialect import dialect_in
from atomsmith.model import Backend, Form, Instruction, Rewrite, Spec, Where

Lowering = Literal["native", "rewrite", "cas_loop", "locked", "unavailable"]
FASTEST_FIRST: tuple[Lowering, ...] = get_args(Lowering)

WORD_BITS = 32
"""The narrowest compare-and-swap that every target has; narrower cells loop on their aligned word."""


@dataclass(frozen=True)
class Rung:
    """One way to carry out a cell.

    A `cas_loop` with an `instruction` is a loop that the compiler writes. With neither an instruction nor
    a rewrite, it is the library's own loop.
    """

    condition: Condition
    lowering: Lowering
    instruction: Instruction | None = None
    rewrite: Rewrite | None = None
    steps: tuple["Rung", ...] = ()
    """The rungs that a rewrite ends on."""

    @property
    def instructions(self) -> tuple[Instruction, ...]:
        """The rows of the back end's table that it ends on; none for the library's own loop."""
        own = (self.instruction,) if self.instruction else ()
        return own + tuple(instruction for step in self.steps for instruction in step.instructions)


@dataclass(frozen=True)
class Decision:
    """The rung that a request takes, and what each faster rung would need."""

    rung: Rung
    passed_over: tuple[tuple[Rung, tuple[str, ...]], ...]
    space: str
    """The space that was planned for: of a generic address's two, the one with the slower lowering."""


def _reachable(rungs: Iterable[Rung]) -> tuple[Rung, ...]:
    """Fastest first, without the rungs that no request can get to."""
    kept: list[Rung] = []
    for rung in sorted(rungs, key=lambda rung: FASTEST_FIRST.index(rung.lowering)):
        if rung.condition and not any(rung.condition.implies(earlier.condition) for earlier in kept):
            kept.append(rung)
    return tuple(kept)


class BackendPlan:
    """The ladders of one back end."""

    def __init__(self, spec: Spec, backend: Backend) -> None:
        self.spec = spec
        self.backend = backend
        self.dialect = dialect_in(backend.folder)
        self.conditions = Conditions(spec, backend)
        self._rows: dict[tuple[str, str], list[Instruction]] = {}
        for row in backend.instructions.values():
            for type_name in row.types:
                self._rows.setdefault((row.operation, type_name), []).append(row)
        self._shortcuts: dict[tuple[str, str], tuple[Rung, ...]] = {}
        self._fallbacks: dict[int, tuple[Rung, ...]] = {}

    def spell(self, row: Instruction, form: Form) -> str:
        """The row's name for a reader, followed in brackets by the machine instruction that it `emits`."""
        name = self.dialect.spell(row, form)
        return f"{name} [{row.emits}]" if row.emits else name

    def planned_type(self, operation: str, type_name: str) -> str:
        """The type whose ladder serves this one: its bits for a primitive, its storage if borrowed."""
        type_ = self.spec.types[type_name]
        if operation in self.spec.primitives:
            return f"u{type_.bits}"
        if type_.stored_as and self.spec.operations[operation].rules[type_name].borrowed:
            return self.planned_type(operation, type_.stored_as)
        return type_name

    def ladder(self, operation: str, type_name: str) -> tuple[Rung, ...]:
        return self.shortcuts(operation, type_name) + self.fallback(self.spec.types[type_name].bits)

    def shortcuts(self, operation: str, type_name: str) -> tuple[Rung, ...]:
        """The rungs above the library's own retry loop."""
        cell = (operation, self.planned_type(operation, type_name))
        if cell not in self._shortcuts:
            self._shortcuts[cell] = _reachable([*self._instruction_rungs(*cell), *self._rewrite_rungs(*cell)])
        return self._shortcuts[cell]

    def fallback(self, bits: int) -> tuple[Rung, ...]:
        """The last rungs of every ladder: a retry loop wherever compare-and-swap is wide enough."""
        bits = max(bits, WORD_BITS)
        if bits not in self._fallbacks:
            always = self.conditions.always
            targets: dict[Condition, frozenset[str]] = {}
            for rung in self.shortcuts("compare_exchange", f"u{bits}"):
                rest = replace(rung.condition, targets=always.targets)
                targets[rest] = targets.get(rest, frozenset()) | rung.condition.targets
            loops = [Rung(replace(rest, targets=names), "cas_loop") for rest, names in targets.items()]
            self._fallbacks[bits] = _reachable([*loops, Rung(always, "unavailable")])
        return self._fallbacks[bits]

    def resolve(self, operation: str, type_name: str, request: Request) -> Decision:
        if request.space == "generic":
            both = [
                self.resolve(operation, type_name, replace(request, space=s)) for s in ("global", "shared")
            ]
            return max(both, key=lambda decision: FASTEST_FIRST.index(decision.rung.lowering))
        passed_over: list[tuple[Rung, tuple[str, ...]]] = []
        for rung in self.ladder(operation, type_name):
            needs = self.conditions.unmet(rung.condition, request)
            if not needs:
                return Decision(rung, tuple(passed_over), request.space)
            passed_over.append((rung, tuple(needs)))
        raise AssertionError("a ladder ends with a rung that always applies")

    def _instruction_rungs(self, operation: str, type_name: str) -> Iterator[Rung]:
        for row in self._rows.get((operation, type_name), ()):
            for where in row.where:
                yield Rung(self.conditions.of(where), "cas_loop" if where.loop else "native", instruction=row)

    def _rewrite_rungs(self, operation: str, type_name: str) -> Iterator[Rung]:
        for rewrite in self.spec.rewrites.values():
            if operation not in rewrite.operations or type_name not in rewrite.types:
                continue
            # Only a reduction may treat components one by one.
            own = self.conditions.of(Where(forms=("store",) if rewrite.algorithm == "components" else ()))
            for steps in product(*self._step_ladders(rewrite, operation, type_name)):
                condition = reduce(Condition.__and__, (step.condition for step in steps), own)
                loops = any(step.lowering == "cas_loop" for step in steps)
                yield Rung(condition, "cas_loop" if loops else "rewrite", rewrite=rewrite, steps=steps)

    def _step_ladders(self, rewrite: Rewrite, operation: str, type_name: str) -> list[list[Rung]]:
        """For each cell that a rewrite uses, the rungs that make the rewrite worth taking."""
        type_ = self.spec.types[type_name]

        def loop_free(step_operation: str, step_type: str) -> list[Rung]:
            return [rung for rung in self.shortcuts(step_operation, step_type) if rung.lowering != "cas_loop"]

        match rewrite.algorithm:
            case "substitute":
                return [list(self.shortcuts(rewrite.using[0], type_name))]
            case "word":
                return [loop_free(operation, f"u{WORD_BITS}")]
            case "sign_split":
                non_negative, negative = rewrite.using
                return [loop_free(non_negative, f"i{type_.bits}"), loop_free(negative, f"u{type_.bits}")]
            case "components":
                assert type_.element is not None
                return [[r for r in self.ladder(operation, type_.element) if r.lowering != "unavailable"]]


class Plan:
    """The ladders of every back end that has targets of its own."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.backends = {
            name: BackendPlan(spec, backend) for name, backend in spec.backends.items() if backend.targets
        }
        self.targets = {target: plan for plan in self.backends.values() for target in plan.backend.targets}

    def types_of(self, operation: str) -> list[str]:
        """The types that an operation or primitive exists for."""
        exists = (
            self.spec.types if operation in self.spec.primitives else self.spec.operations[operation].rules
        )
        return list(exists)

    def cells(self) -> list[tuple[str, str]]:
        """Every operation and primitive with each of its types."""
        operations = [*self.spec.primitives, *self.spec.operations]
        return [(operation, type_name) for operation in operations for type_name in self.types_of(operation)]

    def resolve(self, operation: str, type_name: str, request: Request) -> Decision:
        return self.targets[request.target].resolve(operation, type_name, request)
