"""PTX, after the PTX ISA (`ld`, `st`, `atom`, `red`, `fence`) and NVIDIA's "Atomics ABI"."""

import re
from dataclasses import replace

from ..expectation import Line, from_sm_90
from ..listing import Syntax

SYNTAX = Syntax(
    start=r"(?:\.visible |\.weak )?\.(?:func|entry)\s+(?:\(.*?\)\s*)?(\w+)\(",
    end=r"\}$|;$",
    comment=r"//.*",
    branch=r"\bbra(?:\.uni)? (\S+)",
    no_fall_through=r"bra|ret|trap",
)
CALL = r"\bcall\b"
STACK_TEST = r"isspacep\.local"
SPACE_TEST = r"isspacep"

TYPE_LETTERS = {"signed": "s", "unsigned": "u", "floating": "f"}
PACKED = {
    "f16x2": "noftz.f16x2",
    "f16x4": "noftz.v2.f16x2",
    "f16x8": "noftz.v4.f16x2",
    "bf16x2": "noftz.bf16x2",
    "bf16x4": "noftz.v2.bf16x2",
    "bf16x8": "noftz.v4.bf16x2",
    "f32x2": "v2.f32",
    "f32x4": "v4.f32",
}


def effects(function, generic):
    # The stack is reached by plain loads and stores, which have no order.
    plain = r"(ld|st)\.(?!relaxed|acquire|release|volatile)" if generic else r"(ld|st)\.param"
    found = function.find(r"^(@\S+ )?(ld|st|atom|red|fence|membar)\b")
    return [text for text in found if not re.match(plain, text)]


def scope_of(access, target):
    """PTX has nothing narrower than a block, and clusters came with sm_90."""
    cluster = "cluster" if from_sm_90(target) else "gpu"
    return {"system": "sys", "device": "gpu", "cluster": cluster}.get(access.scope, "cta")


def _operation(access):
    bits, letter = access.bits, TYPE_LETTERS.get(access.kind)
    match access.operation:
        case "load" | "store":
            return f"[bu]{bits}"
        case "exchange":
            return f"exch.b{bits}"
        case "compare_exchange":
            return f"cas.b{bits}"
        case "and" | "or" | "xor":
            return f"{access.operation}.b{bits}"
        case "min" | "max" if access.type in ("f16x2", "bf16x2"):  # These exist only as vector instructions.
            return f"{access.operation}.noftz.v2.{access.type.removesuffix('x2')}"
        case "add" | "min" | "max" if access.type in PACKED:
            return f"{access.operation}.{PACKED[access.type]}"
        case "add" if letter:
            return f"add.{'f' if letter == 'f' else '[su]'}{bits}"
        case "min" | "max" if letter:
            return f"{access.operation}.{letter}{bits}"
        case "inc_wrap" | "dec_wrap":
            return f"{access.operation[:3]}.u32"
    return re.escape(access.row.mnemonic)


def sequence(access, target, generic):
    scope = scope_of(access, target)
    if access.operation == "fence":
        # From sm_90 a fence may be one-way.
        one_way = f"|{access.order}" if from_sm_90(target) else ""
        semantics = "sc" if access.order == "seq_cst" else f"(acq_rel{one_way})"
        return [] if access.order == "relaxed" else [Line(rf"fence\.{semantics}\.{scope}$")]

    reduces = not access.returns and access.operation != "exchange"
    opcode = {"load": "ld", "store": "st"}.get(access.operation, "red" if reduces else "atom")
    lines, semantics = [], access.order
    if access.order == "seq_cst":
        lines.append(Line(rf"fence\.sc\.{scope}$"))
        semantics = "relaxed" if opcode in ("st", "red") else "acquire"

    after = []
    if access.loop == "compiler" and access.space in ("shared", "cluster"):
        # ptxas drops the order of such a loop, also when it compiles older PTX for sm_90. These are
        # the manual's release and acquire patterns.
        fence = replace(access, operation="fence")
        if semantics in ("release", "acq_rel"):
            lines += sequence(replace(fence, order="release"), target, generic)
        if semantics in ("acquire", "acq_rel"):
            after = sequence(replace(fence, order="acquire"), target, generic)
        semantics = "relaxed"

    def spelled(space):
        return rf"{opcode}\.{semantics}\.{scope}{space}\.{_operation(access)} "

    space = {"shared": r"\.shared", "cluster": ""}.get(access.space, r"\.global")
    lines.append(Line(spelled(space), repeats=access.loop == "library"))
    return lines + after
