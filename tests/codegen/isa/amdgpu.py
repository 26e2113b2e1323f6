"""AMD GPUs, after the code sequences under "Memory Model" in LLVM's "User Guide for AMDGPU Backend".

The modes are clang's defaults: no threadgroup split on gfx9, and workgroup-processor mode from gfx10.
"""

import re
from dataclasses import dataclass, field, replace

from ..expectation import Line
from ..listing import Syntax

SYNTAX = Syntax(
    start=r"(\w+):$",
    end=r"\.Lfunc_end",
    comment=r";.*",
    branch=r"^s_c?branch\w* (\S+)",
    no_fall_through=r"s_branch|s_setpc|s_endpgm",
)
CALL = r"s_swappc|@(gotpc)?rel32"
STACK_TEST = r"src_private_base"
SPACE_TEST = r"src_(private|shared)_base"

EARLIER_WRITE = r"global_store_(dwordx4|b128) "


@dataclass(frozen=True)
class Model:
    """By scope: the cache bits of each kind of access, and the cache operations of acquire and release."""

    load: dict
    invalidate: dict
    store: dict = field(default_factory=dict)
    modify: dict = field(default_factory=dict)
    write_back: dict = field(default_factory=dict)
    returns: str = "glc"
    """The bit that asks a read-modify-write for the old value."""
    writes_done: str = r"s_waitcnt .*vmcnt\(0\)"
    reads_done: str = r"s_waitcnt .*vmcnt\(0\)"
    waits_in: tuple = ("agent", "system")
    """The scopes whose threads do not all share one first-level cache."""


def _from_agent(value):
    return {"agent": value, "system": value}


GFX942_BITS = {"workgroup": "sc0", "agent": "sc1", "system": "sc0 sc1"}
GFX10 = {
    "invalidate": {"workgroup": ["buffer_gl0_inv"], **_from_agent(["buffer_gl1_inv", "buffer_gl0_inv"])},
    "writes_done": r"s_waitcnt_vscnt null, 0x0",
    "waits_in": ("workgroup", "agent", "system"),
}
GFX12_BITS = {"workgroup": "scope:SCOPE_SE", "agent": "scope:SCOPE_DEV", "system": "scope:SCOPE_SYS"}

MODELS = {
    "amdgcn": Model(load=_from_agent("glc"), invalidate=_from_agent(["buffer_wbinvl1_vol"])),
    "gfx90a": Model(
        load=_from_agent("glc"),
        invalidate={"agent": ["buffer_wbinvl1_vol"], "system": ["buffer_invl2", "buffer_wbinvl1_vol"]},
        write_back={"system": "buffer_wbl2"},
    ),
    "gfx942": Model(
        load=GFX942_BITS,
        store=GFX942_BITS,
        modify={"system": "sc1"},
        returns="sc0",
        invalidate={"agent": ["buffer_inv sc1"], "system": ["buffer_inv sc0 sc1"]},
        write_back={"agent": "buffer_wbl2 sc1", "system": "buffer_wbl2 sc0 sc1"},
    ),
    "gfx1030": Model(load={"workgroup": "glc", **_from_agent("glc dlc")}, **GFX10),
    "gfx1100": Model(load={"workgroup": "glc", **_from_agent("glc")}, **GFX10),
    "gfx1201": Model(
        load=GFX12_BITS,
        store=GFX12_BITS,
        modify=GFX12_BITS,
        returns="th:TH_ATOMIC_RETURN",
        invalidate={scope: [f"global_inv {bits}"] for scope, bits in GFX12_BITS.items()},
        write_back={"system": "global_wb scope:SCOPE_SYS"},
        writes_done=r"s_wait_storecnt(_dscnt)? 0x0",
        reads_done=r"s_wait_loadcnt(_dscnt)? 0x0",
        waits_in=("workgroup", "agent", "system"),
    ),
}
MODELS["gfx908"] = MODELS["amdgcn"]
MODELS["gfx950"] = MODELS["gfx942"]

SCOPES = {"system": "system", "device": "agent", "cluster": "agent", "block": "workgroup"}
WIDTHS = {8: "(u?byte|[ub]8)", 16: "(u?short|[ub]16)", 32: "(dword|b32)", 64: "(dwordx2|b64)"}
OPERANDS = r" (?:-?[vs]\d+|[vs]\[\d+:\d+\]|off|vcc|, )+(?: offset:\d+)?"


def effects(function, generic):
    found = function.find(r"^(global|flat|ds|buffer|scratch)_(?!bpermute|swizzle)")
    # A register that is saved on the stack, or a cell that lives there, needs no atomic.
    plain = r"scratch_|buffer_(load|store)" + (rf"|flat_(load|store)\w+{OPERANDS}$" if generic else "")
    return [text for text in found if not re.match(f"{plain}|{EARLIER_WRITE}", text)]


