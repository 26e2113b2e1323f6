"""Turns the plan of a call into the accesses that it must make, and compares assembly with those.

The plan says only which operation, on which type, and whether in a loop. How each access is spelled, and
what its order and scope require, comes from the modules of `isa`.
"""

import re
from dataclasses import dataclass, field, replace

from atomsmith.model import Instruction
from atomsmith.plan.explain import explain_cell
from atomsmith.plan.question import Question

from .probes import PLAN, SPEC


@dataclass(frozen=True)
class Access:
    operation: str
    type: str
    order: str
    scope: str
    space: str
    """`global`, `shared`, or `cluster` for a generic instruction, which also reaches other blocks."""
    returns: bool = True
    loop: str | None = None
    """Who repeats it: the `library`, the `compiler`, a GPU's `lanes` out of line, or nobody."""
    row: Instruction | None = None
    reaches_cluster: bool = True
    """Whether it stays atomic on another block's shared memory."""
    after_write: bool = True
    """False outside the probe's own function, which starts with a write for a release to wait for."""
    rare: bool = False
    """Whether only a NaN in the cell leads to it."""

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


def _of_instruction(call, rung):
    loop = "compiler" if rung.lowering == "cas_loop" else None
    return replace(call, row=rung.instruction, loop=loop, reaches_cluster=rung.reaches_cluster)


def _of_loop(call, request, reads_first):
    """The library's own loop, on the cell itself or else on the word around it."""
    plan = PLAN.targets[request.target]
    leaf = plan.swap(call.type, request)
    assert leaf, f"{call} is planned as a loop, but {request.target} has no compare-and-swap for it"
    swap = _of_instruction(replace(call.as_swap, type=leaf.type), leaf.rung)
    if call.operation == "load":
        return [swap]
    load = replace(swap, operation="load", order="relaxed", loop=None)
    if not reads_first:
        return [replace(swap, loop="library")]
    combines = plan.backend.name != "host" and call.operation != "compare_exchange"
    return [*_accesses(load, request), replace(swap, loop="lanes" if combines else "library")]


def _accesses(call, request):
    plan = PLAN.targets[request.target]
    rung = plan.resolve(call.operation, call.type, request)
    found = []
    for leaf in plan.leaves(rung, call.operation, call.type, "fetch" if call.returns else "store"):
        step = replace(call, operation=leaf.operation, type=leaf.type, returns=leaf.form == "fetch")
        step = replace(step, rare=leaf.rare)
        if not leaf.rung.instruction:
            found += _of_loop(step, request, reads_first=not leaf.rare) * leaf.count
            continue
        # A GPU's reduction on a word has a second copy, for a whole warp that is on that word.
        on_word = any(rewrite.algorithm == "word" for rewrite in leaf.via)
        copies = 2 if on_word and not step.returns and plan.backend.name != "host" else 1
        found += [_of_instruction(step, leaf.rung)] * leaf.count * copies
    return found


def _covering_neighbours(access, probe, cell_bits):
    """An access to the word around a cell must be atomic with whoever writes the rest of that word."""
    if access.bits <= cell_bits:
        return access
    least = "block" if probe.space == "shared" else "device"
    widest_first = list(SPEC.scopes)
    return replace(access, scope=min(access.scope, least, key=widest_first.index))


def accesses(probe, target, toolkit):
    """What the probe must do to memory. A generic address needs the code for both kinds of memory."""
    returns = probe.form != "store" and probe.operation != "store"
    call = Access(probe.operation, probe.type, probe.order, probe.scope, probe.space, returns)
    if probe.operation == "fence":
        return [call]
    operation, type_name = PLAN.targets[target].planned_cell(probe.operation, probe.type)
    call = replace(call, operation=operation, type=type_name)
    found = []
    for space in ("global", "shared") if probe.space == "generic" else (probe.space,):
        found += _accesses(replace(call, space=space), probe.request(target, toolkit, space))
    return [_covering_neighbours(access, probe, call.bits) for access in found]


@dataclass(frozen=True)
class Part:
    """What one function of a call must hold: the call site, or one that it calls."""

    accesses: list
    generic: bool
    """Whether its addresses may be of any space."""
    tests_stack: bool = False
    formula_loops: bool = False
    calls: dict = field(default_factory=dict)
    """By a word in their names. One that has no accesses need not be called."""


def _loop_part(wanted, generic, sorts_addresses):
    swaps = [
        replace(access, loop="library", after_write=False) for access in wanted if access.loop == "lanes"
    ]
    if sorts_addresses:
        swaps = [replace(swaps[0], space="cluster")]
    reloads = [replace(swap, operation="load", order="relaxed") for swap in swaps]
    return Part([*swaps, *reloads], generic or sorts_addresses)


def _in_cluster(access):
    there = replace(access, space="cluster")
    if access.reaches_cluster:
        return [there]
    swap = replace(there.as_swap, loop="library")
    return [replace(swap, operation="load", order="relaxed", loop=None), swap]


def _generic_instructions_serve(wanted):
    """They do if both kinds of memory take the same steps, and none of those is a reduction."""

    def steps(space):
        return [replace(each, space="", scope="") for each in wanted if each.space == space]

    reduces = any(not each.returns and each.operation != "store" for each in wanted)
    return steps("global") == steps("shared") and not reduces


