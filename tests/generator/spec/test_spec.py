"""What a spec means: groups, defaults, `extends` and `keep`."""

import math

import pytest

from atomsmith.model import Spelling, Where
from atomsmith.resources import BUNDLED_SPEC
from atomsmith.spec import load_with_files

UNSIGNED = ["u8", "u16", "u32", "u64", "u128"]
FIXED_POINT = "types: {q: {cpp: my::q, include: q.hpp, stored_as: i32, operations: [add, min]}}\n"
SMALL_FLOAT = "types: {e: {cpp: e, stored_as: u8, computed_as: f32, decode: d(bits), encode: e(value)%s}}\n"


def formulas(spec, operation):
    return {name: rule.result.text for name, rule in spec.operations[operation].rules.items()}


def operations_of(spec, type_name):
    return {name for name, operation in spec.operations.items() if type_name in operation.rules}


def test_extending_with_nothing_gives_the_bundled_spec(load, bundled):
    assert repr(load("operations:\n  # nothing yet\n")) == repr(bundled)  # As text, NaN equals NaN.


def test_the_most_specific_key_wins(load):
    spec = load("""
        operations:
          f:
            types: [i8, u8, u16, f16, f32x2]
            result: {integer: 1, unsigned: 2, u16: 3, f32: 4, otherwise: 5}
    """)
    assert formulas(spec, "f") == {"i8": "1", "u8": "2", "u16": "3", "f32": "4", "f16": "5", "f32x2": "4"}


def test_without_types_the_keys_of_result_are_the_types(load):
    assert list(formulas(load("operations: {f: {result: {unsigned: old}}}"), "f")) == UNSIGNED


def test_laws_and_identity_go_by_type(bundled):
    rules = bundled.operations["add_sat"].rules
    assert rules["i8"].algebra == {"commutative"}
    assert rules["u8"].algebra == {"associative", "commutative"}
    assert bundled.operations["add"].rules["f32x2"].identity.text == "-0.0"
    assert bundled.operations["add"].rules["c32"].identity is None


def test_a_number_where_cpp_is_expected_keeps_its_spelling(load):
    spec = load("operations: {f: {result: {u8: 0xFF, f32: 1e-40, f64: -0.0}}}")
    assert formulas(spec, "f") == {"u8": "0xFF", "f32": "1e-40", "f64": "-0.0"}


@pytest.mark.parametrize(
    ("type_name", "text", "value"),
    [
        ("u8", "0xFF", 255),
        ("u8", "0o17", 15),
        ("u32", "1_000", 1000),
        ("u32", "1e3", 1000),
        ("i8", "-128", -128),
        ("u128", str(2**128 - 1), 2**128 - 1),
        ("f32", "1e-40", 1e-40),
        ("f32", "-0.0", -0.0),
        ("f32", "-0", -0.0),
        ("f32", "3.4028235e38", 3.4028235e38),
        ("f64", ".nan", math.nan),
        ("f16", "-.inf", -math.inf),
    ],
)
def test_example_values(load, type_name, text, value):
    case = f"{{type: {type_name}, old: {text}, operand: 0, new: 0}}"
    spec = load(f"operations: {{f: {{types: [{type_name}], result: old, examples: [{case}]}}}}")
    assert repr(spec.operations["f"].examples[0].old) == repr(value)


def test_a_stored_type_has_what_it_borrows_and_what_it_is_given(load):
    spec = load(FIXED_POINT + "operations: {mul: {result: {q: old * operand >> 16}}}")
    assert operations_of(spec, "q") == {"add", "min", "mul"}
    assert spec.operations["add"].rules["q"].borrowed
    assert not spec.operations["mul"].rules["q"].borrowed
    assert spec.types["q"].spellings == (Spelling("my::q", include="q.hpp"),)


def test_a_new_formula_inherits_no_law_identity_or_example(load, bundled):
    spec = load(FIXED_POINT + "operations: {mul: {result: {q: old}}, nand: {result: old}}")
    rules = spec.operations["mul"].rules
    assert (rules["q"].algebra, rules["q"].identity) == (frozenset(), None)
    assert rules["u32"] == bundled.operations["mul"].rules["u32"]
    assert bundled.operations["nand"].examples
    assert not spec.operations["nand"].examples


def test_laws_that_are_stated_again_hold_for_the_new_formula(load):
    spec = load(FIXED_POINT + "operations: {mul: {result: {q: old}, algebra: [associative, commutative]}}")
    assert spec.operations["mul"].rules["q"].algebra == {"associative", "commutative"}


def test_a_key_added_to_a_single_formula_keeps_it_for_the_other_types(load):
    spec = load(FIXED_POINT + "operations: {nand: {result: {q: old}}}")
    assert formulas(spec, "nand")["q"] == "old"
    assert formulas(spec, "nand")["u8"] == "~(old & operand)"


