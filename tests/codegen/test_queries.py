"""`lowering_v` and `is_native_v` give the plan's answer for every cell on every target, from any pass.

test_instructions.py compares both with the compiler's output, for the target of the pass.
"""

from itertools import cycle, product

import pytest

from atomsmith.plan import FASTEST_FIRST

from .probes import PLAN, PRELUDE, SPEC, Probe
from .selection import FULL, forms_of
from .toolchains import INCLUDE, run


def questions(target):
    """Each cell, and each cell that has a choice in each form and space. Scopes take turns."""
    plan = PLAN.targets[target]
    scopes = cycle(["system", "device", "system", "device", *SPEC.scopes, "block"])
    for operation, type_name in PLAN.cells():
        yield Probe(operation, type_name, scope=next(scopes), space="generic")
        if plan.shortcuts(operation, type_name) and (FULL or SPEC.types[type_name].kind == "floating"):
            for form, space, keep in product(forms_of(operation), SPEC.spaces, (False, True)):
                if not keep or operation in ("add", "sub"):
                    yield Probe(
                        operation, type_name, form, scope=next(scopes), space=space, keep_subnormals=keep
                    )


@pytest.mark.parametrize("backend", PLAN.backends)
def test_queries_agree_with_the_plan(backend, count):
    lines, answers = [PRELUDE], set()
    for target in SPEC.backends[backend].targets:
        for probe in questions(target):
            answers.add(probe.rung(target, None).lowering)
            lines.append(probe.assertion(target, None))
    run("g++", "-std=c++17", f"-I{INCLUDE}", "-fsyntax-only", "-x", "c++", "-", stdin="\n".join(lines))
    assert answers == set(FASTEST_FIRST) - (set() if backend == "host" else {"locked"})
    count("answers of lowering_v and is_native_v from another pass", len(lines) - 1)
