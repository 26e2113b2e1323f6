"""Turns the plan of a call into the accesses that it must make, and compares assembly with those.

The plan says only which operation, on which type, and whether in a loop. How each access is spelled, and
what its order and scope require, comes from the modules of `isa`.
"""

import re
from dataclasses import dataclass, replace

from atomsmith.model import Instruction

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
    def reaches_cluster(self):
        """Whether ptxas keeps it atomic on another block's shared memory."""
        return self.bits != 64 or self.operation not in ("and", "or", "xor", "min", "max")

    @property
    def as_swap(self):
        """The compare-and-swap that a compiler's loop has in its place."""
        return replace(self, operation="compare_exchange", type=f"u{self.bits}", returns=True, row=None)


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


def _swap(call, target, toolkit, probe):
    """The compare-and-swap that serves a cell: its own, or else that of the word around it."""
    for bits in (call.bits, 32):
        rung = replace(probe, operation="compare_exchange", type=f"u{bits}").rung(target, toolkit)
        if rung.instruction:
            loop = "compiler" if rung.lowering == "cas_loop" else None
            return replace(call.as_swap, type=f"u{bits}", loop=loop, row=rung.instruction)
    raise AssertionError(f"{probe.name} is planned as a loop, but {target} has no compare-and-swap for it")


def _accesses(call, rung, target, toolkit, probe):
    if rung.instruction:
        return [replace(call, row=rung.instruction, loop="compiler" if rung.lowering == "cas_loop" else None)]

    def step(index, **changes):
        return _accesses(replace(call, **changes), rung.steps[index], target, toolkit, probe)

    match rung.rewrite and rung.rewrite.algorithm:
        case "substitute":
            return step(0, operation=rung.rewrite.using[0])
        case "word":
            # A GPU's reduction has a second copy, for a whole warp that is on one word.
            twice = not call.returns and PLAN.targets[target].backend.name != "host"
            return step(0, type="u32") * (2 if twice else 1)
        case "components":
            return step(0, type=SPEC.types[call.type].element) * SPEC.types[call.type].lanes
        case "sign_split":
            signed = step(0, operation=rung.rewrite.using[0], type=f"i{call.bits}", returns=True)
            unsigned = step(1, operation=rung.rewrite.using[1], type=f"u{call.bits}", returns=True)
            return [*signed, *unsigned, replace(_swap(call, target, toolkit, probe), loop="library")]

    swap = _swap(call, target, toolkit, probe)
    if call.operation == "load" or (swap.loop and call.operation == "compare_exchange"):
        return [swap]
    first = replace(probe, operation="load", type=swap.type).rung(target, toolkit)
    read = _accesses(
        replace(swap, operation="load", order="relaxed", loop=None), first, target, toolkit, probe
    )
    return [*read, replace(swap, loop="library")]


def accesses(probe, target, toolkit):
    """What the probe must do to memory. A generic address needs the code for both kinds of memory."""
    returns = probe.form != "store" and probe.operation != "store"
    call = Access(probe.operation, probe.type, probe.order, probe.scope, probe.space, returns)
    if probe.operation == "fence":
        return [call]
    call = replace(call, type=PLAN.targets[target].planned_type(probe.operation, probe.type))
    found = []
    for space in ("global", "shared") if probe.space == "generic" else (probe.space,):
        probe_there = replace(probe, space=space)
        found += _accesses(
            replace(call, space=space), probe_there.rung(target, toolkit), target, toolkit, probe_there
        )
    if probe.space == "generic" and from_sm_90(target):
        for access in [each for each in found if each.space == "shared" and not each.reaches_cluster]:
            swap = replace(access.as_swap, space="cluster", loop="library")
            found += [replace(swap, operation="load", order="relaxed", loop=None), swap]
    return found


def _absent(lines, function):
    """The first required line that does not follow the one before it."""
    remaining = iter(function.instructions)
    return next((line for line in lines if not line.optional and not any(map(line.matches, remaining))), None)


def faults(probe, function, isa, target, toolkit):
    """Each way in which a probe's assembly differs from what is expected of it."""
    if probe.operation != "fence" and probe.rung(target, toolkit).lowering == "unavailable":
        words = re.findall(r"\w+", PLAN.targets[target].backend.errors["too_wide"])
        if not function.find("_".join(["atomsmith_error", *words])):
            yield "is planned as unavailable, but does not raise the error"
        return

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
