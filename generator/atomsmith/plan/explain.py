"""Puts the plan of one cell into words."""

from dataclasses import dataclass, replace
from itertools import product

from atomsmith.errors import InputError, listing
from atomsmith.model import Effect, Form
from atomsmith.plan.conditions import Request
from atomsmith.plan.ladders import FASTEST_FIRST, BackendPlan, Lowering, Plan, Rung
from atomsmith.plan.question import Question, require_known, target_named
from atomsmith.plan.table_methods import table_methods_for
from atomsmith.spec.recipes import WORD_BITS

EFFECTS: dict[Effect, str] = {
    "loops": "the compiler turns the instruction into a retry loop",
    "misses_cluster": "on another block's shared memory, a compare-and-swap loop is used instead",
}


@dataclass(frozen=True)
class Unlock:
    """A faster lowering that did not apply, and what the call lacks for it."""

    lowering: Lowering
    instructions: tuple[str, ...]
    needs: tuple[str, ...]


@dataclass(frozen=True)
class Case:
    """The outcome for one or both forms in one space."""

    functions: tuple[str, ...]
    space: str
    lowering: Lowering
    instructions: tuple[str, ...]
    how: str
    unlocks: tuple[Unlock, ...]
    retries: tuple[str, ...]
    """The instructions of the loop that follows a rewrite in rare cases."""


@dataclass(frozen=True)
class Explanation:
    operation: str
    type: str
    target: str
    options: Question
    lowering: Lowering
    """As `lowering_v`: for the first form asked about, in the slower of a generic address's spaces."""
    cases: tuple[Case, ...]
    errata: tuple[str, ...]
    notes: tuple[str, ...]


def explain_cell(plan: Plan, name: str, type_name: str, processor: str, question: Question) -> Explanation:
    spec = plan.spec
    operation, form = _find_operation(plan, name)
    question = replace(question, form=form or question.form)
    require_known("type", type_name, spec.types)
    target = target_named(plan, processor)
    question.check(plan)
    if type_name not in (types := plan.types_of(operation)):
        raise InputError(
            f"atomsmith: `{operation}` does not exist for `{type_name}`, only for {listing(types)}"
        )
    if not question.suits_operation(operation):
        raise InputError(f"atomsmith: `{operation}` cannot have the order `{question.order}`")

    backend = plan.targets[target]
    forms: tuple[Form, ...] = ("fetch",) if operation in spec.primitives else question.forms
    cases: list[Case] = []
    for each in forms:
        cases += _cases(backend, operation, type_name, question.request(target, each))
    family = (f"{processor} has the instructions of {target}.",) if processor != target else ()
    return Explanation(
        operation=operation,
        type=type_name,
        target=target,
        options=question,
        lowering=plan.resolve(operation, type_name, question.request(target, forms[0])).lowering,
        cases=_join_forms(cases),
        errata=_errata(backend, operation, type_name, [question.request(target, each) for each in forms]),
        notes=family + _notes(backend, operation, type_name, target, question),
    )


def _find_operation(plan: Plan, name: str) -> tuple[str, Form | None]:
    """Takes an operation's name, its tag, or the name of one of its functions."""
    names = [*plan.spec.primitives, *plan.spec.operations]
    if name not in names:
        for operation in plan.spec.operations.values():
            if name == f"store_{operation.name}":
                return operation.name, "store"
            if name in (f"fetch_{operation.name}", f"{operation.name}_fetch"):
                return operation.name, "fetch"
            if name == operation.tag:
                return operation.name, None
    require_known("operation", name, names)
    return name, None


def _by_space(request: Request) -> list[Request]:
    spaces = ("global", "shared") if request.space == "generic" else (request.space,)
    return [replace(request, space=space) for space in spaces]


def _cases(backend: BackendPlan, operation: str, type_name: str, request: Request) -> list[Case]:
    """One for each space of a generic address, or one for both if they come out the same."""
    cases = [_case(backend, operation, type_name, there, request.space) for there in _by_space(request)]
    if len({(case.lowering, case.instructions) for case in cases}) > 1:  # Then the address is tested.
        return [_case(backend, operation, type_name, there, there.space) for there in _by_space(request)]
    joined = {replace(case, space=request.space) for case in cases}
    return list(joined) if len(joined) == 1 else cases


