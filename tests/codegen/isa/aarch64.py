"""AArch64, after Arm's "C/C++ Atomics Application Binary Interface Standard"."""

import re

from ..expectation import Line
from ..listing import Syntax

SYNTAX = Syntax(
    start=r"([A-Za-z_]\w*):$",
    end=r"\s*\.size",
    comment=r"//.*|^#.*",
    branch=r"^(?:b|b\.?[a-z]{2}|[ct]bn?z) (?:.*, )?(\S+)$",
    no_fall_through=r"b |ret|brk",
)
CALL = r"^(bl?|blr) (?!\.L|nanosleep|__u?(div|mod)ti3)"
"""A loop may sleep, and 128-bit division is a function of the compiler's own."""
STACK_TEST = SPACE_TEST = None

LSE_NAMES = {"add": "add", "and": "clr", "or": "set", "xor": "eor"}


def effects(function, generic):
    constants = [text.split()[1].rstrip(",") for text in function.find(r"^add .*:lo12:")]
    elsewhere = rf"\[({'|'.join(['sp', 'x29', *constants])})\b|:lo12:"
    return [text for text in function.find(r"\[x\d|^d[ms]b") if not re.search(elsewhere, text)]


def _pair(access):
    """With LSE2 an aligned `ldp` or `stp` is atomic, and barriers give it its order."""
    strongest = access.order == "seq_cst"
    if access.operation == "load":
        return [Line("ldar x")] * strongest + [Line("ldp x")] + [Line("dmb ishld$")] * access.acquires
    return [Line("dmb ish$")] * access.releases + [Line("stp x")] + [Line("dmb ish$")] * strongest


def sequence(access, target, generic):
    acquire, release = "a" * access.acquires, "l" * access.releases
    size = {8: "b w", 16: "h w", 32: " w", 64: " x", 128: "p x"}[access.bits]
    repeats = access.loop is not None
    match access.operation:
        case "fence":
            return {"relaxed": [], "acquire": [Line("dmb ishld$")]}.get(access.order, [Line("dmb ish$")])
        case "load" | "store" if access.bits == 128:
            return _pair(access)
        case "load":
            relaxed = {8: "ldrs?b ", 16: "ldrs?h ", 32: "ldr [ws]|ldrsw", 64: "ldr [xd]"}[access.bits]
            names = {"relaxed": relaxed, "acquire": f"ldap?r{size}", "seq_cst": f"ldar{size}"}
            return [Line(names[access.order])]
        case "store":
            from_float = {32: "|str s", 64: "|str d"}.get(access.bits, "") * (not release)
            return [Line(f"st{release}r{size}{from_float}")]
    if target == "aarch64":
        size = size if access.bits == 128 else f"r{size}"
        status = size.replace(" x", " w")
        return [Line(f"ld{acquire}x{size}", repeats=repeats), Line(f"st{release}x{status}", repeats=repeats)]
    if access.operation == "compare_exchange" and access.bits == 128:
        return [Line(f"casp{acquire}{release} x", repeats=repeats)]
    if name := {"exchange": "swp", "compare_exchange": "cas"}.get(access.operation):
        return [Line(f"{name}{acquire}{release}{size}", repeats=repeats)]
    if access.operation in ("min", "max"):
        name = ("s" if access.kind == "signed" else "u") + access.operation
    else:
        name = LSE_NAMES.get(access.operation) or access.row.mnemonic.removeprefix("ld")
    # `stadd` and its likes cannot acquire.
    opcode = "ld" if access.returns or acquire else "(ld|st)"
    return [Line(f"{opcode}{name}{acquire}{release}{size}", repeats=repeats)]
