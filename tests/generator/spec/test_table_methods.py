"""The methods for the library's own tables: what a spec may say, and which cells get them."""

import pytest

from atomsmith.plan import Plan
from atomsmith.plan.conditions import Request
from atomsmith.plan.table_methods import table_methods_for

STRUCT = """
types:
  pair: {kind: struct, cpp: Pair, fields: {sum: i64, peak: i64}}
operations:
  merge: {types: [pair], by_field: {pair: {sum: add, peak: max}}}
"""


def methods(spec, operation, type_name, target="sm_90"):
    found = table_methods_for(Plan(spec).targets[target], operation, type_name, Request(target))
    return [each.name for each in found]


@pytest.mark.parametrize(
    ("cell", "wanted"),
    [
        (("add", "i64"), ["two_halves"]),
        (("add", "f32"), ["overlapped", "two_exchanges"]),
        (("mul", "u32"), ["overlapped", "two_exchanges"]),
        (("max", "f32"), ["overlapped"]),
        (("add", "u32"), []),
        (("max", "u64"), []),
        (("sub", "u64"), []),
        (("add", "u64", "gfx942"), []),
    ],
)
def test_only_what_has_no_instruction_gets_a_method(bundled, cell, wanted):
    assert methods(bundled, *cell) == wanted


def test_a_structs_field_gets_the_carry(load):
    assert methods(load(STRUCT), "merge", "pair") == ["two_halves"]


@pytest.mark.parametrize(
    "keys", ["operations: [xor], types: [u64]", "operations: [add], types: [f64]", "operations: [add]"]
)
def test_a_carry_is_only_for_sums_of_wide_integers(problems, keys):
    (problem, *_) = problems(f"table_methods: {{mine: {{algorithm: carry, {keys}}}}}")
    assert "`carry` needs `operations: [add]`, and `types` that are 64-bit integers" in problem


def test_an_older_spec_may_have_added_what_is_now_bundled(load):
    body = """
        backends:
          hip:
            targets: {gfx1250: {when: defined(__gfx1250__), follows: gfx1201}}
          cuda:
            targets: {sm_107: {when: __CUDA_ARCH__ == 1070, follows: sm_100}}
            instructions: {add_noftz_f32: {operation: max, types: [u32], ptx: max.u32}}
    """
    spec = load(body, version=1)
    assert spec.backends["cuda"].instructions["add_noftz_f32"].operation == "max"
    assert {"sm_107", "gfx1250"} <= Plan(spec).targets.keys()