def _case(backend: BackendPlan, operation: str, type_name: str, request: Request, addressed: str) -> Case:
    """`addressed` is the space that the instructions are told: `generic` if the address is not tested."""
    rung = backend.resolve(operation, type_name, request)
    unlocks = _unlocks(backend, operation, type_name, rung, request)
    leaves = list(backend.leaves(rung, operation, type_name, request.form))

    def spelled(rare: bool) -> tuple[str, ...]:
        found = (
            leaf if leaf.rung.instruction else backend.swap(leaf.type, request)
            for leaf in leaves
            if leaf.rare == rare
            and leaf.rung.lowering != "unavailable"
            and backend.spec.types[leaf.type].is_one_cell
        )
        return backend.spell(filter(None, found), addressed)

    how = _how(backend, rung, operation, type_name, request)
    if retries := spelled(rare=True):
        how += f" The loop for that rare case is {' and '.join(retries)}."
    if rung.lowering != "native" and not unlocks and not backend.spec.types[type_name].fields:
        how += f" The {backend.backend.name} table has nothing faster for {operation} on {type_name}."
    return Case(
        functions=(operation if operation in backend.spec.primitives else f"{request.form}_{operation}",),
        space=request.space,
        lowering=rung.lowering,
        instructions=spelled(rare=False),
        how=how,
        unlocks=unlocks,
        retries=retries,
    )


def _errata(backend: BackendPlan, operation: str, type_name: str, requests: list[Request]) -> tuple[str, ...]:
    """Only a generic address can lead to another block's shared memory."""
    found = []
    for request in requests:
        generic = request.space == "generic"
        for there in _by_space(request):
            rung = backend.resolve(operation, type_name, there)
            for leaf in backend.leaves(rung, operation, type_name, request.form):
                found += [each for each in leaf.rung.errata if generic or each.effect != "misses_cluster"]
    return tuple(
        f"Erratum `{erratum.name}`: {EFFECTS[erratum.effect]}. {erratum.doc}".rstrip()
        for erratum in dict.fromkeys(found)
    )


def _unlocks(
    backend: BackendPlan, operation: str, type_name: str, taken: Rung, request: Request
) -> tuple[Unlock, ...]:
    """The easiest ways to each faster lowering: other options, else other memory, else other hardware."""
    ladder = backend.ladder(operation, type_name)
    above = () if taken.by_field else ladder[: ladder.index(taken)]
    passed_over = [(rung, tuple(backend.conditions.unmet(rung.condition, request))) for rung in above]
    same_memory = backend.conditions.spaces.under(backend.conditions.spaces.lineage(request.space))

    def effort(rung: Rung) -> int:
        if request.target not in rung.condition.targets:
            return 2
        return 0 if rung.condition.spaces & same_memory else 1

    kept: list[tuple[int, Unlock]] = []
    speed = FASTEST_FIRST.index
    for rung, needs in sorted(
        passed_over, key=lambda each: (speed(each[0].lowering), effort(each[0]), len(each[1]))
    ):
        is_faster = speed(rung.lowering) < speed(taken.lowering)
        if is_faster and not any(
            easier < effort(rung) or set(other.needs) <= set(needs) for easier, other in kept
        ):
            form = request.form if request.form in rung.condition.forms else min(rung.condition.forms)
            names = backend.spell(backend.leaves(rung, operation, type_name, form), "generic")
            kept.append((effort(rung), Unlock(rung.lowering, names, needs)))
    return tuple(unlock for _, unlock in kept)


