"""The bundled spec's optional types and rows give way to a spec of version 1."""

from functools import partial

import pytest

from atomsmith.plan import Plan
from atomsmith.plan.conditions import Request
from atomsmith.spec.fixed import MAX_ENTRIES

WIDE = {"f16x4", "f16x8", "bf16x4", "bf16x8"}
SMALL = {"f8_e4m3", "f8_e5m2", "f8_e4m3fnuz", "f8_e5m2fnuz"}
FIRST_VECTORS = "f16x2, bf16x2, f32x2, f32x4, f64x2"
OWN_VECTORS = """
types:
  half4: {kind: vector, element: f16, lanes: 4, cpp: Half4, include: own.hpp}
  f16x8: {kind: vector, element: f16, lanes: 8, cpp: Half8, include: own.hpp}
  bf16x4: {stored_as: u64, cpp: Bits, include: own.hpp, operations: [add]}
operations:
  twice: {types: [floating, vector], result: old + operand + operand}
"""


@pytest.fixture
def write_spec(write_spec):
    return partial(write_spec, version=1)


def instruction(spec, operation, type_name):
    """The PTX of a reduction in global memory on sm_90, or None."""
    request = Request("sm_90", "store", "device", "global", keep_subnormals=False, toolkit=13000)
    row = Plan(spec).resolve(operation, type_name, request).instruction
    return row and row.mnemonic


def test_a_spec_that_is_silent_about_them_has_them(load):
    spec = load("namespace: mine")
    assert instruction(spec, "add", "bf16x8") == "add.noftz.v4.bf16x2"
    assert instruction(spec, "max", "f16x2") == "max.noftz.v2.f16"


def test_a_type_of_the_same_shape_or_name_takes_the_place(load):
    spec = load(OWN_VECTORS)
    assert "f16x4" not in spec.types
    assert [spelling.name for spelling in spec.types["f16x8"].spellings] == ["Half8"]
    assert (spec.types["bf16x4"].kind, spec.types["bf16x4"].element) == ("encoded", None)
    assert [instruction(spec, "add", name) for name in ("half4", "f16x8", "bf16x4")] == [
        None,
        None,
        "add.u64",
    ]
    assert {"half4", "f16x8"} <= set(spec.operations["twice"].rules)
    assert instruction(spec, "add", "bf16x8") == "add.noftz.v4.bf16x2"


def test_a_type_can_be_amended_and_keeps_its_instructions(load):
    spec = load("types: {f16x4: {cpp: Half4}}")
    assert [spelling.name for spelling in spec.types["f16x4"].spellings] == ["Half4"]
    assert instruction(spec, "add", "f16x4") == "add.noftz.v2.f16x2"


def test_a_row_of_the_same_name_inherits_nothing(load):
    row = "{operation: add, types: [f16], ptx: add.noftz.f16}"
    mine = load(f"backends: {{cuda: {{instructions: {{add_f16x4: {row}}}}}}}").backends["cuda"].instructions
    assert mine["add_f16x4"].types == ("f16",)
    assert [where.since for where in mine["add_f16x4"].where] == [()]


def test_a_group_in_a_later_spec_leaves_them_out(load):
    results = ", ".join(f"{name}: operand" for name in FIRST_VECTORS.split(", "))
    spec = load(f"""
        operations:
          put: {{types: [vector], result: {{{results}}}}}
          put_more: {{types: [vector, f16x8], result: operand}}
        rewrites:
          apart: {{algorithm: substitute, operations: [put], types: [vector], using: [put_more]}}
    """)
    assert list(spec.operations["put"].rules) == FIRST_VECTORS.split(", ")
    assert WIDE & set(spec.operations["put_more"].rules) == {"f16x8"}
    assert WIDE.isdisjoint(spec.rewrites["apart"].types)


@pytest.mark.parametrize("key", ["f16", "f16x2"])
def test_a_new_formula_is_not_served_by_the_old_instructions(load, key):
    spec = load(f"operations: {{max: {{result: {{{key}: operand}}}}}}")
    rules = spec.operations["max"].rules
    for name in {"f16x2", "f16x4", "f16x8"}.intersection(rules):
        assert rules[name].result.text == "operand"
        assert instruction(spec, "max", name) is None
    assert instruction(spec, "max", "bf16x2") == "max.noftz.v2.bf16"


