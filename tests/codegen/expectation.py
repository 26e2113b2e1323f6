"""Turns the plan of a call into the accesses that it must make, and compares assembly with those.

The plan says only which operation, on which type, and whether in a loop. How each access is spelled, and
what its order and scope require, comes from the modules of `isa`.
"""

import re
from dataclasses import dataclass, replace

from atomsmith.conditions import Request
from atomsmith.explain import explain_cell
from atomsmith.model import Instruction
from atomsmith.question import Question

from .probes import PLAN, SPEC


@dataclass(frozen=True)
class Access:
    operation: str
    type: str
    order: str
    scope: str
    space: str
    """`global`, `shared`, or `cluster` for another block's shared memory."""
    returns: bool = True
    loop: str | None = None
    """Who repeats it: the `library`, the `compiler`, or nobody."""
    row: Instruction | None = None
    reaches_cluster: bool = True
    """Whether it stays atomic on another block's shared memory."""

    @property
    def bits(self):
        return SPEC.types[self.type].bits

    @property
    def kind(self):
        return SPEC.types[self.type].kind

    @property
    def acquires(self):
        return self.order in ("acquire", "acq_rel", "seq_cst") and self.operation != "store"

    @property
    def releases(self):
        return self.order in ("release", "acq_rel", "seq_cst") and self.operation != "load"

    @property
    def as_swap(self):
        """The compare-and-swap that a compiler's loop has in its place."""
        return replace(
            self,
            operation="compare_exchange",
            type=f"u{self.bits}",
            returns=True,
            row=None,
            reaches_cluster=True,
        )


@dataclass(frozen=True)
class Line:
    """An instruction, as a regular expression for the start of its text."""

    pattern: str
    optional: bool = False
    repeats: bool = False

    def matches(self, text):
        return re.match(self.pattern, text)


def from_sm_90(target):
    return target.startswith("sm_") and int(target.removeprefix("sm_")) >= 90


def _request(probe, target, toolkit):
    form = "store" if probe.form == "store" else "fetch"
    return Request(target, form, probe.scope, probe.space, probe.keep_subnormals, toolkit)


def _of_instruction(call, rung):
    loop = "compiler" if rung.lowering == "cas_loop" else None
    return replace(call, row=rung.instruction, loop=loop, reaches_cluster=rung.reaches_cluster)


def _of_loop(call, request, reads_first):
    """The library's own loop, on the cell itself or else on the word around it."""
    plan = PLAN.targets[request.target]
    leaf = plan.swap(call.type, request)
    assert leaf, f"{call} is planned as a loop, but {request.target} has no compare-and-swap for it"
    swap = _of_instruction(replace(call.as_swap, type=leaf.type), leaf.rung)
    if call.operation == "load" or (swap.loop and call.operation == "compare_exchange"):
        return [swap]
    load = replace(swap, operation="load", order="relaxed", loop=None)
    return [*(_accesses(load, request) if reads_first else []), replace(swap, loop="library")]


def _accesses(call, request):
    plan = PLAN.targets[request.target]
    rung = plan.resolve(call.operation, call.type, request).rung
    found = []
    for leaf in plan.leaves(rung, call.operation, call.type, "fetch" if call.returns else "store"):
        step = replace(call, operation=leaf.operation, type=leaf.type, returns=leaf.form == "fetch")
        if not leaf.rung.instruction:
            found += _of_loop(step, request, reads_first=not leaf.rare) * leaf.count
            continue
        # A GPU's reduction on a word has a second copy, for a whole warp that is on that word.
        on_word = any(rewrite.algorithm == "word" for rewrite in leaf.via)
        copies = 2 if on_word and not step.returns and plan.backend.name != "host" else 1
        found += [_of_instruction(step, leaf.rung)] * leaf.count * copies
    return found


