"""The machine code of sm_90, where one PTX instruction may have become a loop.

NVIDIA documents only the opcodes ("CUDA Binary Utilities"). The modifiers are as nvdisasm prints them.
"""

import re
from dataclasses import replace

from ..expectation import Line
from ..listing import Syntax

SYNTAX = Syntax(
    start=r"\.text\.(\w+):",
    end=r"\s*\.section",
    comment=r"/\*.*?\*/|//.*",
    branch=r"\bBRA\b.*`\((\S+)\)",
    no_fall_through=r"BRA `|RET|EXIT|BPT",
)
CALL = r"\bCALL\b.*`\((?!\$|__cuda_)"
"""ptxas has helpers of its own for division."""
STACK_TEST = r"QSPC\.E\.L"
SPACE_TEST = r"QSPC"

PREDICATE = r"(@!?U?P\d )?"
OPERATIONS = {"exchange": "EXCH", "compare_exchange": "CAS", "inc_wrap": "INC", "dec_wrap": "DEC"}
FLOATS = {
    "f32": "F32",
    "f64": "F64",
    "f16x2": "F16x2",
    "f16x4": "F16x4",
    "f16x8": "F16x8",
    "bf16x2": "BF16x2",
    "bf16x4": "BF16x4",
    "bf16x8": "BF16x8",
    "f32x2": "F32x2",
    "f32x4": "F32x4",
}


def effects(function, generic):
    found = function.find(rf"^{PREDICATE}(ATOM[GS]?|REDG?|LD[GS]?|ST[GS]?|MEMBAR|CCTL)\b")
    return [
        text for text in found if not (generic and re.match(rf"{PREDICATE}(LD|ST)\.E(?!\S*STRONG)", text))
    ]


def _modifiers(access):
    if access.operation in ("load", "store"):
        return {8: r"\.U8", 16: r"\.U16", 32: ""}.get(access.bits, rf"\.{access.bits}")
    name = OPERATIONS.get(access.operation, access.operation.upper())
    if access.type in FLOATS:
        return rf"\.{name}\.{FLOATS[access.type]}(\.FTZ)?\.RN"
    if access.kind == "signed" and name in ("MIN", "MAX"):
        return rf"\.{name}\.S{access.bits}"
    return rf"\.{name}" + ("" if access.bits == 32 else rf"\.{access.bits}")


def _shared(access):
    repeats = access.loop is not None
    if access.loop == "compiler" and access.operation != "compare_exchange":
        return [Line(rf"{PREDICATE}LDS"), Line(rf"{PREDICATE}ATOMS\.CAST\.SPIN", repeats=True)]
    opcode = {"load": "LDS", "store": "STS"}.get(access.operation, "ATOMS")
    return [Line(rf"{PREDICATE}{opcode}{_modifiers(access)} ", repeats=repeats)]


def sequence(access, target, generic):
    level = {"system": "SYS", "device": "GPU", "cluster": "GPU"}.get(access.scope, "CTA")
    before, after = [], []
    if access.order == "seq_cst":
        before.append(Line(rf"{PREDICATE}MEMBAR\.SC\.{level}"))
    elif access.releases:
        before.append(Line(rf"{PREDICATE}MEMBAR\.ALL\.{level}"))
    if before and level != "CTA":
        # ptxas may put this in front of any wider barrier.
        before.insert(0, Line(rf"{PREDICATE}MEMBAR\.ALL\.CTA", optional=True))
    # A block shares its L1 cache, so only a wider acquire must drop what that holds.
    if level != "CTA":
        drop = rf"{PREDICATE}CCTL\.IVALL"
        if access.order == "seq_cst":
            before.append(Line(drop))
        if access.acquires and access.returns and (access.operation, access.order) != ("fence", "seq_cst"):
            after.append(Line(drop))
    if access.operation == "fence":
        return before + after

    strong = rf"\.STRONG\.{'SM' if level == 'CTA' else level} "
    if access.space == "shared":
        lines = _shared(access)
    else:
        reduces = not access.returns and access.operation != "exchange"
        opcode = {"load": "LDG", "store": "STG"}.get(access.operation, "REDG" if reduces else "ATOMG")
        if access.space == "cluster":
            opcode = {"load": "LD", "store": "ST"}.get(access.operation, "ATOM")
        repeats = access.loop == "library"
        lines = [Line(rf"{PREDICATE}{opcode}\.E{_modifiers(access)}{strong}", repeats=repeats)]
    if access.space == "cluster":
        # A generic instruction brings the code for the block's own shared memory with it.
        own = _shared(replace(access, space="shared"))
        lines += [replace(line, optional=True, repeats=False) for line in own]
        if access.loop == "compiler":
            lines.append(Line(rf"{PREDICATE}ATOM\.E\.CAST\.SPIN", optional=True))
    return before + lines + after
