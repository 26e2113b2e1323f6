"""RISC-V with the A extension, after the "RISC-V Atomics ABI Specification"."""

import re

from ..expectation import Line
from ..listing import Syntax

SYNTAX = Syntax(
    start=r"([A-Za-z_]\w*):$",
    end=r"\s*\.size",
    comment=r"#.*",
    branch=r"^(?:j|b[a-z]{2,3}) (?:.*, ?)?(\S+)$",
    no_fall_through=r"j |jr |ret|tail |ebreak|unimp",
)
CALL = r"^(call|tail) (?!nanosleep|__u?(div|mod)ti3|__clzdi2)"
"""A loop may sleep, and arithmetic that has no instruction is a function of the compiler's own."""
STACK_TEST = SPACE_TEST = None

# GCC 12's builtin makes every fence the strongest one.
STRONGEST = "fence iorw,iorw$"
FENCES = {
    "acquire": "fence r, ?rw$",
    "release": "fence rw, ?w$",
    "acq_rel": r"fence\.tso$",
    "seq_cst": "fence rw, ?rw$",
}


def effects(function, generic):
    constants = [re.split("[ ,]", text)[1] for text in function.find(r"^addi .*%(pcrel_)?lo\(")]
    elsewhere = rf"\(({'|'.join(['sp', *constants])})\)|%(pcrel_)?(lo|hi)\("
    return [text for text in function.find(r"\(\w+\)$|^fence") if not re.search(elsewhere, text)]


def _ordering(acquires, releases):
    letters = "aq" * acquires + "rl" * releases
    return rf"\.{letters} " if letters else " "


def sequence(access, target, generic):
    sequential, repeats = access.order == "seq_cst", access.loop is not None
    size = {8: "b", 16: "h", 32: "w", 64: "d"}[access.bits]
    full = [Line(FENCES["seq_cst"])] * sequential
    match access.operation:
        case "fence":
            return [] if access.order == "relaxed" else [Line(f"{FENCES[access.order]}|{STRONGEST}")]
        case "load":
            return [*full, Line(f"l{size}u? "), *[Line(FENCES["acquire"])] * access.acquires]
        case "store":
            return [*[Line(FENCES["release"])] * access.releases, Line(f"s{size} "), *full]
        case "compare_exchange":
            return [
                Line(rf"lr\.{size}{_ordering(access.acquires, sequential)}", repeats=repeats),
                Line(rf"sc\.{size}{_ordering(False, access.releases)}", repeats=repeats),
            ]
    name = {"exchange": "swap"}.get(access.operation, access.operation)
    name += "u" * (name in ("min", "max") and access.kind == "unsigned")
    return [Line(rf"amo{name}\.{size}{_ordering(access.acquires, access.releases)}")]
