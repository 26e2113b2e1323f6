"""Which probes each depth compiles."""

import os
import re
from dataclasses import replace
from itertools import cycle, product

from .probes import PLAN, SPEC, Probe
from .toolchains import BUILDS, FULL

ONLY = re.compile(os.environ.get("ATOMSMITH_PROBES", ""))
"""Keeps the probes whose names it is found in."""

# One of each kind of retry loop: on part of a word, with operands that fold and that do not, and wide.
RETRY_LOOPS = [
    Probe("mul", "u8"),
    Probe("nand", "u32"),
    Probe("mul", "f64", "store"),
    Probe("mul", "f64", "store", "seq_cst", "system", "generic"),
    Probe("add", "u128"),
    # On NVIDIA, only shared memory needs the loop.
    Probe("max", "f64", space="generic"),
]


LONG_FORMULAS = re.compile(r"log_add_exp|_f8_|f16x[48]")
"""Of the probes that take half of the time of all retry loops."""


def forms_of(operation):
    return ("fetch", "store") if operation in SPEC.operations else ("fetch",)


def orders_of(probe):
    if probe.operation == "load":
        return ("relaxed", "acquire", "seq_cst")
    if probe.operation == "store" or probe.form == "store":
        return ("relaxed", "release", "seq_cst")
    return tuple(SPEC.orders)


class Selection:
    def __init__(self, build):
        self.build = build
        self.toolkit = build.toolkit
        self.plan = PLAN.targets[build.target]
        self.on_gpu = self.plan.backend.name != "host"
        self.planned_cells = dict.fromkeys((op, self.plan.planned_type(op, t)) for op, t in PLAN.cells())

    def rung(self, probe):
        return probe.rung(self.build.target, self.toolkit)

    def cells(self):
        """Each cell at relaxed order and device scope; at full depth, in each form."""
        for operation, type_name in PLAN.cells():
            probe = Probe(operation, type_name)
            if FULL or self.build.thorough:
                yield probe
            if FULL and operation in SPEC.operations:
                yield replace(probe, form="store")
                if self.rung(probe).instructions:
                    yield replace(probe, form="new")

    def rungs(self):
        """Each rung of each ladder, in each form and kind of memory, at the widest scope that reaches it."""
        spaces = [space for space in SPEC.spaces if space != "generic"] if self.on_gpu else ["global"]
        seen = set()
        for operation, type_name in self.planned_cells:
            shortcuts = self.plan.shortcuts(operation, type_name)
            if not any(FULL or rung.instruction for rung in shortcuts):
                continue
            flushes = any(rung.condition.flushes_subnormals for rung in shortcuts)
            for keep, form, space, scope in product((False, True), forms_of(operation), spaces, SPEC.scopes):
                probe = Probe(operation, type_name, form, "relaxed", scope, space, keep)
                rung = self.rung(probe)
                # At quick depth, a signed and an unsigned type that share a row count as one.
                cell = (operation, type_name if FULL else SPEC.types[type_name].bits)
                key = (cell, id(rung), form if rung.instructions else None, space == "shared", keep)
                if key not in seen and (flushes or not keep):
                    seen.add(key)
                    yield probe

    def family(self, probe):
        """Probes of one family get their order and scope from the same lines of the headers."""
        rung = self.rung(probe)
        wide = SPEC.types[probe.type].bits == 128
        if rung.rewrite:
            return (rung.rewrite.algorithm,)
        if not rung.instruction:
            return (rung.lowering, probe.operation == "compare_exchange")
        row = rung.instruction
        if FULL:
            return (row.name, probe.form, None if self.on_gpu else SPEC.types[probe.type].bits)
        if row.operation in SPEC.primitives:
            return (row.operation, wide and not self.on_gpu)
        return (probe.form, row.fenced, row.spelled_by, row.code and row.code.text.startswith("__builtin"))

    def representatives(self):
        found = {}
        words_first = sorted(self.rungs(), key=lambda probe: SPEC.types[probe.type].bits != 32)
        others = [Probe("sub", "u32"), Probe("or", "u8"), Probe("max", "f32"), Probe("add", "c64", "store")]
        others += [Probe("nand", "u32"), Probe("compare_exchange", "u8")]
        for probe in others + words_first:
            if self.rung(probe).lowering != "unavailable":
                found.setdefault(self.family(probe), probe)
        return found.values()

    def variants(self, probe):
        """Every order, scope and space. A GPU's instruction also gets each order with each scope and with
        each space; at quick depth, only if it is a load, a store or an exchange."""
        orders, scopes, spaces = orders_of(probe), cycle(SPEC.scopes), cycle(SPEC.spaces)
        for order, _ in zip(cycle(orders), SPEC.scopes):
            yield replace(probe, order=order, scope=next(scopes), space=next(spaces))
        basic = probe.operation in ("load", "store", "exchange")
        if self.on_gpu and self.rung(probe).instruction and (FULL or basic):
            for order, scope in product(orders, SPEC.scopes):
                yield replace(probe, order=order, scope=scope)
            for space, order in product(SPEC.spaces if FULL else ["shared"], orders):
                if space != probe.space:
                    yield replace(probe, order=order, scope=next(scopes), space=space)

    def is_retry_loop(self, probe):
        rung = self.rung(probe)
        return rung.lowering == "cas_loop" and not rung.instructions

    def retry_loops(self):
        """The cells that are the library's own loop. On a GPU, they take most of the time to compile."""
        return [
            probe
            for turn, probe in enumerate(self.cells())
            if self.is_retry_loop(probe) and ONLY.search(probe.name) and self.has_turn(probe, turn)
        ]

    def has_turn(self, probe, turn):
        """At quick depth, the targets of one instruction set share out the loops with long formulas."""
        peers = [build for build in BUILDS if build.thorough and build.isa == self.build.isa]
        return FULL or not LONG_FORMULAS.search(probe.name) or peers[turn % len(peers)] == self.build

    def probes(self):
        """All else."""
        found = [probe for probe in self.cells() if not self.is_retry_loop(probe)]
        found += [*self.rungs(), *RETRY_LOOPS]
        for probe in self.representatives():
            found += self.variants(probe)
        found += [
            Probe("fence", "u32", order=order, scope=scope)
            for order, scope in product(SPEC.orders, SPEC.scopes)
        ]
        return [probe for probe in dict.fromkeys(found) if ONLY.search(probe.name)]