def call_site(probe, target, toolkit, sorts_addresses, assembled=False):
    """A call site holds the first attempt alone. The rest of a loop, and rare kinds of memory, are calls.

    PTX also has the code for a known space. A probe's is unknown, so that is gone once `assembled`.
    """
    generic = probe.space == "generic" and probe.operation != "fence"
    divides_wide = probe.operation in ("div", "mod") and SPEC.types[probe.type].bits == 128

    def part(wanted, tests_stack):
        calls = {"fold_warp": Part([], generic=False)}
        if any(access.loop == "lanes" for access in wanted):
            calls["retry_with_lanes"] = _loop_part(wanted, generic, sorts_addresses)
        if sorts_addresses and tests_stack:
            calls["modify_on_stack"] = Part([], generic=True, formula_loops=divides_wide)
        if rare := [each for each in wanted if each.rare and each.space == "cluster"]:
            calls["finish_on_nan"] = Part([replace(each, after_write=False) for each in rare], generic=True)
            wanted = [access for access in wanted if access not in rare]
        first = [replace(access, loop=None) if access.loop == "lanes" else access for access in wanted]
        return Part(first, generic, tests_stack, divides_wide, calls)

    wanted = accesses(probe, target, toolkit)
    if not (generic and sorts_addresses):
        return part(wanted, tests_stack=generic)
    remote = [each for access in wanted if access.space == "shared" for each in _in_cluster(access)]
    if _generic_instructions_serve(wanted):
        return part(remote if assembled else wanted + remote, tests_stack=True)
    in_shared = probe.rung(target, toolkit, "shared")
    is_long = not (in_shared.instruction or in_shared.rewrite)
    site = part([] if is_long and assembled else wanted, tests_stack=False)
    site.calls["modify_elsewhere"] = part(wanted + remote if is_long else remote, tests_stack=True)
    return site


def _absent(lines, function):
    """The first required line that does not follow the one before it."""
    remaining = iter(function.instructions)
    return next((line for line in lines if not line.optional and not any(map(line.matches, remaining))), None)


def missing_names(plan, probe, function, target, toolkit):
    """The instructions that `explain` names by mnemonic or through `emits`, and that a probe lacks."""
    request = probe.request(target, toolkit)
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


def callees_of(function, found):
    names = {word for text in function.instructions for word in re.findall(r"_Z\w+", text)}
    # A function also names its own parameters, and itself in a return address.
    others = (name for name in sorted(names) if "_param_" not in name and found.get(name) is not function)
    return {name: found.get(name) for name in others}


def _faults_within(part, function, isa, target):
    sequences = [isa.sequence(access, target, part.generic) for access in part.accesses]
    lines = [line for sequence in sequences for line in sequence]
    for sequence in sequences:
        if line := _absent(sequence, function):
            yield f"lacks `{line.pattern}`, or has it in the wrong place"
    for line in lines:
        if line.repeats and not function.repeats(f"^(?:{line.pattern})"):
            yield f"is planned as a loop, but does not repeat `{line.pattern}`"
    loops = any(access.loop for access in part.accesses)
    if function.looping and not (loops or part.formula_loops):
        yield "has a loop that is not planned"

    effects = isa.effects(function, part.generic)
    for text in effects:
        if not any(line.matches(text) for line in lines):
            yield f"has an access or fence that is not planned: `{text}`"
    if (
        not loops
        and not part.generic
        and len(effects) > sum(any(map(line.matches, effects)) for line in lines)
    ):
        yield "repeats an access or a fence"
    if part.tests_stack and isa.STACK_TEST and not function.find(isa.STACK_TEST):
        yield "does not test for the stack"
    if not part.generic and isa.SPACE_TEST and function.find(isa.SPACE_TEST):
        yield "tests an address whose space was promised"


def _faults_from(part, function, found, isa, target):
    reasons = list(_faults_within(part, function, isa, target))
    callees = callees_of(function, found)
    if not callees:
        reasons += [f"makes a call: `{text}`" for text in function.find(isa.CALL)]
    for word, called in part.calls.items():
        if called.accesses and not any(word in name for name in callees):
            reasons.append(f"does not call `{word}`")
    for name, callee in callees.items():
        word = next((word for word in part.calls if word in name), None)
        if word is None or callee is None:
            reasons.append(f"makes a call: `{name}`")
        else:
            yield from _faults_from(part.calls[word], callee, found, isa, target)
    if reasons:
        yield function, dict.fromkeys(reasons)


def faults(probe, found, isa, target, toolkit):
    """Each function of a probe that differs from what is expected of it, with the ways in which it does."""
    function = found[probe.name]
    if probe.operation != "fence" and probe.rung(target, toolkit).lowering == "unavailable":
        words = re.findall(r"\w+", PLAN.targets[target].backend.errors["too_wide"])
        if not function.find("_".join(["atomsmith_error", *words])):
            yield function, ["is planned as unavailable, but does not raise the error"]
        return

    assembled = isa.__name__.endswith("sass")
    explained = probe.operation != "fence" and not assembled
    if explained and (names := list(missing_names(PLAN, probe, function, target, toolkit))):
        yield function, [f"lacks `{name}`, which `explain` names" for name in names]
    site = call_site(probe, target, toolkit, target.startswith("sm_"), assembled)
    yield from _faults_from(site, function, found, isa, target)
