"""Puts the plan of one cell into words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from atomsmith.conditions import Request
from atomsmith.errors import InputError, listing
from atomsmith.model import Form, Instruction
from atomsmith.plan import FASTEST_FIRST, WORD_BITS, BackendPlan, Decision, Lowering, Plan, Rung
from atomsmith.question import Question, require_known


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


@dataclass(frozen=True)
class Explanation:
    operation: str
    type: str
    target: str
    options: Question
    lowering: Lowering
    """As `lowering_v`: for the first form asked about, in the slower of a generic address's spaces."""
    cases: tuple[Case, ...]
    notes: tuple[str, ...]


def explain_cell(plan: Plan, name: str, type_name: str, target: str, question: Question) -> Explanation:
    spec = plan.spec
    operation, form = _find_operation(plan, name)
    question = replace(question, form=form or question.form)
    require_known("type", type_name, spec.types)
    question.check(plan, target)
    if type_name not in (types := plan.types_of(operation)):
        raise InputError(
            f"atomsmith: `{operation}` does not exist for `{type_name}`, only for {listing(types)}"
        )
    if not question.suits_operation(operation):
        raise InputError(f"atomsmith: `{operation}` cannot have the order `{question.order}`")

    backend = plan.targets[target]
    forms: tuple[Form, ...] = ("fetch",) if operation in spec.primitives else question.forms
    spaces = ("global", "shared") if question.space == "generic" else (question.space,)
    cases: list[Case] = []
    for each in forms:
        request = question.request(target, each)
        by_space = [_case(backend, operation, type_name, replace(request, space=space)) for space in spaces]
        if all(replace(case, space=spaces[0]) == by_space[0] for case in by_space):
            by_space = [replace(by_space[0], space=question.space)]
        cases += by_space
    return Explanation(
        operation=operation,
        type=type_name,
        target=target,
        options=question,
        lowering=plan.resolve(operation, type_name, question.request(target, forms[0])).rung.lowering,
        cases=_join_forms(cases),
        notes=_notes(backend, operation, type_name, target, question),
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


def _case(backend: BackendPlan, operation: str, type_name: str, request: Request) -> Case:
    decision = backend.resolve(operation, type_name, request)
    unlocks = _unlocks(backend, decision, request)
    how = _how(backend, decision.rung, type_name, request)
    if decision.rung.lowering != "native" and not unlocks:
        how += f" The {backend.backend.name} table has nothing faster for {operation} on {type_name}."
    return Case(
        functions=(operation if operation in backend.spec.primitives else f"{request.form}_{operation}",),
        space=request.space,
        lowering=decision.rung.lowering,
        instructions=_spell_all(
            backend,
            decision.rung.instructions or _swap(backend, decision.rung, type_name, request),
            request.form,
        ),
        how=how,
        unlocks=unlocks,
    )


def _unlocks(backend: BackendPlan, decision: Decision, request: Request) -> tuple[Unlock, ...]:
    """The easiest ways to each faster lowering: other options, else other memory, else other hardware."""
    same_memory = backend.conditions.spaces.under(backend.conditions.spaces.lineage(request.space))

    def effort(rung: Rung) -> int:
        if request.target not in rung.condition.targets:
            return 2
        return 0 if rung.condition.spaces & same_memory else 1

    kept: list[tuple[int, Unlock]] = []
    speed = FASTEST_FIRST.index
    for rung, needs in sorted(
        decision.passed_over, key=lambda each: (speed(each[0].lowering), effort(each[0]), len(each[1]))
    ):
        is_faster = speed(rung.lowering) < speed(decision.rung.lowering)
        if is_faster and not any(
            easier < effort(rung) or set(other.needs) <= set(needs) for easier, other in kept
        ):
            form = request.form if request.form in rung.condition.forms else min(rung.condition.forms)
            kept.append(
                (effort(rung), Unlock(rung.lowering, _spell_all(backend, rung.instructions, form), needs))
            )
    return tuple(unlock for _, unlock in kept)


def _spell_all(backend: BackendPlan, rows: Iterable[Instruction], form: Form) -> tuple[str, ...]:
    return tuple(dict.fromkeys(backend.spell(row, form) for row in rows))


def _swap(backend: BackendPlan, rung: Rung, type_name: str, request: Request) -> tuple[Instruction, ...]:
    """The compare-and-swap of the library's own loop: as wide as the cell if there is one, else a word."""
    type_ = backend.spec.types[type_name]
    bits = type_.bits // (type_.lanes if rung.rewrite else 1)
    rungs = (
        backend.resolve("compare_exchange", f"u{width}", request).rung
        for width in (bits, max(bits, WORD_BITS))
    )
    return next((each.instructions for each in rungs if each.instructions), ())


def _how(backend: BackendPlan, rung: Rung, type_name: str, request: Request) -> str:
    if rung.lowering == "unavailable":
        return f"A build error: {backend.backend.errors['too_wide']}."
    if rung.rewrite:
        loops = ", with a retry loop" if rung.lowering == "cas_loop" else ""
        how = f"It {rung.rewrite.doc.rstrip('.')}{loops} (the rewrite `{rung.rewrite.name}`)."
    elif rung.instruction:
        how = (
            "The compiler turns it into a retry loop." if rung.lowering == "cas_loop" else "One instruction."
        )
    else:
        own_width = f"u{backend.spec.types[type_name].bits}"
        fits = all(own_width in row.types for row in _swap(backend, rung, type_name, request))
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


def _notes(
    backend: BackendPlan, operation: str, type_name: str, target: str, question: Question
) -> tuple[str, ...]:
    notes = []
    if (planned := backend.planned_type(operation, type_name)) != type_name:
        notes.append(f"For this, {type_name} is handled as {planned}.")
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
    return "\n".join([*lines, *explanation.notes])