def _operation(access):
    """The operation's name with its type, before gfx11 and from it, in global and in shared memory."""
    bits, sign = access.bits, "i" if access.kind == "signed" else "u"
    wide = "_x2" if bits == 64 else ""
    returns = "_rtn" if access.returns or access.operation == "exchange" else ""
    match access.operation:
        case "exchange":
            return f"swap({wide}|_b{bits})", f"(wr|store)xchg_rtn_b{bits}"
        case "compare_exchange":
            return f"cmpswap({wide}|_b{bits})", f"cmpst(ore)?_rtn_b{bits}"
        case "and" | "or" | "xor" as name:
            return f"{name}({wide}|_b{bits})", f"{name}{returns}_b{bits}"
        case "min" | "max" as name if access.kind in ("signed", "unsigned"):
            old = f"{'s' if sign == 'i' else 'u'}{name}{wide}"
            return f"({old}|{name}_{sign}{bits})", f"{name}{returns}_{sign}{bits}"
        case "min" | "max" | "fminimum_num" | "fmaximum_num" as name if access.kind == "floating":
            # The forms without `_num` do not treat a signalling NaN as missing.
            return (f"{name.removeprefix('f')[:3]}_num_f{bits}",) * 2
        case "inc_wrap" | "dec_wrap":
            return f"{access.operation[:3]}(_u32)?", f"{access.operation[:3]}{returns}_u32"
        case "add" if access.kind == "floating":
            return f"add_f{bits}", f"add{returns}_f{bits}"
        case "add" if access.kind == "vector":
            return (f"pk_add_{access.type.removesuffix('x2')}",) * 2
        case "add":
            return f"add({wide}|_u{bits})", f"add{returns}_u{bits}"
    return (rf"{access.row.emits}\w*",) * 2


def _instruction(access, model, scope, generic):
    if access.operation == "load":
        memory, bits = rf"load_(d16_)?{WIDTHS[access.bits]}(_d16)?", [model.load.get(scope)]
        shared = rf"(read|load)_{WIDTHS[access.bits]}(_d16)?"
    elif access.operation == "store":
        memory, bits = f"store_{WIDTHS[access.bits]}", [model.store.get(scope)]
        shared = f"(write|store)_b{access.bits}"
    else:
        name, shared = _operation(access)
        memory, bits = f"atomic_{name}", [access.returns and model.returns, model.modify.get(scope)]
    rest = memory + OPERANDS + "".join(f" {bit}" for bit in bits if bit) + "$"
    own = f"ds_{shared} " if access.space == "shared" else f"global_{rest}"
    return Line(f"{own}|flat_{rest}" if generic else own, repeats=access.loop is not None)


def _release(model, scope):
    if scope not in model.waits_in:
        return []
    lines = [Line(EARLIER_WRITE)]
    if scope in model.write_back:
        lines.append(Line(model.write_back[scope] + "$"))
    elif "global_wb" in model.write_back.get("system", ""):
        # clang 19 follows an earlier edition of the guide, which wrote back at every scope.
        lines.append(Line(f"global_wb {GFX12_BITS[scope]}$", optional=True))
    return [*lines, Line(model.writes_done)]


def _acquire(model, scope, waits):
    lines = [Line(f"{model.reads_done}|{model.writes_done}")] if waits and scope in model.waits_in else []
    return lines + [Line(f"{text}$") for text in model.invalidate.get(scope, [])]


def sequence(access, target, generic):
    model, scope = MODELS[target], SCOPES.get(access.scope, "wavefront")
    instruction = []
    if access.operation != "fence":
        # The builtins that take no scope are device-wide.
        instruction.append(_instruction(access, model, "agent" if access.row.fenced else scope, generic))
    # One workgroup alone sees shared memory, so an access to it has no wider scope.
    if access.space == "shared" and scope in ("agent", "system"):
        scope = "workgroup"
    before = _release(model, scope) if access.releases else []
    if access.operation == "load" and access.order == "seq_cst" and scope in model.waits_in:
        before = [Line(EARLIER_WRITE), Line(model.writes_done)]
    waits = access.operation != "fence" and access.space != "shared"
    after = _acquire(model, scope, waits) if access.acquires else []
    if generic and access.space == "shared":
        # A `flat_` instruction serves both kinds of memory, with the stronger sequence of global memory.
        before, after = ([replace(line, optional=True) for line in lines] for lines in (before, after))
    return (
        [line for line in before if access.after_write or line.pattern != EARLIER_WRITE] + instruction + after
    )