def accesses(probe, target, toolkit):
    """What the probe must do to memory. A generic address needs the code for both kinds of memory."""
    returns = probe.form != "store" and probe.operation != "store"
    call = Access(probe.operation, probe.type, probe.order, probe.scope, probe.space, returns)
    if probe.operation == "fence":
        return [call]
    call = replace(call, type=PLAN.targets[target].planned_type(probe.operation, probe.type))
    found = []
    for space in ("global", "shared") if probe.space == "generic" else (probe.space,):
        found += _accesses(replace(call, space=space), replace(_request(probe, target, toolkit), space=space))
    if probe.space == "generic" and from_sm_90(target):
        for access in [each for each in found if each.space == "shared" and not each.reaches_cluster]:
            swap = replace(access.as_swap, space="cluster", loop="library")
            found += [replace(swap, operation="load", order="relaxed", loop=None), swap]
    return found


def _absent(lines, function):
    """The first required line that does not follow the one before it."""
    remaining = iter(function.instructions)
    return next((line for line in lines if not line.optional and not any(map(line.matches, remaining))), None)


def missing_names(plan, probe, function, target, toolkit):
    """The instructions that `explain` names by mnemonic or through `emits`, and that a probe lacks."""
    request = _request(probe, target, toolkit)
    question = Question(probe.order, probe.scope, probe.space, request.form, toolkit, probe.keep_subnormals)
    backend = plan.targets[target]
    builtins = {
        backend.dialect.spell(row, "fetch") for row in backend.backend.instructions.values() if row.code
    }
    opcodes = [re.sub(r"^(@\S+|lock) ", "", text).split()[0] for text in function.instructions]
    for case in explain_cell(plan, probe.operation, probe.type, target, question).cases:
        for shown in (*case.instructions, *case.retries):
            name, _, emitted = shown.removesuffix("]").partition(" [")
            # The order, scope, space and width stand between the parts of a name.
            patterns = [] if name in builtins else [re.escape(name).replace(r"\.", r"(\.\w+)*\.")]
            if emitted:
                # A compiler may turn the addition of a negated operand back into a subtraction.
                spelling = "(add|sub)" if (emitted, probe.operation) == ("add", "sub") else re.escape(emitted)
                patterns.append(".*" + spelling.replace("_", "(_rtn)?_"))
            if not all(any(re.match(pattern, opcode) for opcode in opcodes) for pattern in patterns):
                yield shown


def faults(probe, function, isa, target, toolkit):
    """Each way in which a probe's assembly differs from what is expected of it."""
    if probe.operation != "fence" and probe.rung(target, toolkit).lowering == "unavailable":
        words = re.findall(r"\w+", PLAN.targets[target].backend.errors["too_wide"])
        if not function.find("_".join(["atomsmith_error", *words])):
            yield "is planned as unavailable, but does not raise the error"
        return

    if probe.operation != "fence" and not isa.__name__.endswith("sass"):
        for name in missing_names(PLAN, probe, function, target, toolkit):
            yield f"lacks `{name}`, which `explain` names"

    generic = probe.space == "generic"
    wanted = accesses(probe, target, toolkit)
    sequences = [isa.sequence(access, target, generic) for access in wanted]
    lines = [line for sequence in sequences for line in sequence]
    for sequence in sequences:
        if line := _absent(sequence, function):
            yield f"lacks `{line.pattern}`, or has it in the wrong place"
    for line in lines:
        if line.repeats and not function.repeats(f"^(?:{line.pattern})"):
            yield f"is planned as a loop, but does not repeat `{line.pattern}`"
    loops = any(line.repeats for line in lines)
    if function.looping and not loops:
        yield "has a loop that is not planned"
    yield from (f"makes a call: `{text}`" for text in function.find(isa.CALL))

    effects = isa.effects(function, generic)
    for text in effects:
        if not any(line.matches(text) for line in lines):
            yield f"has an access or fence that is not planned: `{text}`"
    if not loops and not generic and len(effects) > sum(any(map(line.matches, effects)) for line in lines):
        yield "repeats an access or a fence"
    if generic and isa.STACK_TEST and not function.find(isa.STACK_TEST):
        yield "does not test for the stack"
    if not generic and isa.SPACE_TEST and function.find(isa.SPACE_TEST):
        yield "tests an address whose space was promised"