@pytest.mark.parametrize(
    ("body", "operation", "gone"),
    [
        (f"operations: {{add: {{types: [integer, floating, complex, {FIRST_VECTORS}]}}}}", "add", "f16x4"),
        ("operations: {min: {types: [integer, floating, indexed, f32x2, f32x4, f64x2]}}", "min", "f16x2"),
        ("types: {bf16: {operations: [add, sub]}}", "max", "bf16x2"),
    ],
)
def test_a_cell_that_is_dropped_takes_its_row_along(load, body, operation, gone):
    spec = load(body)
    assert gone not in spec.operations[operation].rules
    assert f"{operation}_{gone}" not in spec.backends["cuda"].instructions
    assert instruction(spec, "max", "f16x8") == "max.noftz.v4.f16x2"


def test_they_do_not_count_against_the_limit(load, bundled):
    room = MAX_ENTRIES["types"] - len(set(bundled.types) - WIDE - SMALL)
    entries = ", ".join(f"t{index}: {{stored_as: u8, cpp: T{index}}}" for index in range(room))
    assert len(load(f"types: {{{entries}}}").types) == MAX_ENTRIES["types"] + len(WIDE | SMALL)


def test_a_later_group_leaves_out_the_8_bit_floats(load):
    spec = load("operations: {twice: {result: {floating: old + operand + operand}}}")
    assert list(spec.operations["twice"].rules) == ["f32", "f64", "f16", "bf16"]
    assert set(spec.operations["add"].rules) >= SMALL


def test_they_keep_an_operation_that_another_type_gets_a_formula_for(load):
    spec = load("""
        types: {q16: {cpp: Fixed, stored_as: i32}}
        operations: {mul: {result: {q16: old * operand >> 16}}}
    """)
    assert set(spec.operations["mul"].rules) >= SMALL


def test_a_spec_may_have_their_names_and_their_classes(generate, compile_cpp, write_spec, run, copy_cpp):
    body = """
        types:
          f8_e4m3: {cpp: Byte, include: own.hpp, stored_as: u8, operations: [add]}
          whole: {cpp: "c10::Half", include: own.hpp, stored_as: u16, operations: [add]}
          short_float: {known_as: "my::tiny", stored_as: u16, computed_as: f32,
                        decode: bfloat_to_float(bits), encode: float_to_bfloat(value)}
    """
    generate(write_spec(body))
    copy_cpp("bundled_names.hpp", "own.hpp")
    compile_cpp("g++", "bundled_names.cpp")
    run("./a.out")


@pytest.mark.parametrize(
    ("name", "message"),
    [("c10::Half", "stands for the same C++ type as `f16`"), ("half<int, 2>", "a class's full name")],
)
def test_a_known_name_is_a_plain_one_with_one_owner(name, message, problems):
    (problem,) = problems(f'types: {{mine: {{stored_as: u16, known_as: "{name}"}}}}')
    assert message in problem


def test_within_one_spec_nothing_gives_way(problems):
    body = """
        types:
          bytes: {kind: vector, element: u8, lanes: 4, optional: true}
          pixel: {kind: vector, element: u8, lanes: 4}
    """
    (problem,) = problems(body)
    assert "`pixel` stands for the same C++ type as `bytes`" in problem


def test_your_own_optional_type_gives_way_too(load, write_spec):
    write_spec("types: {bytes: {kind: vector, element: u8, lanes: 4, optional: true}}", name="base.yaml")
    spec = load("types: {pixel: {kind: vector, element: u8, lanes: 4}}", extends="base.yaml")
    assert {"bytes", "pixel"} & set(spec.types) == {"pixel"}


def test_spans_work_beside_a_specs_own_vectors(generate, compile_cpp, write_spec, run, copy_cpp):
    generate(write_spec(OWN_VECTORS))
    copy_cpp("own_vectors.hpp", "own.hpp")
    compile_cpp("clang++-22", "own_vectors.cpp")
    run("./a.out")


def test_an_operation_of_the_same_name_inherits_nothing(load):
    mine = load("operations: {log_add_exp: {result: {u32: old + operand}}}").operations["log_add_exp"]
    assert (list(mine.rules), mine.examples) == (["u32"], ())
    assert (mine.rules["u32"].algebra, mine.rules["u32"].identity) == (set(), None)


def test_an_operation_gives_way_to_a_tag_of_its_name(load):
    operations = load("operations: {mine: {tag: log_add_exp, result: {f32: operand}}}").operations
    assert "log_add_exp" not in operations
    assert operations["mine"].tag == "log_add_exp"


def test_an_operation_can_be_amended(load):
    amended = load("operations: {log_add_exp: {intrinsic: atomicLogAdd}}").operations["log_add_exp"]
    assert amended.intrinsic == "atomicLogAdd"
    assert "associative" in amended.rules["f32"].algebra
