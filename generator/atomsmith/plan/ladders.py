"""Decides how each cell is carried out.

A cell's plan is a ladder: rungs from fastest to slowest, each under a condition. A call takes the first
rung whose condition it meets. The headers print the same ladders, so both always agree.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import Literal, get_args

from atomsmith.dialect import dialect_in
from atomsmith.model import Backend, Erratum, Field, Form, Instruction, Rewrite, Spec, Where
from atomsmith.plan.conditions import Condition, Conditions, Request
from atomsmith.spec.recipes import WORD_BITS, Recipe, Step, recipe_of

Lowering = Literal["native", "rewrite", "cas_loop", "locked", "unavailable"]
FASTEST_FIRST: tuple[Lowering, ...] = get_args(Lowering)


@dataclass(frozen=True)
class Rung:
    """One way to carry out a cell.

    A `cas_loop` with an `instruction` is a loop that the compiler writes. With neither an instruction nor
    a rewrite, it is the library's own loop. A cell that is `locked` ends in a call of the compiler's library.
    """

    condition: Condition
    lowering: Lowering
    instruction: Instruction | None = None
    rewrite: Rewrite | None = None
    steps: tuple["Rung", ...] = ()
    """The rung that each step of a rewrite takes."""
    errata: tuple[Erratum, ...] = ()
    """Those that have changed the route of its own instruction."""
    by_field: bool = False
    """Its `steps` are those of a struct's fields."""

    @property
    def instructions(self) -> tuple[Instruction, ...]:
        """The rows of the back end's table that it ends on; none for the library's own loop."""
        own = (self.instruction,) if self.instruction else ()
        return own + tuple(instruction for step in self.steps for instruction in step.instructions)

    @property
    def reaches_cluster(self) -> bool:
        """If not, the library's own loop takes its place on another block's shared memory."""
        return all(erratum.effect != "misses_cluster" for erratum in self.errata)


@dataclass(frozen=True)
class Leaf:
    """What a call comes down to once its rewrites are followed: an instruction, or the library's own loop."""

    operation: str
    type: str
    form: Form
    rung: Rung
    count: int = 1
    via: tuple[Rewrite, ...] = ()
    rare: bool = False
    """It is the loop that follows a rewrite's steps where they have changed nothing."""


def _slowest(*lowerings: Lowering) -> Lowering:
    return max(lowerings, key=FASTEST_FIRST.index)


