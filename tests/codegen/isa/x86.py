"""x86-64, after the Intel SDM, volume 3: "Locked Atomic Operations" and "Memory Ordering".

Loads acquire, stores release and locked instructions are full fences. Only a `seq_cst` store or fence
needs more.
"""

import re

from ..expectation import Line
from ..listing import Syntax

SYNTAX = Syntax(
    start=r"([A-Za-z_]\w*):$",
    end=r"\s*\.size",
    comment=r"#.*",
    branch=r"^j\w+ (\S+)",
    no_fall_through=r"jmp|ret|ud2",
)
CALL = r"^(call|jmp)q? (?!\.L|nanosleep|__u?(div|mod)ti3)"
"""A loop may sleep, and 128-bit division is a function of the compiler's own."""
STACK_TEST = SPACE_TEST = None

SUFFIXES = {8: "b", 16: "w", 32: "l", 64: "q"}
LOADS = {
    8: r"mov(b|[sz]b[wlq])",
    16: r"(mov(w|[sz]w[lq])|v?pinsrw \$0,)",
    32: "v?mov(l|d|ss|slq)",
    64: "v?mov(q|sd)",
}
CELL = r"\d*\(%\w+(,%\w+(,\d)?)?\)"


def effects(function, generic):
    frame = "|rbp" if function.find(r"movq %rsp, %rbp") else ""
    found = function.find(r"\(%|fence|^lock")
    return [text for text in found if not re.match(rf"lea|nop|(?!lock).*\(%(rsp|rip{frame})\b", text)]


def sequence(access, target, generic):
    suffix, repeats = SUFFIXES.get(access.bits, "16b"), access.loop is not None
    full_fence = Line(r"mfence|lock or[lq] \$0, -?\d*\(%rsp\)")
    match access.operation:
        case "fence":
            return [full_fence] if access.order == "seq_cst" else []
        case "load":
            return [Line(rf"{LOADS.get(access.bits, 'vmov(dqa|aps)')} {CELL}, %")]
        case "store" if access.bits == 128:
            return [Line(rf"vmov(dqa|aps) %xmm\d+, {CELL}")] + [full_fence] * (access.order == "seq_cst")
        case "store" if access.order != "seq_cst":
            return [Line(rf"(mov{suffix}|v?mov(d|q|ss|sd)) %\w+, {CELL}")]
        case "store" | "exchange":
            return [Line(f"xchg{suffix} ", repeats=repeats)]
        case "compare_exchange":
            return [Line(f"lock cmpxchg{suffix} ", repeats=repeats)]
    if access.loop == "compiler":
        return [Line(rf"{LOADS[access.bits]} {CELL}, %"), *sequence(access.as_swap, target, generic)]
    names = {"add": "xadd" if access.returns else "(add|sub)"}
    return [Line(f"lock {names.get(access.operation, access.operation)}{suffix} ")]