def _how(backend: BackendPlan, rung: Rung, operation: str, type_name: str, request: Request) -> str:
    if rung.lowering == "unavailable":
        return f"A build error: {backend.backend.errors['too_wide']}."
    if rung.lowering == "locked" and (rung.by_field or backend.spec.types[type_name].is_one_cell):
        return "It ends in a call of the compiler's library, libatomic, which may take a lock."
    if rung.lowering == "locked":
        size = backend.spec.types[type_name].bits // 8
        widened = ", which widens it to a cell" if size < 16 else ""
        return (
            f"No target has atomics of {size} bytes: give atomic_ref a lock table, or use atomic<T>{widened}."
        )
    if rung.by_field:
        cells = zip(backend.field_cells(operation, type_name), rung.steps, strict=True)
        steps = ", ".join(f"{field.name} by {name} ({step.lowering})" for (field, name), step in cells)
        how = f"It reduces each field by itself, with no lock: {steps}."
    elif rung.rewrite:
        loops = ", with a retry loop" if rung.lowering == "cas_loop" else ""
        how = f"It {rung.rewrite.doc.rstrip('.')}{loops} (the rewrite `{rung.rewrite.name}`)."
    elif rung.instruction:
        how = (
            "The compiler turns it into a retry loop." if rung.lowering == "cas_loop" else "One instruction."
        )
    else:
        swap = backend.swap(type_name, request)
        fits = swap is None or swap.type == f"u{backend.spec.types[type_name].bits}"
        how = f"A compare-and-swap loop{'' if fits else ' on the aligned word'}."
    if rung.condition.flushes_subnormals:
        how += " It flushes subnormals, which policy::keep_subnormals avoids."
    return how


def _join_forms(cases: list[Case]) -> tuple[Case, ...]:
    joined: dict[Case, tuple[str, ...]] = {}
    for case in cases:
        rest = replace(case, functions=())
        joined[rest] = joined.get(rest, ()) + case.functions
    return tuple(replace(case, functions=functions) for case, functions in joined.items())


def _through_span(backend: BackendPlan, operation: str, type_name: str, request: Request) -> list[str]:
    """An element of a span that would loop takes the instruction of a pair that fits a word."""
    spec = backend.spec
    rules = spec.operations[operation].rules if operation in spec.operations else {}
    pairs = [
        each.name
        for each in map(spec.types.__getitem__, rules)
        if (each.kind, each.element, each.lanes) == ("vector", type_name, 2) and each.bits <= WORD_BITS
    ]
    if not pairs or rules[type_name].identity is None:
        return []
    notes = []
    for pair, there in product(pairs, _by_space(request)):
        alone, paired = (backend.resolve(operation, each, there) for each in (type_name, pair))
        if alone.lowering == "cas_loop" and paired.lowering in ("native", "rewrite"):
            names = backend.spell(backend.leaves(paired, operation, pair, "store"), there.space)
            notes.append(
                f"Through atomic_span, an element in {there.space} memory needs no loop: it is updated with "
                f"its neighbour, as {pair} ({' and '.join(names)})."
            )
    return notes


def _notes(
    backend: BackendPlan, operation: str, type_name: str, target: str, question: Question
) -> tuple[str, ...]:
    notes = []
    if (planned := backend.planned_type(operation, type_name)) != type_name:
        notes.append(f"For this, {type_name} is handled as {planned}.")
    notes += _through_span(backend, operation, type_name, question.request(target, "store"))
    if operation in backend.spec.operations and backend.backend.has_runtime:
        notes += [
            f"In a combiner's or scatter's table, it {each.doc.rstrip('.')} (the method `{each.name}`)."
            for each in table_methods_for(backend, operation, type_name, question.request(target, "store"))
        ]
    spellings = backend.backend.scopes
    for scope in backend.conditions.scopes.lineage(question.scope):
        if scope in spellings and target in backend.conditions.targets.under(spellings[scope].since):
            if scope != question.scope:
                notes.append(f"{target} has no scope::{question.scope}, and uses scope::{scope}.")
            break
    if question.order != "relaxed":
        notes.append(f"order::{question.order} may add fences, but does not change the lowering.")
    return tuple(notes)


def describe(explanation: Explanation) -> str:
    lines = [
        f"{explanation.operation} on {explanation.type} for {explanation.target} ({explanation.options})"
    ]
    for case in explanation.cases:
        where = "" if case.space == explanation.options.space else f" in {case.space} memory"
        uses = f", {' and '.join(case.instructions)}" if case.instructions else ""
        lines += [f"{' and '.join(case.functions)}{where}: {case.lowering}{uses}", f"  {case.how}"]
        for unlock in case.unlocks:
            uses = f" ({' and '.join(unlock.instructions)})" if unlock.instructions else ""
            lines.append(f"  {unlock.lowering}{uses} needs {', and '.join(unlock.needs)}.")
    if len({case.space for case in explanation.cases}) > 1:
        lines.append("The address decides between these. is_native_v and lowering_v give the slower one.")
    return "\n".join([*lines, *explanation.errata, *explanation.notes])