def _lowering_under(where: Where) -> Lowering:
    return "locked" if where.locked else "cas_loop" if where.loop else "native"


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

    def spell(self, leaves: Iterable[Leaf], space: str) -> tuple[str, ...]:
        """The names of their instructions for a reader, each with what it `emits` in brackets."""
        names = []
        for leaf in leaves:
            if row := leaf.rung.instruction:
                emitted = self.dialect.emitted(row, space) if leaf.rung.lowering == "native" else None
                names.append(self.dialect.spell(row, leaf.form) + (f" [{emitted}]" if emitted else ""))
        return tuple(dict.fromkeys(names))

    def planned_type(self, operation: str, type_name: str) -> str:
        """The type whose ladder serves this one: its bits for a primitive, its storage if borrowed."""
        type_ = self.spec.types[type_name]
        if operation in self.spec.primitives:
            return f"u{type_.bits}" if type_.is_one_cell else type_name
        if type_.stored_as and self.spec.operations[operation].rules[type_name].borrowed:
            return self.planned_type(operation, type_.stored_as)
        return type_name

    def planned_cell(self, operation: str, type_name: str) -> tuple[str, str]:
        """The same with the operation. The best `value_index` has the largest bits, so that zero loses."""
        planned = self.planned_type(operation, type_name)
        is_pair = planned != type_name and self.spec.types[type_name].kind == "indexed"
        return "max" if is_pair and operation == "min" else operation, planned

    def ladder(self, operation: str, type_name: str) -> tuple[Rung, ...]:
        """For an update of the whole value. A reduction that goes by field takes its fields' ladders."""
        type_ = self.spec.types[type_name]
        if not type_.is_one_cell:
            return (Rung(self.conditions.always, "locked"),)
        return self.shortcuts(operation, type_name) + self.fallback(type_.bits)

    def field_cells(self, operation: str, type_name: str) -> list[tuple[Field, str]]:
        """Each field with its own operation, if the operation goes by field."""
        rule = self.spec.operations[operation].rules[type_name] if operation in self.spec.operations else None
        if rule is None or not rule.by_field:
            return []
        return list(zip(self.spec.types[type_name].fields, rule.by_field, strict=True))

    def shortcuts(self, operation: str, type_name: str) -> tuple[Rung, ...]:
        """The rungs above the library's own retry loop."""
        cell = self.planned_cell(operation, type_name)
        if cell[0] != operation and cell[1] not in getattr(self.spec.operations.get(cell[0]), "rules", ()):
            return ()
        if cell not in self._shortcuts:
            self._shortcuts[cell] = _reachable([*self._instruction_rungs(*cell), *self._rewrite_rungs(*cell)])
        return self._shortcuts[cell]

    def fallback(self, bits: int) -> tuple[Rung, ...]:
        """The last rungs of every ladder: a retry loop wherever compare-and-swap is wide enough."""
        bits = max(bits, WORD_BITS)
        if bits not in self._fallbacks:
            always = self.conditions.always
            targets: dict[tuple[Condition, Lowering], frozenset[str]] = {}
            for rung in self.shortcuts("compare_exchange", f"u{bits}"):
                key = replace(rung.condition, targets=always.targets), _slowest("cas_loop", rung.lowering)
                targets[key] = targets.get(key, frozenset()) | rung.condition.targets
            loops = [Rung(replace(rest, targets=names), kind) for (rest, kind), names in targets.items()]
            self._fallbacks[bits] = _reachable([*loops, Rung(always, "unavailable")])
        return self._fallbacks[bits]

    def resolve(self, operation: str, type_name: str, request: Request) -> Rung:
        """The rung that a request takes. For a generic address, that is the slower of its two spaces'."""
        if request.space == "generic":
            both = [
                self.resolve(operation, type_name, replace(request, space=s)) for s in ("global", "shared")
            ]
            return max(both, key=lambda rung: FASTEST_FIRST.index(rung.lowering))
        if request.form == "store" and (cells := self.field_cells(operation, type_name)):
            steps = tuple(self.resolve(step, field.type, request) for field, step in cells)
            condition = reduce(Condition.__and__, (step.condition for step in steps))
            slowest = _slowest("rewrite", *(step.lowering for step in steps))
            return Rung(condition, slowest, steps=steps, by_field=True)
        # A ladder ends with a rung that always applies.
        ladder = self.ladder(operation, type_name)
        return next(rung for rung in ladder if not self.conditions.unmet(rung.condition, request))

    def leaves(self, rung: Rung, operation: str, type_name: str, form: Form) -> Iterator[Leaf]:
        if rung.by_field:
            for (field, name), taken in zip(self.field_cells(operation, type_name), rung.steps, strict=True):
                for leaf in self.leaves(taken, name, field.type, form):
                    yield replace(leaf, count=leaf.count * field.count)
            return
        operation, planned = self.planned_cell(operation, type_name)
        if rung.rewrite is None:
            yield Leaf(operation, type_name, form, rung)
            return
        type_ = self.spec.types[planned]
        recipe = recipe_of(rung.rewrite)
        for step, taken in zip(recipe.steps, rung.steps, strict=True):
            for leaf in self.leaves(taken, *step.cell(operation, type_), step.form(form)):
                yield replace(leaf, count=leaf.count * step.count(type_), via=(rung.rewrite, *leaf.via))
        if recipe.retries:
            loop = Rung(rung.condition, "cas_loop")
            yield Leaf(operation, type_.name, form, loop, via=(rung.rewrite,), rare=True)

    def swap(self, type_name: str, request: Request) -> Leaf | None:
        """The compare-and-swap of the library's loop: as wide as the cell if there is one, else a word."""
        bits = self.spec.types[type_name].bits
        for width in (bits, max(bits, WORD_BITS)):
            rung = self.resolve("compare_exchange", f"u{width}", replace(request, form="fetch"))
            if rung.instruction:
                return Leaf("compare_exchange", f"u{width}", "fetch", rung)
        return None

    def lock_free_bytes(self, target: str) -> int:
        """The size up to which no cell takes a lock or is refused."""
        widest = 0
        for size in (1, 2, 4, 8, 16):
            lowering = self.resolve("compare_exchange", f"u{8 * size}", Request(target)).lowering
            if lowering in ("locked", "unavailable"):
                break
            widest = size
        return widest

    def _instruction_rungs(self, operation: str, type_name: str) -> Iterator[Rung]:
        for row in self._rows.get((operation, type_name), ()):
            rungs = [Rung(self.conditions.of(where), _lowering_under(where), row) for where in row.where]
            for erratum in self.backend.errata.values():
                if row.name in erratum.rows:
                    rungs = [each for rung in rungs for each in self._under_erratum(rung, erratum)]
            yield from rungs

    def _under_erratum(self, rung: Rung, erratum: Erratum) -> list[Rung]:
        """The parts of a rung that an erratum spares, and then the rest of it."""
        spared = [self.conditions.of(where) for where in erratum.unless]
        if erratum.effect == "loops":
            untouched = rung.lowering != "native"
        else:
            untouched = "shared" not in rung.condition.spaces
        if untouched or any(map(rung.condition.implies, spared)):
            return [rung]
        lowering = "cas_loop" if erratum.effect == "loops" else rung.lowering
        rest = replace(rung, lowering=lowering, errata=(*rung.errata, erratum))
        return [*(replace(rung, condition=rung.condition & condition) for condition in spared), rest]

    def _rewrite_rungs(self, operation: str, type_name: str) -> Iterator[Rung]:
        for rewrite in self.spec.rewrites.values():
            if operation not in rewrite.operations or type_name not in rewrite.types:
                continue
            recipe = recipe_of(rewrite)
            own = self.conditions.of(Where(forms=recipe.forms))
            choices = (self._step_rungs(recipe, step, operation, type_name) for step in recipe.steps)
            for steps in product(*choices):
                condition = reduce(Condition.__and__, (step.condition for step in steps), own)
                slowest = _slowest("rewrite", *(step.lowering for step in steps))
                yield Rung(condition, slowest, rewrite=rewrite, steps=steps)

    def _step_rungs(self, recipe: Recipe, step: Step, operation: str, type_name: str) -> Iterator[Rung]:
        """The rungs that make the rewrite worth taking, each under a condition on the caller's own form."""
        cell = step.cell(operation, self.spec.types[type_name])
        for rung in self.ladder(*cell) if recipe.accepts == "any" else self.shortcuts(*cell):
            if rung.lowering == "unavailable" or (
                rung.lowering in ("cas_loop", "locked") and recipe.accepts == "no_loop"
            ):
                continue
            forms = frozenset(form for form in recipe.forms if step.form(form) in rung.condition.forms)
            yield replace(rung, condition=replace(rung.condition, forms=forms))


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

    def resolve(self, operation: str, type_name: str, request: Request) -> Rung:
        return self.targets[request.target].resolve(operation, type_name, request)