def test_an_inherited_operation_can_be_narrowed(load):
    spec = load("operations: {mul: {types: [u32]}}")
    assert list(formulas(spec, "mul")) == ["u32"]
    assert {example.type for example in spec.operations["mul"].examples} <= {"u32"}


def test_repeating_an_inherited_formula_is_no_change(load, bundled):
    assert load("operations: {and: {result: old & operand}}").operations["and"] == bundled.operations["and"]


def test_a_computed_type_joins_its_group_unless_it_lists_operations(load, bundled):
    assert operations_of(load(SMALL_FLOAT % ""), "e") == operations_of(bundled, "f16")
    limited = load(SMALL_FLOAT % ", operations: [add]")
    assert operations_of(limited, "e") == {"add"}
    assert limited.operations["add"].rules["e"].result == bundled.operations["add"].rules["f32"].result


def test_a_type_computed_as_an_integer_has_only_the_laws_that_name_it(load):
    spec = load((SMALL_FLOAT % "").replace("f32", "i32") + "operations: {max: {algebra: {e: [idempotent]}}}")
    add, maximum = (spec.operations[name].rules["e"] for name in ("add", "max"))
    assert (add.algebra, add.identity) == (frozenset(), None)
    assert maximum.algebra == {"idempotent"}


def test_a_new_type_with_its_own_formula_leaves_an_inherited_rewrite(load):
    half = """types:
      e: {cpp: e, stored_as: u16, computed_as: f32, decode: half_to_float(bits), encode: float_to_half(value)}
"""
    assert "e" in load(half).rewrites["add_negated"].types
    spec = load(half + "operations: {sub: {result: {e: old}}}")
    assert "e" not in spec.rewrites["add_negated"].types


def test_a_vector_of_a_stored_type_has_only_what_its_element_has(load):
    spec = load("""
        types:
          v: {kind: vector, element: q, lanes: 2, cpp: q2}
          q: {cpp: q, stored_as: i32, operations: [add, sub]}
    """)
    assert operations_of(spec, "v") == {"add", "sub"}
    assert list(spec.types)[-2:] == ["q", "v"]


def test_tables_merge_and_come_out_in_order(load, bundled):
    spec = load("""
        scopes: {tile: {within: block}, warp: {within: tile}}
        backends:
          cuda:
            targets: {later: {when: B, follows: next}, next: {when: A, follows: sm_120}}
            instructions: {mul: {operation: mul, types: u32, ptx: mul.u32, where: {since: next}}}
    """)
    cuda = spec.backends["cuda"]
    assert list(spec.scopes)[-4:] == ["block", "tile", "warp", "thread"]
    assert list(cuda.targets)[-3:] == ["sm_120", "next", "later"]
    assert list(cuda.instructions) == [*bundled.backends["cuda"].instructions, "mul"]
    assert cuda.instructions["mul"].where == (Where(since=("next",)),)


def test_extends_is_relative_to_the_file_that_says_it(write_spec):
    root = write_spec("namespace: root\noperations: {f: {result: {u8: old}}}", name="lib/deep/root.yaml")
    middle = write_spec("namespace: middle", name="lib/middle.yaml", extends="deep/root.yaml")
    top = write_spec("", name="app/top.yaml", extends="../lib/middle.yaml")
    spec, files = load_with_files(top)
    source = spec.operations["f"].rules["u8"].result.source
    assert spec.namespace == "middle"
    assert [file.resolve() for file in files[:4]] == [top, middle, root, BUNDLED_SPEC]
    assert (source.file, source.key) == ("../lib/deep/root.yaml", "operations.f.result.u8")
    assert not source.bundled


def test_keep_pulls_in_what_a_rewrite_uses(load):
    spec = load("keep: {operations: [fminimum_num], types: [f32], backends: [cuda]}")
    assert set(spec.operations) == {"fminimum_num", "min", "max"}
    assert set(spec.types) == {*UNSIGNED, "i32", "f32"}
    assert set(spec.rewrites) == {"integer_min", "integer_max"}
    assert list(spec.backends) == ["cuda"]
    rows = spec.backends["cuda"].instructions
    assert {"min_i32", "cas_64"} <= set(rows)
    assert not {"min_i64", "add_32"} & set(rows)


def test_keep_pulls_in_what_a_type_is_built_on(load):
    spec = load("keep: {operations: [sub], types: [f16x2]}")
    assert set(spec.types) == {*UNSIGNED, "f16x2", "f16", "f32", "i32"}
    assert set(spec.operations) == {"add", "sub"}


def test_an_inherited_keep_does_not_hide_what_is_added_later(load, write_spec):
    write_spec("keep: {operations: [mul]}", name="base.yaml")
    spec = load("operations: {f: {result: {u8: old}}}", extends="base.yaml")
    assert set(spec.operations) == {"mul", "f"}
