"""POWER8, with the barriers that GCC and clang agree on.

`sync` goes before a `seq_cst` access and `lwsync` before any other release. `lwsync` follows an acquire,
or else `isync` after a branch.
"""

from ..expectation import Line
from ..listing import Syntax

SYNTAX = Syntax(
    start=r"([A-Za-z_]\w*):$",
    end=r"\s*\.size",
    comment=r"#.*",
    branch=r"^b(?!l )[a-z]*[+-]? (?:.*, ?)?(\S+)$",
    no_fall_through=r"b |blr|trap",
)
CALL = r"^bl (?!nanosleep|__u?(div|mod)ti3)"
"""A loop may sleep, and 128-bit division is a function of the compiler's own."""
STACK_TEST = SPACE_TEST = None

LOADS = {8: "lbz|lxsibzx", 16: "lh[za]", 32: "lw[za]|lfs|lfiwzx", 64: "ld|lfd", 128: "lq"}
STORES = {8: "stb", 16: "sth", 32: "stw|stfs|stfiwx", 64: "std|stfd", 128: "stq"}


def effects(function, generic):
    """Without the plain accesses, which look like those to constants and to the stack."""
    return function.find(r"^(l[bhwdq]arx|st[bhwdq]cx\.|lq|stq) |^(h|l)?w?sync|^isync")


def sequence(access, target, generic):
    before = [Line("(hw)?sync$")] if access.order == "seq_cst" else [Line("lwsync$")] * access.releases
    after = [Line("(isync|lwsync)$")] * access.acquires
    match access.operation:
        case "fence":
            return before or [Line("lwsync$")] * access.acquires
        case "load":
            return [*before, Line(f"({LOADS[access.bits]})x? "), *after]
        case "store":
            return [*before, Line(f"({STORES[access.bits]})x? ")]
    size = {8: "b", 16: "h", 32: "w", 64: "d", 128: "q"}[access.bits]
    # It must repeat, but has no fixed place: clang tries the first one before it pays for a barrier.
    reserve = Line(f"l{size}arx ", optional=True, repeats=True)
    return [*before, reserve, Line(rf"st{size}cx\. ", repeats=True), *after]
